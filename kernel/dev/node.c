// SPDX-License-Identifier: GPL-2.0
/* /dev/keyway: its descriptors and their calls. Documentation/dev.rst has the contract. */
#include <linux/anon_inodes.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "await.h"
#include "kernel/base/serial.h"
#include "kernel/route/dispatch.h"
#include "keys.h"
#include "node.h"
#include "schedule.h"

struct kw_file {
	u64 id;
	struct mm_struct *owner; /* where its jobs' output addresses mean something */
	/* What fork() keeps of the owner, and exec does not. */
	u64 owner_execs;
	unsigned long owner_stack;
	u64 pass;
	u64 __user *witness; /* the owner's word that is cleared when it closes the file */
	/* So that no close returns, and lets the word be freed, while another is clearing it. */
	struct mutex witness_lock;
	struct kw_inbox inbox;
};

static const struct file_operations kw_file_operations;

/* Makes a file in @context, or in a new one for NULL. */
static struct kw_file *kw_file_new(struct kw_context *context)
{
	struct kw_file *file = kmalloc(sizeof(*file), GFP_KERNEL_ACCOUNT);

	if (!file)
		return NULL;
	context = context ? kw_context_share(context) : kw_context_new();
	if (!context) {
		kfree(file);
		return NULL;
	}

	file->id = kw_next_serial();
	file->owner = current->mm;
	if (file->owner)
		mmgrab(file->owner);
	file->owner_execs = current->self_exec_id;
	file->owner_stack = file->owner ? file->owner->start_stack : 0;
	file->pass = get_random_u64();
	file->witness = NULL;
	mutex_init(&file->witness_lock);
	kw_inbox_init(&file->inbox, context);
	return file;
}

static void kw_file_free(struct kw_file *file)
{
	kw_inbox_abandon(&file->inbox);
	kw_context_close(file->inbox.context);
	if (file->owner)
		mmdrop(file->owner);
	kfree(file);
}

static int kw_new_descriptor(struct kw_context *context)
{
	struct kw_file *file = kw_file_new(context);
	int fd;

	if (!file)
		return -ENOMEM;
	fd = anon_inode_getfd("[keyway]", &kw_file_operations, file, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		kw_file_free(file);
	return fd;
}

static int kw_info(struct kw_file *file, struct kw_dev_info __user *arg)
{
	struct kw_supply pubkey = kw_dispatch_supply(KW_CLASS_PUBKEY);
	struct kw_dev_info info = {
		.version = KW_DEV_VERSION,
		.capabilities = kw_dispatch_supply(KW_CLASS_BULK).capabilities |
				pubkey.capabilities,
		.context = file->inbox.context->id,
		.queue = file->id,
		.max_keys = KW_DEV_MAX_KEYS,
		.max_requests = KW_DEV_MAX_REQUESTS,
		.max_bytes = KW_DEV_MAX_BYTES,
		.max_bulk_bytes = KW_DEV_MAX_BULK_BYTES,
		.max_pubkey_bytes = clamp_t(u32, pubkey.limits.buffer, KW_MAX_PUBKEY_BYTES,
					    KW_DEV_MAX_PUBKEY_BYTES),
		.max_key_bytes = clamp_t(u32, pubkey.limits.key, KW_MAX_PUBKEY_BYTES,
					 KW_DEV_MAX_KEY_BYTES),
	};

	return copy_to_user(arg, &info, sizeof(info)) ? -EFAULT : 0;
}

static int kw_load_key(struct kw_context *context, struct kw_dev_key __user *arg)
{
	struct kw_user_key *key;
	struct kw_dev_key load;
	int err;

	if (copy_from_user(&load, arg, sizeof(load)))
		return -EFAULT;
	if (load.reserved || load.cls >= KW_CLASSES)
		return -EINVAL;
	key = kw_user_key_read(load.cls, &load.bytes);
	if (IS_ERR(key))
		return PTR_ERR(key);

	err = kw_keys_add(&context->keys, key, &load.handle);
	if (err) {
		kw_user_key_put(key);
		return err;
	}
	if (copy_to_user(&arg->handle, &load.handle, sizeof(load.handle))) {
		kw_keys_remove(&context->keys, load.handle);
		return -EFAULT;
	}
	return 0;
}

static int kw_free_key(struct kw_context *context, const __u64 __user *arg)
{
	u64 handle;

	if (copy_from_user(&handle, arg, sizeof(handle)))
		return -EFAULT;
	return kw_keys_remove(&context->keys, handle);
}

static struct kw_job *kw_read_job(struct kw_context *context,
				  const struct kw_dev_request __user *arg)
{
	struct kw_dev_request request;

	if (copy_from_user(&request, arg, sizeof(request)))
		return ERR_PTR(-EFAULT);
	return kw_job_read(context, &request);
}

static int kw_run(struct kw_context *context, struct kw_dev_run __user *arg)
{
	struct kw_job *job;
	int err;

	/* Better refused now than done with nowhere to report. */
	if (put_user(0, &arg->result.reserved))
		return -EFAULT;
	job = kw_read_job(context, &arg->request);
	if (IS_ERR(job))
		return PTR_ERR(job);
	if (!kw_await(job))
		return -EINTR;
	err = kw_job_write(job, &arg->result);
	kw_job_free(job);
	return err;
}

static int kw_check_owner(const struct kw_file *file, u64 id)
{
	return id == file->id && file->owner == current->mm ? 0 : -EBADFD;
}

static int kw_submit(struct kw_file *file, const struct kw_dev_submit __user *arg)
{
	const struct kw_dev_request __user *requests;
	struct kw_dev_submit submit;
	int err, count = 0;

	if (copy_from_user(&submit, arg, sizeof(submit)))
		return -EFAULT;
	err = submit.reserved ? -EINVAL : kw_check_owner(file, submit.queue);
	if (err)
		return err;
	requests = u64_to_user_ptr(submit.requests);

	while (count < min_t(u32, submit.count, KW_DEV_MAX_REQUESTS)) {
		struct kw_job *job = kw_read_job(file->inbox.context, requests + count);

		if (IS_ERR(job))
			return count ?: PTR_ERR(job);
		kw_inbox_submit(&file->inbox, job, false);
		count++;
		cond_resched();
	}
	return count;
}

static int kw_collect(struct kw_file *file, const struct kw_dev_collect __user *arg)
{
	struct kw_inbox *inbox = &file->inbox;
	struct kw_dev_result __user *results;
	struct kw_dev_collect collect;
	int err, count = 0;
	struct kw_job *job;
	long timeout;
	u32 room;

	if (copy_from_user(&collect, arg, sizeof(collect)))
		return -EFAULT;
	err = collect.reserved ? -EINVAL : kw_check_owner(file, collect.queue);
	if (err)
		return err;
	results = u64_to_user_ptr(collect.results);
	room = min_t(u32, collect.room, KW_DEV_MAX_REQUESTS);

	timeout = collect.timeout_ms < 0 ? MAX_SCHEDULE_TIMEOUT :
					   msecs_to_jiffies(collect.timeout_ms);
	if (timeout &&
	    wait_event_interruptible_timeout(
		    inbox->changed, kw_inbox_has(inbox, min(collect.least, room)), timeout) < 0)
		err = -EINTR;

	while (count < room && (job = kw_inbox_take(inbox))) {
		if (kw_job_write(job, results + count)) {
			kw_inbox_put_back(inbox, job);
			err = -EFAULT;
			break;
		}
		kw_job_free(job);
		count++;
		cond_resched();
	}
	return count ?: err;
}

static int kw_count_fallbacks(const struct kw_dev_fallbacks __user *arg)
{
	static const struct {
		enum kw_dev_fallback given;
		enum kw_fallback counted;
	} reasons[] = {
		{ KW_DEV_FALLBACK_CHEAPER, KW_FALLBACK_CHEAPER },
		{ KW_DEV_FALLBACK_FULL, KW_FALLBACK_FULL },
		{ KW_DEV_FALLBACK_NO_CARD, KW_FALLBACK_NO_CARD },
		{ KW_DEV_FALLBACK_UNSUPPORTED, KW_FALLBACK_UNSUPPORTED },
		{ KW_DEV_FALLBACK_CARD_ERROR, KW_FALLBACK_CARD_ERROR },
	};
	struct kw_dev_fallbacks fallbacks;
	unsigned int i;

	if (copy_from_user(&fallbacks, arg, sizeof(fallbacks)))
		return -EFAULT;
	for (i = 0; i < ARRAY_SIZE(reasons); i++) {
		if (reasons[i].given == fallbacks.reason) {
			this_cpu_add(kw_fallbacks[reasons[i].counted], fallbacks.count);
			return 0;
		}
	}
	return -EINVAL;
}

static int kw_watch_close(struct kw_file *file, u64 __user *witness)
{
	int err = 0;

	if (file->owner != current->mm)
		return -EBADFD;
	mutex_lock(&file->witness_lock);
	if (copy_to_user(witness, &file->pass, sizeof(file->pass)))
		err = -EFAULT;
	else
		file->witness = witness;
	mutex_unlock(&file->witness_lock);
	return err;
}

static long kw_ioctl(struct file *filp, unsigned int command, unsigned long value)
{
	struct kw_file *file = filp->private_data;
	struct kw_context *context = file->inbox.context;
	void __user *arg = (void __user *)value;

	switch (command) {
	case KW_IOC_INFO:
		return kw_info(file, arg);
	case KW_IOC_NEW_CONTEXT:
		return value ? -EINVAL : kw_new_descriptor(NULL);
	case KW_IOC_NEW_QUEUE:
		return value ? -EINVAL : kw_new_descriptor(context);
	case KW_IOC_LOAD_KEY:
		return kw_load_key(context, arg);
	case KW_IOC_FREE_KEY:
		return kw_free_key(context, arg);
	case KW_IOC_RUN:
		return kw_run(context, arg);
	case KW_IOC_SUBMIT:
		return kw_submit(file, arg);
	case KW_IOC_COLLECT:
		return kw_collect(file, arg);
	case KW_IOC_COUNT_FALLBACKS:
		return kw_count_fallbacks(arg);
	case KW_IOC_WATCH_CLOSE:
		return kw_watch_close(file, arg);
	default:
		return -ENOTTY;
	}
}

static ssize_t kw_give_ticket(const struct kw_file *file, char __user *to)
{
	struct kw_dev_ticket ticket = { .pass = file->pass, .queue = file->id };

	if (file->owner != current->mm)
		return -EBADFD;
	return copy_to_user(to, &ticket, sizeof(ticket)) ? -EFAULT : sizeof(ticket);
}

/*
 * Any program can be handed a descriptor and made to read from it, into a buffer that holds a
 * stranger's bytes. So addresses are followed only for the process that made the descriptor. Its
 * forks get the two calls that touch no memory, and other programs get none.
 */
static bool kw_may_call(const struct kw_file *file, const struct kw_dev_call *call)
{
	if (call->pass != file->pass || !current->mm)
		return false;
	if (file->owner == current->mm)
		return true;
	return (call->command == KW_DEV_CALL_NOTHING || call->command == KW_IOC_NEW_CONTEXT) &&
	       file->owner_execs == current->self_exec_id &&
	       file->owner_stack == current->mm->start_stack;
}

/*
 * The calls again, for sandboxes that forbid ioctl(). A call has a length of 0, so that it moves no
 * byte of another file that has taken the descriptor's number. There must be no read_iter: without
 * one, splice() and the kernel's own reads are refused.
 */
static ssize_t kw_read(struct file *filp, char __user *buffer, size_t length, loff_t *position)
{
	struct kw_file *file = filp->private_data;
	struct kw_dev_call call;
	long result = 0;

	if (length)
		return length == sizeof(struct kw_dev_ticket) ? kw_give_ticket(file, buffer) :
								-EINVAL;
	if (copy_from_user(&call, buffer, sizeof(call)))
		return -EFAULT;
	if (!kw_may_call(file, &call))
		return -EBADFD;
	if (call.reserved)
		return -EINVAL;
	if (call.command != KW_DEV_CALL_NOTHING)
		result = kw_ioctl(filp, call.command, call.argument);
	return result < 0 ? result : result + 1;
}

/* EPOLLMSG, which other files do not report, tells a program that this one is safe to call. */
static __poll_t kw_poll(struct file *filp, poll_table *table)
{
	struct kw_file *file = filp->private_data;

	poll_wait(filp, &file->inbox.changed, table);
	return EPOLLMSG | (READ_ONCE(file->inbox.finished_count) ? EPOLLIN | EPOLLRDNORM : 0);
}

static int kw_open(struct inode *inode, struct file *filp)
{
	filp->private_data = kw_file_new(NULL);
	return filp->private_data ? nonseekable_open(inode, filp) : -ENOMEM;
}

/* A word that no longer holds the pass has been put to another use, and is left alone. */
static int kw_flush(struct file *filp, fl_owner_t table)
{
	struct kw_file *file = filp->private_data;
	int err = 0;
	u64 held;

	/* A child of vfork() has its parent's memory, but descriptors of its own. */
	if (!current->mm || file->owner != current->mm || in_vfork(current))
		return 0;
	mutex_lock(&file->witness_lock);
	if (file->witness && !copy_from_user(&held, file->witness, sizeof(held)) &&
	    held == file->pass && clear_user(file->witness, sizeof(held)))
		err = -EFAULT;
	file->witness = NULL;
	mutex_unlock(&file->witness_lock);
	return err;
}

static int kw_release(struct inode *inode, struct file *filp)
{
	kw_file_free(filp->private_data);
	return 0;
}

static const struct file_operations kw_file_operations = {
	.owner = THIS_MODULE,
	.open = kw_open,
	.flush = kw_flush,
	.release = kw_release,
	.read = kw_read,
	.poll = kw_poll,
	.unlocked_ioctl = kw_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice kw_node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "keyway",
	.fops = &kw_file_operations,
	.mode = 0600,
};

int kw_node_register(void)
{
	return misc_register(&kw_node);
}

void kw_node_unregister(void)
{
	misc_deregister(&kw_node);
}
