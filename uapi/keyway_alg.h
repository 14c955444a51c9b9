/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The AF_ALG socket types "akcipher" and "kpp" of algif_keyway.ko.
 * Documentation/af_alg.rst gives the names, formats and errors.
 */
#ifndef KEYWAY_ALG_H
#define KEYWAY_ALG_H

#include <linux/types.h>

/* Values of the control message ALG_SET_OP. They are the numbers that libkcapi sends. */
#define KW_ALG_OP_DECRYPT 0
#define KW_ALG_OP_ENCRYPT 1
#define KW_ALG_OP_SIGN	  2 /* the input is the digest */
#define KW_ALG_OP_VERIFY  3 /* the input is the signature, then the digest */
#define KW_ALG_OP_PUBLIC  4 /* no input; the result is the key's public value */
#define KW_ALG_OP_AGREE	  5 /* the input is the peer's public value */

/* The one byte that a good signature yields. A read of 0 bytes never means "good". */
#define KW_ALG_VERIFIED 1

#define KW_ALG_MAX_KEY	  5120
#define KW_ALG_MAX_INPUT  1024
#define KW_ALG_MAX_OUTPUT 1024

/*
 * ALG_SET_KEY takes:
 *
 *   RSA          PKCS#1's RSAPublicKey or RSAPrivateKey, in DER; the five CRT values may be 0
 *   ECDSA        the byte 4, then x and y, each of the curve's size
 *   ECDH         the private value, big-endian, of the curve's size
 *   curve25519   the 32 private bytes of RFC 7748
 *   ffdheN(dh)   the private value, big-endian
 *   dh           this header, then p, g and the private value, big-endian
 *
 * An empty private value makes the kernel draw one, which never leaves it.
 */
struct kw_alg_dh_key {
	__u16 p_length;
	__u16 g_length;
	__u16 private_length;
	__u16 reserved; /* 0 */
};

#endif /* KEYWAY_ALG_H */
