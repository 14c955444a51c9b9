/* SPDX-License-Identifier: GPL-2.0 */
/* The code is written for the newest kernel; this header supplies the difference. */
#ifndef KEYWAY_COMPAT_H
#define KEYWAY_COMPAT_H

#include <linux/crypto.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#include <asm/unaligned.h>
#else
#include <linux/unaligned.h>
#endif

/* The first argument of a crypto completion callback, and the caller's data in it. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define kw_callback_arg	      struct crypto_async_request
#define kw_callback_data(arg) ((arg)->data)
#else
#define kw_callback_arg	      void
#define kw_callback_data(arg) (arg)
#endif

/* The PCI core now turns error reporting on by itself. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 4, 0)
#include <linux/aer.h>
#define kw_enable_error_reporting(pdev) ((void)pci_enable_pcie_error_reporting(pdev))
#else
#define kw_enable_error_reporting(pdev) ((void)(pdev))
#endif

/* Signatures left akcipher for a synchronous type of their own. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
#define KW_HAVE_SIG_ALG
#endif

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 0, 0)
#define KW_HAVE_MLDSA
#endif

#define KW_STABLE_SINCE(major, minor, sublevel)                          \
	(LINUX_VERSION_CODE >= KERNEL_VERSION(major, minor, sublevel) && \
	 LINUX_VERSION_CODE < KERNEL_VERSION(major, (minor) + 1, 0))

/*
 * The last of dm-crypt's fixes for late answers is "dm-crypt: defer async write submission to
 * write thread". Before it came "fix a tiny race condition in crypt_dec_pending" and "track
 * tag_offset in convert_context".
 */
#define KW_DM_CRYPT_MENDED                                                              \
	(LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 7) || KW_STABLE_SINCE(6, 18, 66) || \
	 KW_STABLE_SINCE(6, 12, 120) || KW_STABLE_SINCE(6, 6, 164) || KW_STABLE_SINCE(6, 1, 194))

/* For algif_keyway.ko, which includes <crypto/if_alg.h> first. */
#ifdef _CRYPTO_IF_ALG_H
#ifdef AF_ALG_CRYPTOAPI_MASK
#define KW_ALG_BIND_PARAMETERS const char *name
#else
#define KW_ALG_BIND_PARAMETERS const char *name, u32 type, u32 mask
#endif

#ifndef AF_ALG_UNPRIVILEGED
#define AF_ALG_UNPRIVILEGED 1

struct af_alg_allowlist_entry {
	const char *name;
	u32 flags;
};

static inline int af_alg_check_restriction(const char *name,
					   const struct af_alg_allowlist_entry allowlist[])
{
	return 0;
}
#endif
#endif

#endif /* KEYWAY_COMPAT_H */
