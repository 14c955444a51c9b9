/* SPDX-License-Identifier: BSD-2-Clause */
/* What we use of PKCS #11 3.0 to 3.2, which p11-kit's header has only in part, or not yet. */
#ifndef KEYWAY_PKCS11_VERSION3_H
#define KEYWAY_PKCS11_VERSION3_H

/* So that a newer header's definitions, which have the same values, cause no warning. */
#pragma GCC system_header

#include <p11-kit/pkcs11.h>

#define CKA_PARAMETER_SET 0x61dUL
#define CKA_ENCAPSULATE	  0x633UL
#define CKA_DECAPSULATE	  0x634UL
#define CKA_SEED	  0x637UL

#define CKF_INTERFACE_FORK_SAFE 0x1UL
#define CKF_FIND_OBJECTS	0x40UL
#define CKF_ENCAPSULATE		0x10000000UL
#define CKF_DECAPSULATE		0x20000000UL

#define CKG_MGF1_SHA3_224  0x6UL
#define CKG_MGF1_SHA3_256  0x7UL
#define CKG_MGF1_SHA3_384  0x8UL
#define CKG_MGF1_SHA3_512  0x9UL
#define CKH_HEDGE_REQUIRED 0x1UL

#define CKK_EC_MONTGOMERY 0x41UL
#define CKK_HKDF	  0x42UL
#define CKK_ML_KEM	  0x49UL
#define CKK_ML_DSA	  0x4aUL

#define CKM_ML_KEM_KEY_PAIR_GEN	       0x0fUL
#define CKM_ML_KEM		       0x17UL
#define CKM_ML_DSA_KEY_PAIR_GEN	       0x1cUL
#define CKM_ML_DSA		       0x1dUL
#define CKM_SHA3_256_RSA_PKCS	       0x60UL
#define CKM_SHA3_384_RSA_PKCS	       0x61UL
#define CKM_SHA3_512_RSA_PKCS	       0x62UL
#define CKM_SHA3_256_RSA_PKCS_PSS      0x63UL
#define CKM_SHA3_384_RSA_PKCS_PSS      0x64UL
#define CKM_SHA3_512_RSA_PKCS_PSS      0x65UL
#define CKM_SHA3_224_RSA_PKCS	       0x66UL
#define CKM_SHA3_224_RSA_PKCS_PSS      0x67UL
#define CKM_SHA3_256		       0x2b0UL
#define CKM_SHA3_224		       0x2b5UL
#define CKM_SHA3_384		       0x2c0UL
#define CKM_SHA3_512		       0x2d0UL
#define CKM_EC_MONTGOMERY_KEY_PAIR_GEN 0x1056UL
#define CKM_AES_KEY_WRAP_KWP	       0x210bUL

#define CKP_ML_DSA_44	0x1UL
#define CKP_ML_DSA_65	0x2UL
#define CKP_ML_DSA_87	0x3UL
#define CKP_ML_KEM_768	0x2UL
#define CKP_ML_KEM_1024 0x3UL

#define CKR_PARAMETER_SET_NOT_SUPPORTED 0x209UL

/* CK_EDDSA_PARAMS */
struct eddsa_params {
	CK_BBOOL prehashed;
	CK_ULONG context_length;
	CK_BYTE *context;
};

/* CK_SIGN_ADDITIONAL_CONTEXT */
struct sign_context {
	CK_ULONG hedge;
	CK_BYTE *context;
	CK_ULONG context_length;
};

#if CRYPTOKI_VERSION_MAJOR < 3
typedef struct {
	char *pInterfaceName;
	void *pFunctionList;
	CK_FLAGS flags;
} CK_INTERFACE;
#endif

CK_RV C_GetInterfaceList(CK_INTERFACE *list, CK_ULONG *count);
CK_RV C_GetInterface(CK_UTF8CHAR *name, CK_VERSION *version, CK_INTERFACE **found, CK_FLAGS flags);
CK_RV C_LoginUser(CK_SESSION_HANDLE session, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG length,
		  CK_UTF8CHAR *name, CK_ULONG name_length);
CK_RV C_SessionCancel(CK_SESSION_HANDLE session, CK_FLAGS flags);
CK_RV C_EncapsulateKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key,
		       CK_ATTRIBUTE *items, CK_ULONG count, CK_BYTE *ciphertext, CK_ULONG *room,
		       CK_OBJECT_HANDLE *handle);
CK_RV C_DecapsulateKey(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key,
		       CK_ATTRIBUTE *items, CK_ULONG count, CK_BYTE *ciphertext, CK_ULONG length,
		       CK_OBJECT_HANDLE *handle);

#endif /* KEYWAY_PKCS11_VERSION3_H */
