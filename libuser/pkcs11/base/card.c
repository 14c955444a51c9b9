// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include "card.h"

static struct keyway *context;

CK_RV card_open(void)
{
	int err = context ? 0 : keyway_open_dev(&context);

	if (err == -ENOMEM)
		return CKR_HOST_MEMORY;
	return err ? report(CKR_FUNCTION_FAILED, "%s", keyway_strerror(err)) : CKR_OK;
}

void card_close(void)
{
	keyway_close(context);
	context = NULL;
}

struct keyway *card_context(void)
{
	return context;
}

static CK_RV answer_to(int error)
{
	switch (-error) {
	case ENOMEM:
		return CKR_HOST_MEMORY;
	case ENODEV:
	case ENOPKG:
	case ENXIO:
		return CKR_DEVICE_REMOVED;
	case ENOKEY:
		return CKR_KEY_NEEDED;
	case EKEYREVOKED:
	case EKEYEXPIRED:
		return CKR_KEY_FUNCTION_NOT_PERMITTED;
	case ENOSPC:
	case EAGAIN:
	case ENOBUFS:
		return CKR_DEVICE_MEMORY;
	default:
		return CKR_DEVICE_ERROR;
	}
}

CK_RV card_error(ssize_t result, CK_RV invalid)
{
	if (result >= 0)
		return CKR_OK;
	switch (-result) {
	case EINVAL:
		return invalid;
	case EKEYREJECTED:
		return CKR_SIGNATURE_INVALID;
	case EBADMSG:
		return CKR_ENCRYPTED_DATA_INVALID;
	case EPERM:
		return CKR_KEY_FUNCTION_NOT_PERMITTED;
	case ENOMEM:
		return CKR_HOST_MEMORY;
	}
	return report(answer_to(result), "%s", keyway_strerror(result));
}

uint64_t sealed_master(struct keyway_field blob)
{
	struct keyway_sealed_info info;

	return keyway_sealed_inspect(blob.data, blob.length, &info) ? 0 : info.master;
}

CK_RV card_refusal(int error, const char *whom, struct keyway_field blob)
{
	unsigned long long master = sealed_master(blob);

	if (error != -ENOKEY)
		say("%s cannot be used: %s", whom, keyway_strerror(error));
	else if (keyway_sealed_check(context, blob.data, blob.length) == -ESTALE)
		say("no card in service has master key %016llx, which %s needs, except as its previous one: log in with KEYWAY_TOKEN_RESEAL=1",
		    master, whom);
	else
		say("no card in service has master key %016llx, which %s needs", master, whom);
	return answer_to(error);
}

int blob_made(struct blob *blob, ssize_t result)
{
	blob->length = result < 0 ? 0 : result;
	return result < 0 ? result : 0;
}

int card_reseal(struct keyway_field old, struct blob *blob)
{
	return blob_made(blob, keyway_reseal(context, old.data, old.length, blob->data,
					     sizeof(blob->data)));
}

int card_generate(const struct kw_key_info *type, unsigned int bits, unsigned int uses,
		  struct blob *blob)
{
	return blob_made(blob, keyway_sealed_generate(context, type->type, bits, uses, blob->data,
						      sizeof(blob->data)));
}
