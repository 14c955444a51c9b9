// SPDX-License-Identifier: BSD-2-Clause
/* The calls that encrypt and decrypt. */
#include "mech/operation.h"

static CK_RV do_encrypt(struct operation *operation, const struct call *call)
{
	return operation->card_key ? rsa_encrypt(operation, call) : aes_encrypt(operation, call);
}

static CK_RV do_decrypt(struct operation *operation, const struct call *call)
{
	return operation->card_key ? rsa_decrypt(operation, call) : aes_decrypt(operation, call);
}

CK_RV C_EncryptInit(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return operation_start(session, OPERATION_ENCRYPT, mechanism, key);
}

CK_RV C_Encrypt(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *out,
		CK_ULONG *room)
{
	return operation_step(session, OPERATION_ENCRYPT, do_encrypt,
			      output_call(STEP_WHOLE, in, length, out, room));
}

CK_RV C_EncryptUpdate(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *out,
		      CK_ULONG *room)
{
	return operation_step(session, OPERATION_ENCRYPT, do_encrypt,
			      output_call(STEP_PART, in, length, out, room));
}

CK_RV C_EncryptFinal(CK_SESSION_HANDLE session, CK_BYTE *out, CK_ULONG *room)
{
	return operation_step(session, OPERATION_ENCRYPT, do_encrypt,
			      output_call(STEP_LAST, NULL, 0, out, room));
}

CK_RV C_DecryptInit(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return operation_start(session, OPERATION_DECRYPT, mechanism, key);
}

CK_RV C_Decrypt(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *out,
		CK_ULONG *room)
{
	return operation_step(session, OPERATION_DECRYPT, do_decrypt,
			      output_call(STEP_WHOLE, in, length, out, room));
}

CK_RV C_DecryptUpdate(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *out,
		      CK_ULONG *room)
{
	return operation_step(session, OPERATION_DECRYPT, do_decrypt,
			      output_call(STEP_PART, in, length, out, room));
}

CK_RV C_DecryptFinal(CK_SESSION_HANDLE session, CK_BYTE *out, CK_ULONG *room)
{
	return operation_step(session, OPERATION_DECRYPT, do_decrypt,
			      output_call(STEP_LAST, NULL, 0, out, room));
}
