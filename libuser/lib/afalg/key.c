// SPDX-License-Identifier: BSD-2-Clause
/* Public-key requests through algif_keyway's socket types. */
#include <errno.h>
#include <linux/if_alg.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "afalg.h"
#include "uapi/keyway_alg.h"

#define UNCOMPRESSED_POINT 4

/* Every field of an RSA key may be as long as the modulus, with DER's five bytes on top. */
_Static_assert((KW_RSA_MAX_BITS / 8 + 5) * (KW_KEY_FIELDS + 1) <= KW_ALG_MAX_KEY, "RSA must fit");

static const char *const agreement_names[] = {
	[KEYWAY_KEY_P256] = "ecdh-nist-p256-keyway",
	[KEYWAY_KEY_P384] = "ecdh-nist-p384-keyway",
	[KEYWAY_KEY_X25519] = "curve25519-keyway",
	[KEYWAY_KEY_DH] = "dh-keyway",
};

static const char *const ecdsa_names[ARRAY_SIZE(agreement_names)] = {
	[KEYWAY_KEY_P256] = "ecdsa-nist-p256-keyway",
	[KEYWAY_KEY_P384] = "ecdsa-nist-p384-keyway",
};

static const char *const rsa_names[KW_SOCKET_COUNT] = {
	[KW_SOCKET_RSA_RAW] = "rsa-keyway",
	[KW_SOCKET_RSA_ENCRYPTION] = "pkcs1pad(rsa-keyway)",
	[KW_SOCKET_RSA_SIGNATURE + KEYWAY_HASH_NONE] = "pkcs1(rsa-keyway,none)",
	[KW_SOCKET_RSA_SIGNATURE + KEYWAY_HASH_SHA1] = "pkcs1(rsa-keyway,sha1)",
	[KW_SOCKET_RSA_SIGNATURE + KEYWAY_HASH_SHA224] = "pkcs1(rsa-keyway,sha224)",
	[KW_SOCKET_RSA_SIGNATURE + KEYWAY_HASH_SHA256] = "pkcs1(rsa-keyway,sha256)",
	[KW_SOCKET_RSA_SIGNATURE + KEYWAY_HASH_SHA384] = "pkcs1(rsa-keyway,sha384)",
	[KW_SOCKET_RSA_SIGNATURE + KEYWAY_HASH_SHA512] = "pkcs1(rsa-keyway,sha512)",
};

static const uint32_t operations[] = {
	[KEYWAY_ENCRYPT] = KW_ALG_OP_ENCRYPT, [KEYWAY_DECRYPT] = KW_ALG_OP_DECRYPT,
	[KEYWAY_SIGN] = KW_ALG_OP_SIGN,	      [KEYWAY_PUBLIC] = KW_ALG_OP_PUBLIC,
	[KEYWAY_AGREE] = KW_ALG_OP_AGREE,
};

static int bind_for(const struct keyway_key *key, enum kw_socket_use use)
{
	if (use == KW_SOCKET_AGREEMENT)
		return kw_afalg_bind("kpp", agreement_names[key->shape.type],
				     agreement_names[key->shape.type]);
	if (use == KW_SOCKET_ECDSA)
		return kw_afalg_bind("akcipher", ecdsa_names[key->shape.type],
				     ecdsa_names[key->shape.type]);
	return kw_afalg_bind("akcipher", rsa_names[use], rsa_names[KW_SOCKET_RSA_RAW]);
}

static ssize_t send_request(int fd, uint32_t op, struct iovec in[2])
{
	union {
		struct cmsghdr header;
		char bytes[CMSG_SPACE(sizeof(op))];
	} control = { .bytes = {} };
	struct msghdr message = {
		.msg_iov = in,
		.msg_iovlen = 2,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};

	control.header.cmsg_level = SOL_ALG;
	control.header.cmsg_type = ALG_SET_OP;
	control.header.cmsg_len = CMSG_LEN(sizeof(op));
	memcpy(CMSG_DATA(&control.header), &op, sizeof(op));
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
static int bind_and_load(struct keyway_key *key, enum kw_socket_use use, uint64_t stale,
			 const void *encoded, size_t length)
{
	int fd = bind_for(key, use), err = 0;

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
static int key_socket(struct keyway_key *key, enum kw_socket_use use)
{
	uint8_t encoded[KW_ALG_MAX_KEY];
	uint64_t mark = key->sockets[use];
	int fd = kw_marked_socket(mark);
	size_t length;

	/* A private value that the kernel drew was lost with its socket. */
	if (fd >= 0 ||
	    (mark && use == KW_SOCKET_AGREEMENT && !kw_private_field(&key->shape)->length))
		return fd;
	if (use == KW_SOCKET_AGREEMENT)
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
	uint8_t encoded[1 + 2 * CURVE_MAX_BYTES] = { UNCOMPRESSED_POINT };
	uint64_t mark = key->sockets[KW_SOCKET_ECDSA];
	int fd = kw_marked_socket(mark);
	ssize_t length = (ssize_t)point.length;
	struct iovec nothing[2] = {};

	if (fd >= 0)
		return fd;
	if (length)
		memcpy(encoded + 1, point.data, length);
	else if (key->shape.has_private)
		length = run(key_socket(key, KW_SOCKET_AGREEMENT), KW_ALG_OP_PUBLIC, nothing,
			     encoded + 1, sizeof(encoded) - 1);
	else
		length = -EINVAL;
	if (length < 0)
		return (int)length;
	return bind_and_load(key, KW_SOCKET_ECDSA, mark, encoded, length + 1);
}

int kw_afalg_key_open(struct keyway_key *key, enum kw_intent intent)
{
	struct kw_shape *shape = &key->shape;
	int fd = 0;

	if (shape->type == KEYWAY_KEY_P521 ||
	    (shape->type == KEYWAY_KEY_DH && shape->fields[KEYWAY_DH_Q].length))
		return -EOPNOTSUPP;
	if (intent == KW_INTENT_TRANSIENT)
		return 0;

	/* So that a bad key or a missing card shows at once, and a key is drawn before any fork. */
	shape->has_private |= intent == KW_INTENT_GENERATE;
	if (shape->type == KEYWAY_KEY_RSA)
		fd = key_socket(key, KW_SOCKET_RSA_RAW);
	else if (shape->has_private)
		fd = key_socket(key, KW_SOCKET_AGREEMENT);
	if (fd >= 0 && kw_is_nist_curve(shape->type) && shape->fields[KEYWAY_EC_POINT].length)
		fd = ecdsa_socket(key);
	return fd < 0 ? fd : 0;
}

void kw_afalg_key_close(struct keyway_key *key)
{
	for (size_t use = 0; use < KW_SOCKET_COUNT; use++)
		kw_close_marked_socket(key->sockets[use]);
}

static int socket_for(const struct keyway_request *request)
{
	const struct keyway_padding *padding = request->padding;
	struct keyway_key *key = request->key;

	switch (request->operation) {
	case KEYWAY_PUBLIC:
	case KEYWAY_AGREE:
		return key_socket(key, KW_SOCKET_AGREEMENT);
	case KEYWAY_SIGN:
	case KEYWAY_VERIFY:
		if (padding && padding->scheme == KEYWAY_PADDING_PKCS1)
			return key_socket(key, KW_SOCKET_RSA_SIGNATURE + padding->hash);
		if (!padding && request->operation == KEYWAY_VERIFY)
			return ecdsa_socket(key);
		return -EOPNOTSUPP;
	case KEYWAY_ENCRYPT:
	case KEYWAY_DECRYPT:
		if (!padding || padding->scheme == KEYWAY_PADDING_NONE)
			return key_socket(key, KW_SOCKET_RSA_RAW);
		if (padding->scheme == KEYWAY_PADDING_PKCS1)
			return key_socket(key, KW_SOCKET_RSA_ENCRYPTION);
		return -EOPNOTSUPP;
	default:
		return -EOPNOTSUPP;
	}
}

ssize_t kw_afalg_key_run(const struct keyway_request *request)
{
	struct keyway_field input = kw_pubkey_input(request);
	struct iovec in[2] = { [1] = { (void *)input.data, input.length } };
	int bound = socket_for(request);
	uint8_t verdict = 0;
	ssize_t result;

	if (bound < 0)
		return bound;
	if (request->operation != KEYWAY_VERIFY)
		return run(bound, operations[request->operation], in, request->out, request->room);

	in[0] = (struct iovec){ (void *)request->extra.data, request->extra.length };
	result = run(bound, KW_ALG_OP_VERIFY, in, &verdict, sizeof(verdict));
	if (result < 0)
		return result;
	return verdict == KW_ALG_VERIFIED ? 0 : -EIO;
}
