// SPDX-License-Identifier: GPL-2.0
#include "operation.h"

#define FILLER	    0xa5
#define SPARE_BYTES 1024

enum step {
	WHOLE,
	PART,
	LAST
};

CK_RV begin(struct operation operation)
{
	const CK_C_SignInit keyed[] = {
		[SIGN] = p11->C_SignInit,
		[ENCRYPT] = p11->C_EncryptInit,
		[DECRYPT] = p11->C_DecryptInit,
		[VERIFY] = p11->C_VerifyInit,
	};

	if (operation.verb == DIGEST)
		return p11->C_DigestInit(operation.session, &operation.mechanism);
	return keyed[operation.verb](operation.session, &operation.mechanism, operation.key);
}

static CK_RV call(struct operation operation, enum step step, struct bytes input, CK_BYTE *output,
		  CK_ULONG *length)
{
	const CK_C_Sign whole[] = { p11->C_Sign, p11->C_Encrypt, p11->C_Decrypt, p11->C_Digest };
	const CK_C_Sign part[] = { [ENCRYPT] = p11->C_EncryptUpdate, p11->C_DecryptUpdate };
	const CK_C_SignFinal last[] = { p11->C_SignFinal, p11->C_EncryptFinal, p11->C_DecryptFinal,
					p11->C_DigestFinal };

	MUST(operation.verb < ARRAY_SIZE(last));
	if (step == LAST)
		return last[operation.verb](operation.session, output, length);
	if (step == WHOLE)
		return whole[operation.verb](operation.session, input.data, input.length, output,
					     length);
	MUST(operation.verb == ENCRYPT || operation.verb == DECRYPT);
	return part[operation.verb](operation.session, input.data, input.length, output, length);
}

/* Nothing may be written beyond the room that is offered. */
static CK_RV call_with_room(struct operation operation, enum step step, struct bytes input,
			    struct bytes *output)
{
	size_t room = output->length;
	CK_RV rv;

	output->data = bytes_filled(room + SPARE_BYTES, FILLER).data;
	rv = call(operation, step, input, output->data, &output->length);
	MUST(all_bytes_are(output->data + room, SPARE_BYTES, FILLER));
	MUST(rv || output->length <= room);
	return rv;
}

CK_RV attempt(struct operation operation, struct bytes input, struct bytes *output)
{
	struct bytes result = { .length = input.length + SPARE_BYTES };
	CK_RV rv = begin(operation) ?: call_with_room(operation, WHOLE, input, &result);

	if (output)
		*output = result;
	return rv;
}

struct bytes in_one_part(struct operation operation, struct bytes input)
{
	struct bytes output;

	MUST_OK(attempt(operation, input, &output));
	return output;
}

/* The answer to a query may be too high. That to a call with too little room must be exact. */
static struct bytes call_asking(struct operation operation, enum step step, struct bytes input)
{
	struct bytes output = {};
	CK_ULONG enough = 0, needed;
	CK_RV rv;

	MUST_OK(call(operation, step, input, NULL, &enough));
	rv = call_with_room(operation, step, input, &output);
	if (rv == CKR_OK)
		return output;
	needed = output.length;
	MUST(rv == CKR_BUFFER_TOO_SMALL && needed && needed <= enough);
	output.length = needed - 1;
	MUST(call_with_room(operation, step, input, &output) == CKR_BUFFER_TOO_SMALL);
	MUST(output.length == needed);
	MUST_OK(call_with_room(operation, step, input, &output));
	MUST(output.length == needed);
	return output;
}

static struct bytes finish_asking(struct operation operation, enum step step, struct bytes input)
{
	struct bytes output = call_asking(operation, step, input);
	CK_ULONG length;

	MUST(call(operation, step, input, NULL, &length) == CKR_OPERATION_NOT_INITIALIZED);
	return output;
}

struct bytes in_one_part_asking(struct operation operation, struct bytes input)
{
	MUST_OK(begin(operation));
	return finish_asking(operation, WHOLE, input);
}

/* Starts with an empty part. Returns what the parts gave. */
static struct bytes feed(struct operation begun, struct bytes input, size_t part_length)
{
	const CK_C_SignUpdate silent[] = {
		[SIGN] = p11->C_SignUpdate,
		[DIGEST] = p11->C_DigestUpdate,
		[VERIFY] = p11->C_VerifyUpdate,
	};
	struct bytes output = NO_BYTES, part = bytes_slice(input, 0, 0);

	do {
		if (silent[begun.verb])
			MUST_OK(silent[begun.verb](begun.session, part.data, part.length));
		else
			output = bytes_join(output, call_asking(begun, PART, part));
		input = bytes_slice(input, part.length, input.length - part.length);
		part = bytes_slice(input, 0,
				   input.length < part_length ? input.length : part_length);
	} while (part.length);
	return output;
}

struct bytes in_parts_asking(struct operation operation, struct bytes input, size_t part_length)
{
	struct bytes start;

	MUST_OK(begin(operation));
	start = feed(operation, input, part_length);
	return bytes_join(start, finish_asking(operation, LAST, NO_BYTES));
}

CK_RV verify(struct operation operation, struct bytes input, struct bytes signature,
	     size_t part_length)
{
	MUST_OK(begin(operation));
	if (!part_length)
		return p11->C_Verify(operation.session, input.data, input.length, signature.data,
				     signature.length);
	feed(operation, input, part_length);
	return p11->C_VerifyFinal(operation.session, signature.data, signature.length);
}

CK_RV try_derive(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE key, struct bytes peer,
		 struct attributes list, CK_OBJECT_HANDLE *secret)
{
	CK_ECDH1_DERIVE_PARAMS parameters = { CKD_NULL, 0, NULL, peer.length, peer.data };

	return p11->C_DeriveKey(session, &MECHANISM_WITH(CKM_ECDH1_DERIVE, parameters), key,
				list.at, list.count, secret);
}

struct attributes readable_secret(CK_KEY_TYPE type)
{
	return ATTRIBUTES(number(CKA_CLASS, CKO_SECRET_KEY), number(CKA_KEY_TYPE, type),
			  no(CKA_PRIVATE), no(CKA_SENSITIVE), yes(CKA_EXTRACTABLE));
}

CK_RV try_generate(CK_SESSION_HANDLE session, CK_MECHANISM_TYPE type, struct attributes public,
		   struct attributes private, struct pair *pair)
{
	return p11->C_GenerateKeyPair(session, &MECHANISM(type), public.at, public.count,
				      private.at, private.count, &pair->public, &pair->private);
}
