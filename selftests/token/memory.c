// SPDX-License-Identifier: GPL-2.0
/* What a core dump, swap or exec could carry out of a process. With a card, the keys are used too. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "harness.h"
#include "outsider.h"

#define DESCRIPTORS 64

/* The test's own copies. They are in its one shared mapping, which the search passes over. */
struct own_copies {
	char pin[KEY_SIZE + 1];
	unsigned char stored[KEY_SIZE], brief[KEY_SIZE], scalar[KEY_SIZE], agreed[KEY_SIZE];
};

static struct own_copies *own;

static const CK_BYTE p256[] = { 6, 8, 0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7 };

static bool has_card(void)
{
	return !access("/dev/keyway", F_OK);
}

static void use_aes_key(const unsigned char *value, CK_BBOOL stored)
{
	const CK_OBJECT_CLASS kind = CKO_SECRET_KEY;
	const CK_KEY_TYPE type = CKK_AES;
	CK_ATTRIBUTE template[] = { ATTRIBUTE(CKA_CLASS, kind),
				    ATTRIBUTE(CKA_KEY_TYPE, type),
				    ATTRIBUTE(CKA_TOKEN, stored),
				    { CKA_VALUE, (void *)value, KEY_SIZE } };
	CK_BYTE iv[16] = {}, text[48] = {};
	CK_MECHANISM cbc = { CKM_AES_CBC_PAD, iv, sizeof(iv) };
	CK_ULONG length = sizeof(text);
	CK_OBJECT_HANDLE key;

	MUST(p11->C_CreateObject(session, LIST(template), &key));
	if (!has_card())
		return;
	MUST(p11->C_EncryptInit(session, &cbc, key));
	MUST(p11->C_Encrypt(session, text, 20, text, &length));
}

static void derive_from(CK_OBJECT_HANDLE key)
{
	CK_ATTRIBUTE curve = ATTRIBUTE(CKA_EC_PARAMS, p256);
	CK_ATTRIBUTE value = ATTRIBUTE(CKA_VALUE, own->agreed);
	CK_ECDH1_DERIVE_PARAMS parameters = { .kdf = CKD_NULL };
	CK_MECHANISM mechanism = { CKM_EC_KEY_PAIR_GEN, NULL, 0 };
	CK_OBJECT_HANDLE public, private, secret;
	struct image point;

	MUST(p11->C_GenerateKeyPair(session, &mechanism, &curve, 1, NULL, 0, &public, &private));
	point = read_attribute(public, CKA_EC_POINT);
	parameters.pPublicData = point.data;
	parameters.ulPublicDataLen = point.size;
	mechanism = (CK_MECHANISM){ CKM_ECDH1_DERIVE, &parameters, sizeof(parameters) };
	MUST(p11->C_DeriveKey(session, &mechanism, key, NULL, 0, &secret));
	MUST(p11->C_GetAttributeValue(session, secret, &value, 1));
}

static void use_ec_key(void)
{
	const CK_OBJECT_CLASS kind = CKO_PRIVATE_KEY;
	const CK_KEY_TYPE type = CKK_EC;
	CK_ATTRIBUTE template[] = { ATTRIBUTE(CKA_CLASS, kind), ATTRIBUTE(CKA_KEY_TYPE, type),
				    ATTRIBUTE(CKA_EC_PARAMS, p256),
				    ATTRIBUTE(CKA_VALUE, own->scalar) };
	CK_OBJECT_HANDLE key;

	MUST(p11->C_CreateObject(session, LIST(template), &key));
	if (has_card())
		derive_from(key);
}

static void use_the_token(void)
{
	make_token();
	use_aes_key(own->stored, CK_TRUE);
	MUST(p11->C_SetPIN(session, PIN(USER_PIN), (CK_UTF8CHAR *)own->pin, KEY_SIZE));
	MUST(p11->C_Logout(session));
	MUST(p11->C_Login(session, CKU_USER, (CK_UTF8CHAR *)own->pin, KEY_SIZE));
	use_aes_key(own->brief, CK_FALSE);
	use_ec_key();
}

static void make_secrets(void)
{
	own = mmap(NULL, sizeof(*own), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	MUST(getrandom(own, sizeof(*own), 0) != sizeof(*own));
	for (size_t i = 0; i <= KEY_SIZE; i++)
		own->pin[i] = i < KEY_SIZE ? 'a' + (own->pin[i] & 15) : '\0';
	own->scalar[0] &= 0x7f;
}

struct copies {
	int guarded, exposed;
};

static struct copies find_copies(pid_t pid, const void *secret)
{
	unsigned long start = 0, end = 0, from, to;
	struct copies copies = {};
	char line[512];
	FILE *maps;
	int memory;

	snprintf(line, sizeof(line), "/proc/%d/smaps", pid);
	maps = fopen(line, "r");
	snprintf(line, sizeof(line), "/proc/%d/mem", pid);
	memory = open(line, O_RDONLY);
	MUST(!maps || memory < 0);
	while (fgets(line, sizeof(line), maps)) {
		char *bytes, *dash;

		from = strtoul(line, &dash, 16);
		if (*dash == '-') {
			to = strtoul(dash + 1, NULL, 16);
			start = from;
			end = to;
		}
		if (strncmp(line, "VmFlags:", 8) || !strstr(line, " wr") || strstr(line, " sh"))
			continue;
		bytes = malloc(end - start);
		MUST(pread(memory, bytes, end - start, start) != (ssize_t)(end - start));
		if (memmem(bytes, end - start, secret, KEY_SIZE)) {
			if (strstr(line, " dd") && strstr(line, " lo"))
				copies.guarded++;
			else
				copies.exposed += printf("# a copy at %lx: %s", start, line) > 0;
		}
		free(bytes);
	}
	close(memory);
	fclose(maps);
	return copies;
}

#define EXPECT_GUARDED(secret, kept)                                \
	do {                                                        \
		struct copies copies_ = find_copies(child, secret); \
		EXPECT_EQ(0, copies_.exposed);                      \
		EXPECT_EQ(kept, copies_.guarded > 0);               \
	} while (0)

TOKEN_TEST(secrets_are_only_in_locked_memory_that_is_not_dumped)
{
	struct pin_secrets secrets;
	pid_t child;

	make_secrets();
	child = fork();
	if (!child) {
		use_the_token();
		raise(SIGSTOP);
		_exit(0);
	}
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	EXPECT_GUARDED(own->pin, false);
	EXPECT_GUARDED(own->stored, !has_card());
	EXPECT_GUARDED(own->brief, true);
	EXPECT_GUARDED(own->scalar, true);
	if (has_card()) {
		EXPECT_GUARDED(own->agreed, true);
	} else {
		EXPECT_TRUE(open_with_pin(image_read(token_path), CKU_USER, own->pin, &secrets));
		EXPECT_GUARDED(secrets.pin_key, true);
		EXPECT_GUARDED(secrets.root_key, true);
		EXPECT_GUARDED(secrets.token_key, true);
		EXPECT_GUARDED(secrets.private, false);
	}
	kill(child, SIGCONT);
	EXPECT_EQ(0, child_status(child));
}

/* C_GetTokenInfo is the last call, and does not go on to use a session. */
static void hold_a_private_key_while_the_token_is_replaced(void)
{
	const CK_OBJECT_CLASS kind = CKO_SECRET_KEY;
	const CK_KEY_TYPE type = CKK_AES;
	CK_ATTRIBUTE template[] = { ATTRIBUTE(CKA_CLASS, kind), ATTRIBUTE(CKA_KEY_TYPE, type),
				    ATTRIBUTE(CKA_PRIVATE, yes), ATTRIBUTE(CKA_VALUE, own->brief) };
	struct image other_token;
	CK_OBJECT_HANDLE key;
	CK_TOKEN_INFO info;

	make_token();
	other_token = image_read(token_path);
	make_token();
	MUST(p11->C_CreateObject(session, LIST(template), &key));
	raise(SIGSTOP);
	image_write(other_token);
	MUST(p11->C_GetTokenInfo(0, &info));
	raise(SIGSTOP);
}

TOKEN_TEST(the_call_that_finds_the_token_replaced_wipes_private_session_keys)
{
	pid_t child;

	make_secrets();
	child = fork();
	if (!child) {
		hold_a_private_key_while_the_token_is_replaced();
		_exit(0);
	}
	for (int replaced = 0; replaced <= 1; replaced++) {
		ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
		EXPECT_GUARDED(own->brief, !replaced);
		kill(child, SIGCONT);
	}
	EXPECT_EQ(0, child_status(child));
}

TOKEN_TEST(no_descriptor_survives_exec)
{
	bool was_open[DESCRIPTORS];
	int opened = 0;

	for (int fd = 0; fd < DESCRIPTORS; fd++)
		was_open[fd] = fcntl(fd, F_GETFD) >= 0;
	make_secrets();
	use_the_token();
	for (int fd = 0; fd < DESCRIPTORS; fd++) {
		if (was_open[fd] || fcntl(fd, F_GETFD) < 0)
			continue;
		EXPECT_EQ(FD_CLOEXEC, fcntl(fd, F_GETFD));
		opened++;
	}
	EXPECT_GE(opened, 1 + has_card());
}

TEST_HARNESS_MAIN
