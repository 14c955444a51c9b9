// SPDX-License-Identifier: BSD-2-Clause
/* Public-key requests through algif_keyway's socket types. */
#include <errno.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "afalg.h"
#include "uapi/keyway_alg.h"

#define UNCOMPRESSED_POINT 4

/* Every field of an RSA key may be as long as the modulus, with DER's five bytes on top. */
_Static_assert((KW_RSA_MAX_BITS / 8 + 5) * (KW_KEY_FIELDS + 1) <= KW_ALG_MAX_KEY, "RSA must fit");

/* A key has a socket for each of these that it is put to. */
enum use {
	AGREEMENT,
	ECDSA,
	RSA_RAW,
	RSA_ENCRYPTION,
	RSA_EXPLICIT,
	RSA_UNHASHED,
	RSA_SHA1,
	RSA_SHA224,
	RSA_SHA256,
	RSA_SHA384,
	RSA_SHA512,
	USES
};

_Static_assert(USES == KW_KEY_SOCKETS, "a socket for each use");

static const enum use signatures[] = {
	[KEYWAY_HASH_NONE] = RSA_UNHASHED, [KEYWAY_HASH_SHA1] = RSA_SHA1,
	[KEYWAY_HASH_SHA224] = RSA_SHA224, [KEYWAY_HASH_SHA256] = RSA_SHA256,
	[KEYWAY_HASH_SHA384] = RSA_SHA384, [KEYWAY_HASH_SHA512] = RSA_SHA512,
};

static const char *const rsa_names[USES] = {
	[RSA_RAW] = "rsa-keyway",
	[RSA_ENCRYPTION] = "pkcs1pad(rsa-keyway)",
	[RSA_EXPLICIT] = "pkcs1explicit(rsa-keyway)",
	[RSA_UNHASHED] = "pkcs1(rsa-keyway,none)",
	[RSA_SHA1] = "pkcs1(rsa-keyway,sha1)",
	[RSA_SHA224] = "pkcs1(rsa-keyway,sha224)",
	[RSA_SHA256] = "pkcs1(rsa-keyway,sha256)",
	[RSA_SHA384] = "pkcs1(rsa-keyway,sha384)",
	[RSA_SHA512] = "pkcs1(rsa-keyway,sha512)",
};

static const uint32_t operations[] = {
	[KEYWAY_ENCRYPT] = KW_ALG_OP_ENCRYPT, [KEYWAY_DECRYPT] = KW_ALG_OP_DECRYPT,
	[KEYWAY_SIGN] = KW_ALG_OP_SIGN,	      [KEYWAY_PUBLIC] = KW_ALG_OP_PUBLIC,
	[KEYWAY_AGREE] = KW_ALG_OP_AGREE,
};

/* A curve needs the crypto API to have a name for it. */
static bool is_offered(const struct kw_key_info *info)
{
	if (info->family == KW_FAMILY_EC || info->family == KW_FAMILY_X25519)
		return info->linux_group;
	return info->type == KW_KEY_RSA || info->type == KW_KEY_DH;
}

static int bind_for(const struct kw_key_info *info, enum use use)
{
	char name[KW_DRIVER_NAME_BYTES];
	const char *prefix = "";

	if (rsa_names[use])
		return kw_afalg_bind("akcipher", rsa_names[use], rsa_names[RSA_RAW]);
	if (info->family == KW_FAMILY_EC)
		prefix = use == ECDSA ? "ecdsa-" : "ecdh-";
	(void)snprintf(name, sizeof(name), "%s%s-keyway", prefix, info->linux_group ?: info->name);
	return kw_afalg_bind(use == ECDSA ? "akcipher" : "kpp", name, name);
}

static ssize_t send_request(int fd, uint32_t op, struct iovec in[2])
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(op))];
	} control = { .bytes = {} };
	struct msghdr message = { .msg_iov = in, .msg_iovlen = 2, .msg_control = &control };

	kw_add_control(&message, ALG_SET_OP, &op, sizeof(op));
	return sendmsg(fd, &message, 0);
}

/*
 * Each request has an accepted socket of its own, so threads and children share no state.
 * bound may be an error, which is passed on.
 */
static ssize_t run(int bound, uint32_t op, struct iovec in[2], void *out, size_t room)
{
	ssize_t result;
	int fd;

	if (bound < 0)
		return bound;
	fd = accept4(bound, NULL, NULL, SOCK_CLOEXEC);
	if (fd < 0)
		return -errno;

	result = send_request(fd, op, in);
	/* Unlike read(), recv() reaches the socket even when there is no room. */
	if (result >= 0)
		result = recv(fd, out, room, 0);
	if (result < 0)
		result = -errno;
	close(fd);
	return result;
}

/* Puts a new socket in the place of the one that has the stale mark. */
static int bind_and_load(struct keyway_key *key, enum use use, uint64_t stale, const void *encoded,
			 size_t length)
{
	int fd = bind_for(key->shape.info, use), err = 0;

	if (fd < 0)
		return fd;
	if (setsockopt(fd, SOL_ALG, ALG_SET_KEY, encoded, length) < 0)
		err = -errno;
	else if (atomic_compare_exchange_strong(&key->sockets[use], &stale, kw_mark_socket(fd)))
		return fd;
	close(fd);
	return err ? err : kw_marked_socket(stale);
}

/* Returns the key's socket for any use but ECDSA, binding it if need be, or an error. */
static int key_socket(struct keyway_key *key, enum use use)
{
	uint8_t encoded[KW_ALG_MAX_KEY];
	uint64_t mark = key->sockets[use];
	int fd = kw_marked_socket(mark);
	size_t length;

	/* A private value that the kernel drew was lost with its socket. */
	if (fd >= 0 || (mark && use == AGREEMENT && !kw_private_field(&key->shape)->length))
		return fd;
	if (use == AGREEMENT)
		length = kw_encode_agreement(&key->shape, encoded);
	else
		length = kw_encode_rsa(&key->shape, encoded);
	fd = bind_and_load(key, use, mark, encoded, length);
	explicit_bzero(encoded, sizeof(encoded));
	return fd;
}

static int ecdsa_socket(struct keyway_key *key)
{
	struct keyway_field point = key->shape.fields[KEYWAY_EC_POINT];
	uint8_t encoded[1 + 2 * KW_MAX_CURVE_BYTES] = { UNCOMPRESSED_POINT };
	uint64_t mark = key->sockets[ECDSA];
	int fd = kw_marked_socket(mark);
	ssize_t length = (ssize_t)point.length;
	struct iovec nothing[2] = {};

	if (fd >= 0)
		return fd;
	if (length)
		memcpy(encoded + 1, point.data, length);
	else if (key->shape.has_private)
		length = run(key_socket(key, AGREEMENT), KW_ALG_OP_PUBLIC, nothing, encoded + 1,
			     sizeof(encoded) - 1);
	else
		length = -EINVAL;
	if (length < 0)
		return (int)length;
	return bind_and_load(key, ECDSA, mark, encoded, length + 1);
}

int kw_afalg_key_open(struct keyway_key *key, enum kw_intent intent)
{
	struct kw_shape *shape = &key->shape;
	int fd = 0;

	if (!is_offered(shape->info) ||
	    (shape->info->family == KW_FAMILY_DH && shape->fields[KEYWAY_DH_Q].length))
		return -EOPNOTSUPP;
	if (intent == KW_INTENT_TRANSIENT)
		return 0;

	/* So that a bad key or a missing card shows at once, and a key is drawn before any fork. */
	shape->has_private |= intent == KW_INTENT_GENERATE;
	if (shape->info->family == KW_FAMILY_RSA)
		fd = key_socket(key, RSA_RAW);
	else if (shape->has_private)
		fd = key_socket(key, AGREEMENT);
	if (fd >= 0 && kw_has_point(shape))
		fd = ecdsa_socket(key);
	return fd < 0 ? fd : 0;
}

void kw_afalg_key_close(struct keyway_key *key)
{
	for (size_t use = 0; use < USES; use++)
		kw_close_marked_socket(key->sockets[use]);
	kw_key_free(key);
}

/* Returns an enum use, or an error. */
static int use_for(enum keyway_operation operation, const struct keyway_padding *padding)
{
	enum keyway_scheme scheme = padding ? padding->scheme : KEYWAY_PADDING_NONE;

	switch (operation) {
	case KEYWAY_PUBLIC:
	case KEYWAY_AGREE:
		return AGREEMENT;
	case KEYWAY_SIGN:
	case KEYWAY_VERIFY:
		if (scheme == KEYWAY_PADDING_PKCS1)
			return padding->hash < KW_ROWS(signatures) ?
				       (int)signatures[padding->hash] :
				       -EOPNOTSUPP;
		return !padding && operation == KEYWAY_VERIFY ? ECDSA : -EOPNOTSUPP;
	case KEYWAY_ENCRYPT:
	case KEYWAY_DECRYPT:
		if (scheme == KEYWAY_PADDING_PKCS1)
			return RSA_ENCRYPTION;
		if (scheme == KEYWAY_PADDING_PKCS1_EXPLICIT)
			return RSA_EXPLICIT;
		return scheme == KEYWAY_PADDING_NONE ? RSA_RAW : -EOPNOTSUPP;
	default:
		return -EOPNOTSUPP;
	}
}

int kw_afalg_support(const struct kw_key_info *info, enum keyway_operation operation,
		     uint32_t *capabilities)
{
	static const struct keyway_padding pkcs1 = { .scheme = KEYWAY_PADDING_PKCS1 };
	int fd, use = use_for(operation, info->family == KW_FAMILY_RSA ? &pkcs1 : NULL);

	if (use < 0 || !is_offered(info))
		return -EOPNOTSUPP;
	fd = bind_for(info, use);
	if (fd < 0)
		return fd;
	close(fd);
	/* The kernel keeps an algorithm after the last card that had it is gone. */
	*capabilities = kw_afalg_capabilities();
	return 0;
}

ssize_t kw_afalg_key_run(const struct keyway_request *request)
{
	struct keyway_field input = kw_pubkey_input(request);
	struct iovec in[2] = { [1] = { (void *)input.data, input.length } };
	int bound, use = use_for(request->operation, request->padding);
	uint8_t verdict = 0;
	ssize_t result;

	if (use < 0)
		return use;
	bound = use == ECDSA ? ecdsa_socket(request->key) : key_socket(request->key, use);
	if (request->operation != KEYWAY_VERIFY)
		return run(bound, operations[request->operation], in, request->out, request->room);

	in[0] = (struct iovec){ (void *)request->extra.data, request->extra.length };
	result = run(bound, KW_ALG_OP_VERIFY, in, &verdict, sizeof(verdict));
	if (result < 0)
		return result;
	return verdict == KW_ALG_VERIFIED ? 0 : -EIO;
}
