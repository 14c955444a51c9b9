// SPDX-License-Identifier: GPL-2.0
/* The device through which tests reach the crypto API. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "internal.h"

#define MAX_KEY_SIZE 65536

struct kt_file {
	struct mutex lock; /* one ioctl at a time */
	struct kt_transform transform;
};

static int ioctl_open(struct kt_transform *transform, struct kt_open __user *user)
{
	struct kt_open open;
	int err;

	if (transform->type)
		return -EBUSY;
	if (copy_from_user(&open, user, sizeof(open)))
		return -EFAULT;
	open.name[KT_NAME_SIZE - 1] = '\0';
	err = kt_open(transform, open.type, open.name);
	if (err)
		return err;
	strscpy(open.algorithm, crypto_tfm_alg_name(transform->base), KT_NAME_SIZE);
	strscpy(open.driver, crypto_tfm_alg_driver_name(transform->base), KT_NAME_SIZE);
	return copy_to_user(user, &open, sizeof(open)) ? -EFAULT : 0;
}

static int ioctl_set_key(struct kt_transform *transform, const struct kt_key __user *user)
{
	struct kt_key key;
	u8 *data;
	int err;

	if (copy_from_user(&key, user, sizeof(key)))
		return -EFAULT;
	if (key.length > MAX_KEY_SIZE)
		return -E2BIG;
	data = memdup_user(u64_to_user_ptr(key.data), key.length);
	if (IS_ERR(data))
		return PTR_ERR(data);
	err = kt_set_key(transform, data, key.length, key.is_public);
	kfree_sensitive(data);
	return err;
}

static int ioctl_run(struct kt_transform *transform, struct kt_run __user *user, bool is_load)
{
	struct kt_run run;
	int err;

	if (copy_from_user(&run, user, sizeof(run)))
		return -EFAULT;
	err = kt_run(transform, &run, is_load);
	if (err)
		return err;
	return copy_to_user(&user->result, &run.result, sizeof(run.result)) ? -EFAULT : 0;
}

static int dispatch(struct kt_transform *transform, unsigned int command, unsigned long arg)
{
	void __user *user = (void __user *)arg;

	if (command == KT_OPEN)
		return ioctl_open(transform, user);
	if (!transform->type)
		return -EBADFD;

	switch (command) {
	case KT_SET_KEY:
		return ioctl_set_key(transform, user);
	case KT_SET_TAG_SIZE:
		return kt_set_tag_size(transform, arg);
	case KT_RUN_ONE:
	case KT_RUN_LOAD:
		return ioctl_run(transform, user, command == KT_RUN_LOAD);
	default:
		return -ENOTTY;
	}
}

static long kt_ioctl(struct file *file, unsigned int command, unsigned long arg)
{
	struct kt_file *state = file->private_data;
	int err;

	if (mutex_lock_killable(&state->lock))
		return -EINTR;
	err = dispatch(&state->transform, command, arg);
	mutex_unlock(&state->lock);
	return err;
}

static int kt_file_open(struct inode *inode, struct file *file)
{
	struct kt_file *state;

	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	state = kzalloc(sizeof(*state), GFP_KERNEL);
	if (!state)
		return -ENOMEM;
	mutex_init(&state->lock);
	file->private_data = state;
	return 0;
}

static int kt_file_release(struct inode *inode, struct file *file)
{
	struct kt_file *state = file->private_data;

	kt_close(&state->transform);
	kfree(state);
	return 0;
}

static const struct file_operations kt_operations = {
	.owner = THIS_MODULE,
	.open = kt_file_open,
	.release = kt_file_release,
	.unlocked_ioctl = kt_ioctl,
};

static struct miscdevice kt_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KT_DEVICE,
	.fops = &kt_operations,
};
module_misc_device(kt_device);

MODULE_DESCRIPTION("Drives the crypto API for Keyway's tests and benchmarks");
MODULE_LICENSE("GPL");
