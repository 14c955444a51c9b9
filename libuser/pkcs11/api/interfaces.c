// SPDX-License-Identifier: BSD-2-Clause
/* The lists of functions: version 2.40's, those of 3.0 and 3.2, and our own. */
#include <string.h>

#include "blobs.h"
#include "session.h"

#define STANDARD "PKCS 11"

/* Any of the calls that we do not offer. None needs more than its session looked at. */
static CK_RV not_supported(CK_SESSION_HANDLE session)
{
	return session_check(session, true) ?: CKR_FUNCTION_NOT_SUPPORTED;
}

/* The standard has C_GetInfo give the version of the list that it came from. */
static CK_RV get_info_as(CK_INFO *info, CK_BYTE major, CK_BYTE minor)
{
	CK_RV rv = C_GetInfo(info);

	if (!rv)
		info->cryptokiVersion = (CK_VERSION){ major, minor };
	return rv;
}

static CK_RV get_info_3_0(CK_INFO *info)
{
	return get_info_as(info, 3, 0);
}

static CK_RV get_info_3_2(CK_INFO *info)
{
	return get_info_as(info, 3, 2);
}

/* clang-format off */
#define FUNCTIONS_2(major, minor, get_info) { { major, minor }, \
	C_Initialize, C_Finalize, get_info, C_GetFunctionList, \
	C_GetSlotList, C_GetSlotInfo, C_GetTokenInfo, C_GetMechanismList, \
	C_GetMechanismInfo, C_InitToken, C_InitPIN, C_SetPIN, \
	C_OpenSession, C_CloseSession, C_CloseAllSessions, C_GetSessionInfo, \
	C_GetOperationState, C_SetOperationState, C_Login, C_Logout, \
	C_CreateObject, C_CopyObject, C_DestroyObject, C_GetObjectSize, \
	C_GetAttributeValue, C_SetAttributeValue, C_FindObjectsInit, C_FindObjects, \
	C_FindObjectsFinal, C_EncryptInit, C_Encrypt, C_EncryptUpdate, \
	C_EncryptFinal, C_DecryptInit, C_Decrypt, C_DecryptUpdate, \
	C_DecryptFinal, C_DigestInit, C_Digest, C_DigestUpdate, \
	C_DigestKey, C_DigestFinal, C_SignInit, C_Sign, \
	C_SignUpdate, C_SignFinal, C_SignRecoverInit, C_SignRecover, \
	C_VerifyInit, C_Verify, C_VerifyUpdate, C_VerifyFinal, \
	C_VerifyRecoverInit, C_VerifyRecover, C_DigestEncryptUpdate, C_DecryptDigestUpdate, \
	C_SignEncryptUpdate, C_DecryptVerifyUpdate, C_GenerateKey, C_GenerateKeyPair, \
	C_WrapKey, C_UnwrapKey, C_DeriveKey, C_SeedRandom, \
	C_GenerateRandom, C_GetFunctionStatus, C_CancelFunction, C_WaitForSlotEvent, \
}
/* clang-format on */

/* Version 3.0's list is this one up to encapsulate_key. */
struct functions_3 {
	CK_FUNCTION_LIST functions_2;
	typeof(&C_GetInterfaceList) get_interface_list;
	typeof(&C_GetInterface) get_interface;
	typeof(&C_LoginUser) login_user;
	typeof(&C_SessionCancel) session_cancel;
	typeof(&not_supported) on_messages[20];
	typeof(&C_EncapsulateKey) encapsulate_key;
	typeof(&C_DecapsulateKey) decapsulate_key;
	typeof(&not_supported) rest[10];
};

#define FUNCTIONS_3(minor, get_info)                                                              \
	{                                                                                         \
		FUNCTIONS_2(3, minor, get_info), C_GetInterfaceList, C_GetInterface, C_LoginUser, \
			C_SessionCancel, { [0 ... 19] = not_supported }, C_EncapsulateKey,        \
			C_DecapsulateKey, { [0 ... 9] = not_supported },                          \
	}

static const CK_FUNCTION_LIST functions_2_40 = FUNCTIONS_2(2, 40, C_GetInfo);
static const struct functions_3 functions_3_0 = FUNCTIONS_3(0, get_info_3_0);
static const struct functions_3 functions_3_2 = FUNCTIONS_3(2, get_info_3_2);
static const struct blob_functions blob_functions = { { 1, 0 }, blob_put, blob_get };

/* The first that suits a caller is the one that it gets. */
static const CK_INTERFACE interfaces[] = {
	{ STANDARD, (void *)&functions_3_2, CKF_INTERFACE_FORK_SAFE },
	{ STANDARD, (void *)&functions_3_0, CKF_INTERFACE_FORK_SAFE },
	{ STANDARD, (void *)&functions_2_40, CKF_INTERFACE_FORK_SAFE },
	{ BLOBS_INTERFACE, (void *)&blob_functions, CKF_INTERFACE_FORK_SAFE },
};

CK_RV C_GetFunctionList(CK_FUNCTION_LIST **list)
{
	if (!list)
		return CKR_ARGUMENTS_BAD;
	*list = (CK_FUNCTION_LIST *)&functions_2_40;
	return CKR_OK;
}

CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *count)
{
	CK_RV rv = CKR_ARGUMENTS_BAD;

	if (count && output_fits(list, count, KW_ROWS(interfaces), &rv))
		memcpy(list, interfaces, sizeof(interfaces));
	return rv;
}

CK_RV C_GetInterface(CK_UTF8CHAR *name, CK_VERSION *version, CK_INTERFACE **found, CK_FLAGS flags)
{
	kw_for_each(interface, interfaces) {
		if (!found || (name && strcmp((char *)name, interface->pInterfaceName) != 0) ||
		    (version && memcmp(version, interface->pFunctionList, sizeof(*version)) != 0) ||
		    (flags & ~interface->flags))
			continue;
		*found = (CK_INTERFACE *)interface;
		return CKR_OK;
	}
	return CKR_ARGUMENTS_BAD;
}
