// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "context.h"

static const struct {
	int error;
	const char *text;
} meanings[] = {
	{ -ENOPKG, "the keyway module is not loaded" },
	{ -ESOCKTNOSUPPORT, "the algif_keyway module is not loaded" },
	{ -ENODEV, "no Keyway card is in service" },
	{ -EACCES, "no permission: only root and algif_keyway's group may use public keys" },
	{ -EAFNOSUPPORT, "this kernel's AF_ALG cannot reach the card" },
	{ -ENOPROTOOPT, "KEYWAY_TRANSPORT names no known transport: use afalg" },
	{ -EPROTONOSUPPORT, "the transport that KEYWAY_TRANSPORT names is not available" },
	{ -EOPNOTSUPP, "the card or the transport does not offer this operation" },
	{ -EINVAL, "a key, length or value is not valid for this operation" },
	{ -EBADMSG, "the authentication tag or the padding is wrong" },
	{ -EKEYREJECTED, "the signature does not match" },
	{ -EOVERFLOW, "the output buffer is too short" },
	{ -EMSGSIZE, "the message cannot be split, and is more than the transport carries" },
};

const char *keyway_strerror(int error)
{
	const char *text;

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (meanings[i].error == error)
			return meanings[i].text;
	text = error <= 0 && error > -4096 ? strerrordesc_np(-error) : NULL;
	return text ? text : "unknown error";
}
