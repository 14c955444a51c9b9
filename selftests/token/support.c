// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <openssl/evp.h>

#include "support.h"

CK_FUNCTION_LIST_PTR p11;
CK_SESSION_HANDLE session;
const char *token_path;
const CK_BBOOL yes = CK_TRUE, no = CK_FALSE;
char scratch_folder[] = "/tmp/keyway-token.XXXXXX";

unsigned long scrypt_cost;
void (*while_a_pin_is_tried)(void);
static bool full_cost;

/* The module's calls come to this, and not straight to libcrypto. */
int EVP_PBE_scrypt_ex(const char *pass, size_t passlen, const unsigned char *salt, size_t saltlen,
		      uint64_t N, uint64_t r, uint64_t p, uint64_t maxmem, unsigned char *key,
		      size_t keylen, OSSL_LIB_CTX *ctx, const char *propq)
{
	typeof(EVP_PBE_scrypt_ex) *scrypt = dlsym(RTLD_NEXT, __func__);

	if (while_a_pin_is_tried)
		while_a_pin_is_tried();
	scrypt_cost = N;
	return scrypt(pass, passlen, salt, saltlen, full_cost ? N : 16, r, p, maxmem, key, keylen,
		      ctx, propq);
}

void must(CK_RV rv, const char *call, const char *file, int line)
{
	if (!rv)
		return;
	printf("# %s:%d: %s gave %#lx\n", file, line, call, rv);
	fflush(stdout);
	abort();
}

void scratch_start(void)
{
	static char path[sizeof(scratch_folder) + 32];

	MUST(C_GetFunctionList(&p11));
	MUST(!mkdtemp(scratch_folder));
	snprintf(path, sizeof(path), "%s/a/b", scratch_folder);
	setenv("KEYWAY_TOKEN_DIR", path, 1);
	snprintf(path, sizeof(path), "%s/a/b/token", scratch_folder);
	token_path = path;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

void scratch_remove(void)
{
	p11->C_Finalize(NULL);
	nftw(scratch_folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

struct image image_read(const char *path)
{
	struct image image = {};
	int fd = open(path, O_RDONLY);

	if (fd < 0)
		return image;
	image.size = lseek(fd, 0, SEEK_END);
	image.data = malloc(image.size + 1);
	MUST(!image.data || pread(fd, image.data, image.size, 0) != (ssize_t)image.size);
	close(fd);
	return image;
}

void image_write(struct image image)
{
	int fd;

	if (!image.data) {
		unlink(token_path);
		return;
	}
	fd = open(token_path, O_WRONLY | O_CREAT, 0600);
	MUST(write(fd, image.data, image.size) != (ssize_t)image.size || ftruncate(fd, image.size));
	close(fd);
}

bool image_is_unchanged(struct image image)
{
	struct image now = image_read(token_path);
	bool same = now.data && now.size == image.size && !memcmp(now.data, image.data, now.size);

	free(now.data);
	return same;
}

bool file_holds(const char *text)
{
	struct image now = image_read(token_path);
	bool found = now.data && memmem(now.data, now.size, text, strlen(text));

	free(now.data);
	return found;
}

CK_RV reopen(void)
{
	p11->C_Finalize(NULL);
	MUST(p11->C_Initialize(NULL));
	return p11->C_OpenSession(0, CKF_SERIAL_SESSION | CKF_RW_SESSION, NULL, NULL, &session);
}

void reopen_as_user(void)
{
	MUST(reopen());
	MUST(p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
}

void make_token(void)
{
	p11->C_Finalize(NULL);
	MUST(p11->C_Initialize(NULL));
	MUST(p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"scratch"));
	MUST(reopen());
	MUST(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	MUST(p11->C_InitPIN(session, PIN(USER_PIN)));
	reopen_as_user();
}

CK_RV log_in_as(CK_USER_TYPE user, const char *pin)
{
	p11->C_Logout(session);
	return p11->C_Login(session, user, PIN(pin));
}

void open_fixture(const char *name)
{
	struct image fixture = image_read(name);
	char *path;

	MUST(!fixture.data);
	full_cost = true;
	setenv("KEYWAY_TOKEN_DIR", scratch_folder, 1);
	MUST(asprintf(&path, "%s/token", scratch_folder) < 0);
	token_path = path;
	image_write(fixture);
	free(fixture.data);
	MUST(reopen());
}

void cheapen_user_pin(void)
{
	MUST(log_in_as(CKU_SO, SO_PIN));
	full_cost = false;
	MUST(p11->C_InitPIN(session, PIN(USER_PIN)));
	MUST(reopen());
}

CK_RV add_data(const char *label, bool private, size_t size)
{
	const CK_OBJECT_CLASS kind = CKO_DATA;
	char *bytes = malloc(size + 1);
	CK_ATTRIBUTE template[] = {
		ATTRIBUTE(CKA_CLASS, kind),	 ATTRIBUTE(CKA_TOKEN, yes),
		ATTRIBUTE(CKA_PRIVATE, private), { CKA_LABEL, (void *)label, strlen(label) },
		{ CKA_VALUE, bytes, size },
	};
	CK_OBJECT_HANDLE object;
	CK_RV rv;

	for (size_t i = 0; bytes && i < size; i++)
		bytes[i] = label[i % strlen(label)];
	rv = p11->C_CreateObject(session, LIST(template), &object);
	free(bytes);
	return rv;
}

CK_RV generate_pair(void)
{
	static const CK_BYTE p256[] = { 6, 8, 0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7 };
	CK_ATTRIBUTE public[] = { ATTRIBUTE(CKA_TOKEN, yes), ATTRIBUTE(CKA_EC_PARAMS, p256) };
	CK_ATTRIBUTE private[] = { ATTRIBUTE(CKA_TOKEN, yes),
				   ATTRIBUTE(CKA_PRIVATE, no),
				   { CKA_LABEL, "site", 4 } };
	CK_MECHANISM mechanism = { CKM_EC_KEY_PAIR_GEN, NULL, 0 };
	CK_OBJECT_HANDLE handles[2];

	return p11->C_GenerateKeyPair(session, &mechanism, LIST(public), LIST(private), &handles[0],
				      &handles[1]);
}

CK_RV set_label(CK_OBJECT_HANDLE object, const char *label)
{
	CK_ATTRIBUTE template = { CKA_LABEL, (void *)label, strlen(label) };

	return p11->C_SetAttributeValue(session, object, &template, 1);
}

static long search(const char *label, CK_OBJECT_HANDLE *last)
{
	CK_ATTRIBUTE template = { CKA_LABEL, (void *)label, label ? strlen(label) : 0 };
	CK_ULONG got = 1;
	long total = 0;

	if (p11->C_FindObjectsInit(session, &template, !!label))
		return -1;
	while (got) {
		MUST(p11->C_FindObjects(session, last, 1, &got));
		total += got;
	}
	MUST(p11->C_FindObjectsFinal(session));
	return total;
}

long count_objects(const char *label)
{
	CK_OBJECT_HANDLE last;

	return search(label, &last);
}

CK_OBJECT_HANDLE find_object(const char *label)
{
	CK_OBJECT_HANDLE object = CK_INVALID_HANDLE;

	must(search(label, &object) != 1, label, __FILE__, __LINE__);
	return object;
}

struct image read_attribute(CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type)
{
	static unsigned char bytes[1 << 20];
	CK_ATTRIBUTE wanted = ATTRIBUTE(type, bytes);

	MUST(p11->C_GetAttributeValue(session, object, &wanted, 1));
	return (struct image){ bytes, wanted.ulValueLen };
}

static bool has(const char *label, CK_ATTRIBUTE_TYPE type, const void *expected, size_t size)
{
	struct image found = read_attribute(find_object(label), type);
	bool same = found.size == size && !memcmp(found.data, expected, size);

	if (!same)
		printf("# attribute %#lx of \"%s\" differs\n", type, label);
	return same;
}

bool has_fixture_objects(void)
{
	const CK_MECHANISM_TYPE allowed[] = { CKM_AES_CBC, CKM_AES_GCM };
	const CK_ULONG bits = 2048, none = CK_UNAVAILABLE_INFORMATION;

	return count_objects(NULL) == 9 && !count_objects("removed") &&
	       !count_objects("before renaming") && has("renamed", CKA_VALUE, "before", 6) &&
	       has("rsa public", CKA_MODULUS_BITS, &bits, sizeof(bits)) &&
	       has("certificate", CKA_ID, "\x01", 1) &&
	       has("aes", CKA_ALLOWED_MECHANISMS, allowed, sizeof(allowed)) &&
	       has("aes", CKA_KEY_GEN_MECHANISM, &none, sizeof(none)) &&
	       has("aes", CKA_VALUE, "0123456789abcdef", 16) &&
	       has("private data", CKA_VALUE, "private dataprivate", 19) &&
	       has("p256 private", CKA_NEVER_EXTRACTABLE, &yes, 1);
}

static CK_RV use_pair(CK_MECHANISM_TYPE type, const char *private, const char *public)
{
	CK_MECHANISM mechanism = { type, NULL, 0 };
	CK_BYTE message[] = "message", signature[256];
	CK_ULONG length = sizeof(signature);
	CK_RV rv = p11->C_SignInit(session, &mechanism, find_object(private));

	if (rv)
		return rv;
	MUST(p11->C_Sign(session, LIST(message), signature, &length));
	MUST(p11->C_VerifyInit(session, &mechanism, find_object(public)));
	return p11->C_Verify(session, LIST(message), signature, length);
}

CK_RV use_fixture_keys(void)
{
	return use_pair(CKM_SHA256_RSA_PKCS, "rsa private", "rsa public") ?:
		       use_pair(CKM_ECDSA_SHA256, "p256 private", "p256 public");
}

void use_cards(unsigned int mask)
{
	for (unsigned int card = 0;; card++) {
		const char *wanted = mask >> card & 1 ? "online" : "offline";
		char path[64], state[32] = "";
		int fd;

		snprintf(path, sizeof(path), "/sys/class/keyway/keyway%u/state", card);
		fd = open(path, O_RDWR);
		MUST(fd < 0 && !card);
		if (fd < 0)
			return;
		MUST(read(fd, state, sizeof(state) - 1) < 0);
		if (strncmp(state, wanted, strlen(wanted)))
			MUST(pwrite(fd, wanted, strlen(wanted), 0) < 0);
		close(fd);
	}
}

static int messages, real_stderr;

void listen_to_module(void)
{
	messages = memfd_create("messages", 0);
	real_stderr = dup(STDERR_FILENO);
	MUST(dup2(messages, STDERR_FILENO) < 0);
}

const char *said(void)
{
	static char text[4096];
	ssize_t length = pread(messages, text, sizeof(text) - 1, 0);

	text[length < 0 ? 0 : length] = '\0';
	dup2(real_stderr, STDERR_FILENO);
	close(real_stderr);
	close(messages);
	return text;
}
