// SPDX-License-Identifier: GPL-2.0
/* Registers the socket types, and decides who may bind them. */
#include <crypto/if_alg.h>
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/user_namespace.h>

#include "kernel/base/compat.h"
#include "socket.h"
#include "transform.h"

static long gid = -1;
module_param(gid, long, 0644);
MODULE_PARM_DESC(gid, "The group that may bind besides root (default -1: none)");

/* Both ids are the machine's own, so being root in a user namespace counts for nothing. */
static bool may_bind(void)
{
	long group = READ_ONCE(gid);

	if (uid_eq(current_euid(), GLOBAL_ROOT_UID))
		return true;
	return group >= 0 && group == (gid_t)group && in_egroup_p(make_kgid(&init_user_ns, group));
}

static void *bind_algorithm(const char *type, const char *name)
{
	const struct af_alg_allowlist_entry allowed[] = { { name, AF_ALG_UNPRIVILEGED }, {} };
	struct kw_algorithm algorithm;
	int err;

	/* Our table is the allowlist, so only a name that is in it gets an entry. */
	if (!kw_algorithm_find(type, name, &algorithm))
		return ERR_PTR(-ENOENT);
	err = af_alg_check_restriction(name, allowed);
	if (err)
		return ERR_PTR(err);
	if (!may_bind())
		return ERR_PTR(-EACCES);
	return kw_transform_alloc(&algorithm);
}

static void *bind_akcipher(KW_ALG_BIND_PARAMETERS)
{
	return bind_algorithm("akcipher", name);
}

static void *bind_kpp(KW_ALG_BIND_PARAMETERS)
{
	return bind_algorithm("kpp", name);
}

#define SOCKET_TYPE(type)                                                     \
	{                                                                     \
		.name = #type, .owner = THIS_MODULE, .bind = bind_##type,     \
		.release = kw_transform_free, .setkey = kw_transform_set_key, \
		.accept = kw_socket_accept, .ops = &kw_socket_ops,            \
	}

static const struct af_alg_type akcipher_type = SOCKET_TYPE(akcipher);
static const struct af_alg_type kpp_type = SOCKET_TYPE(kpp);

static int __init algif_keyway_init(void)
{
	int err = af_alg_register_type(&akcipher_type);

	if (err)
		return err;
	err = af_alg_register_type(&kpp_type);
	if (err)
		af_alg_unregister_type(&akcipher_type);
	return err;
}

static void __exit algif_keyway_exit(void)
{
	af_alg_unregister_type(&kpp_type);
	af_alg_unregister_type(&akcipher_type);
}

module_init(algif_keyway_init);
module_exit(algif_keyway_exit);

MODULE_DESCRIPTION("AF_ALG public-key socket types for Keyway");
MODULE_LICENSE("GPL");
MODULE_ALIAS("algif-akcipher");
MODULE_ALIAS("algif-kpp");
