// SPDX-License-Identifier: BSD-2-Clause
/* Public-key requests through algif_keyway's socket types. */
#include <errno.h>
#include <linux/if_alg.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "afalg.h"
#include "key.h"
#include "uapi/keyway_alg.h"
#include "uapi/keyway_card.h"

#define UNCOMPRESSED_POINT 4

/* Every field of an RSA key may be as long as the modulus, with DER's five bytes on top. */
_Static_assert((KW_RSA_MAX_BITS / 8 + 5) * (KW_FIELD_COUNT + 1) <= KW_ALG_MAX_KEY, "RSA must fit");

static const char *const agreement_names[] = {
	[KEYWAY_KEY_P256] = "ecdh-nist-p256-keyway",
	[KEYWAY_KEY_P384] = "ecdh-nist-p384-keyway",
	[KEYWAY_KEY_X25519] = "curve25519-keyway",
	[KEYWAY_KEY_DH] = "dh-keyway",
};

static const char *const ecdsa_names[] = {
	[KEYWAY_KEY_P256] = "ecdsa-nist-p256-keyway",
	[KEYWAY_KEY_P384] = "ecdsa-nist-p384-keyway",
};

static const char *const rsa_names[KW_USE_COUNT] = {
	[KW_USE_RSA_RAW] = "rsa-keyway",
	[KW_USE_RSA_ENCRYPTION] = "pkcs1pad(rsa-keyway)",
	[KW_USE_RSA_SIGNATURE + KEYWAY_HASH_NONE] = "pkcs1(rsa-keyway,none)",
	[KW_USE_RSA_SIGNATURE + KEYWAY_HASH_SHA1] = "pkcs1(rsa-keyway,sha1)",
	[KW_USE_RSA_SIGNATURE + KEYWAY_HASH_SHA224] = "pkcs1(rsa-keyway,sha224)",
	[KW_USE_RSA_SIGNATURE + KEYWAY_HASH_SHA256] = "pkcs1(rsa-keyway,sha256)",
	[KW_USE_RSA_SIGNATURE + KEYWAY_HASH_SHA384] = "pkcs1(rsa-keyway,sha384)",
	[KW_USE_RSA_SIGNATURE + KEYWAY_HASH_SHA512] = "pkcs1(rsa-keyway,sha512)",
};

static int bind_for(const struct keyway_key *key, enum kw_use use)
{
	if (use == KW_USE_AGREEMENT)
		return kw_afalg_bind("kpp", agreement_names[key->type], agreement_names[key->type]);
	if (use == KW_USE_ECDSA)
		return kw_afalg_bind("akcipher", ecdsa_names[key->type], ecdsa_names[key->type]);
	return kw_afalg_bind("akcipher", rsa_names[use], rsa_names[KW_USE_RSA_RAW]);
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

/* Each request has an accepted socket of its own, so threads and children share no state. */
static ssize_t run(int bound, uint32_t op, struct iovec in[2], void *out, size_t room)
{
	ssize_t result;
	int fd;

	if (in[0].iov_len > KW_ALG_MAX_INPUT || in[1].iov_len > KW_ALG_MAX_INPUT - in[0].iov_len)
		return -EINVAL;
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

static ssize_t encode_point(const struct keyway_key *key, uint8_t *out)
{
	const struct keyway_field *point = &key->fields[KEYWAY_EC_POINT];
	ssize_t length = (ssize_t)point->length;
	struct iovec nothing[2] = {};

	out[0] = UNCOMPRESSED_POINT;
	if (length)
		memcpy(out + 1, point->data, length);
	else
		length = run(key->sockets[KW_USE_AGREEMENT], KW_ALG_OP_PUBLIC, nothing, out + 1,
			     2 * key->size);
	return length < 0 ? length : length + 1;
}

static int load_key(int fd, const struct keyway_key *key, enum kw_use use)
{
	uint8_t encoded[KW_ALG_MAX_KEY];
	ssize_t length;
	int err = 0;

	if (use == KW_USE_AGREEMENT)
		length = (ssize_t)kw_encode_agreement(key, encoded);
	else if (use == KW_USE_ECDSA)
		length = encode_point(key, encoded);
	else
		length = (ssize_t)kw_encode_rsa(key, encoded);

	if (length < 0)
		err = (int)length;
	else if (setsockopt(fd, SOL_ALG, ALG_SET_KEY, encoded, length) < 0)
		err = -errno;
	explicit_bzero(encoded, sizeof(encoded));
	return err;
}

int kw_key_socket(struct keyway_key *key, enum kw_use use)
{
	int fd = key->sockets[use], other = -1, err;

	if (fd >= 0)
		return fd;
	fd = bind_for(key, use);
	if (fd < 0)
		return fd;

	err = load_key(fd, key, use);
	if (!err && atomic_compare_exchange_strong(&key->sockets[use], &other, fd))
		return fd;
	close(fd);
	return err ? err : other;
}

ssize_t kw_key_run(struct keyway_key *key, enum kw_use use, uint32_t op, struct iovec in[2],
		   void *out, size_t room)
{
	int bound = kw_key_socket(key, use);

	return bound < 0 ? bound : run(bound, op, in, out, room);
}
