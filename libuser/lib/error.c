// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "keyway.h"
#include "uapi/keyway_algorithms.h"

static const struct {
	int error;
	const char *text;
} meanings[] = {
	{ -ENOPKG, "the keyway module is not loaded" },
	{ -ENXIO, "the keyway module is loaded, but /dev/keyway is missing here" },
	{ -EPROTONOSUPPORT,
	  "the loaded keyway module is older than libkeyway: reload it or reboot" },
	{ -ESOCKTNOSUPPORT, "the algif_keyway module is not loaded" },
	{ -ENODEV, "no Keyway card is in service" },
	{ -EACCES,
	  "no permission: only root and the group of /dev/keyway or algif_keyway have it" },
	{ -EAFNOSUPPORT, "this kernel's AF_ALG cannot reach the card" },
	{ -ENOPROTOOPT, "KEYWAY_TRANSPORT names no known transport: use dev or afalg" },
	{ -EOPNOTSUPP, "the card or the transport does not offer this operation" },
	{ -EINVAL, "a key, length or value is not valid for this operation" },
	{ -EBADMSG, "the authentication tag or the padding is wrong" },
	{ -EKEYREJECTED, "the signature does not match" },
	{ -EOVERFLOW, "the output buffer is too short" },
	{ -EMSGSIZE, "the message cannot be split, and is more than the transport carries" },
	{ -EBADF, "the program closed the library's descriptor, and it cannot be replaced" },
	{ -EBADFD, "the queue belongs to another process" },
	{ -ENOSPC, "the context holds too many keys" },
	{ -EAGAIN, "the context, its process or its user has too many requests in flight" },
	{ -ENOBUFS, "the requests in flight hold too many bytes" },
	{ -EIO, "the card failed at this request" },
	{ -ENOKEY, "no card in service has the master key that this needs" },
	{ -ENOMEDIUM, "no card in service has a master key" },
	{ -ESTALE,
	  "the sealed key is under the previous master key: run 'keywayctl key reseal' on it" },
	{ -EKEYREVOKED, "the host has revoked the key" },
	{ -EKEYEXPIRED, "the sealed key has expired" },
	{ -EILSEQ, "the sealed key is damaged or has been changed" },
	{ -EPROTO, "the sealed key has a format that this version does not know" },
	{ -EPERM, "the sealed key does not allow this use" },
	{ -ETIME, "the card did not find an RSA key in time" },
};

const char *keyway_strerror(int error)
{
	const char *text;

	kw_for_each(meaning, meanings)
		if (meaning->error == error)
			return meaning->text;
	text = error <= 0 && error > -4096 ? strerrordesc_np(-error) : NULL;
	return text ? text : "unknown error";
}
