/* SPDX-License-Identifier: GPL-2.0 */
/* Ways to use the real module on a scratch token. What is not under test aborts if it fails. */
#ifndef KEYWAY_SELFTESTS_TOKEN_SUPPORT_H
#define KEYWAY_SELFTESTS_TOKEN_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include <p11-kit/pkcs11.h>

#include "fixture.h"

#define PIN(text)   (CK_UTF8CHAR *)(text), strlen(text)
#define LIST(array) (array), sizeof(array) / sizeof((array)[0])
#define ATTRIBUTE(type, thing)                        \
	{                                             \
		type, (void *)&(thing), sizeof(thing) \
	}
#define MUST(call) must(call, #call, __FILE__, __LINE__)

#define HEADER_SIZE 512
#define VERSION_AT  8
#define LARGE	    (256 << 10)
#define OTHER_PIN   "another PIN"

extern CK_FUNCTION_LIST_PTR p11;
extern CK_SESSION_HANDLE session;
extern const char *token_path;
extern const CK_BBOOL yes, no;

void must(CK_RV rv, const char *call, const char *file, int line);

/* A new KEYWAY_TOKEN_DIR, which does not exist yet, inside @scratch_folder. */
extern char scratch_folder[];
void scratch_start(void);
void scratch_remove(void);

struct image {
	unsigned char *data; /* NULL if there is no file */
	size_t size;
};

struct image image_read(const char *path);
/* In place, as cp would. */
void image_write(struct image image);
bool image_is_unchanged(struct image image);
bool file_holds(const char *text);

/* These start the module afresh, as another process would, and leave @session open. */
CK_RV reopen(void);
void reopen_as_user(void);
void make_token(void);
void open_fixture(const char *fixture);
/* For many logins to a fixture. The officer cannot log in afterwards. */
void cheapen_user_pin(void);
/* Ends any login first. */
CK_RV log_in_as(CK_USER_TYPE user, const char *pin);

/* A token object whose value is @size bytes of its label, repeated. */
CK_RV add_data(const char *label, bool private, size_t size);
/* A P-256 pair on the token. Its private key, "site", is not hidden. */
CK_RV generate_pair(void);
CK_RV set_label(CK_OBJECT_HANDLE object, const char *label);
/* How many objects have the label, or any if it is NULL. -1 if the search fails. */
long count_objects(const char *label);
CK_OBJECT_HANDLE find_object(const char *label);
/* Valid until the next call. */
struct image read_attribute(CK_OBJECT_HANDLE object, CK_ATTRIBUTE_TYPE type);

/* Signs with each of the fixture's sealed keys, and verifies with its public key. */
CK_RV use_fixture_keys(void);

/* Checks every object that the fixtures share, as far as that needs no card. Needs the user. */
bool has_fixture_objects(void);

/* In a guest: puts the cards whose bits are set in service, and takes the others out. */
void use_cards(unsigned int mask);

/* A scratch token's PINs are stretched only a little, to save time. This is what was asked for. */
extern unsigned long scrypt_cost;
extern void (*while_a_pin_is_tried)(void);

/* Catches the module's messages, until said() gives them. */
void listen_to_module(void);
const char *said(void);

#endif /* KEYWAY_SELFTESTS_TOKEN_SUPPORT_H */
