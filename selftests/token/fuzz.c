// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer's target for the token store. An input is a byte of enum repair, then a token's file.
 * "fuzz --seeds FOLDER" cuts the first inputs out of the fixture.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libuser/pkcs11/store/layout.h"
#include "libuser/pkcs11/store/mirror.h"
#include "libuser/pkcs11/object/handles.h"
#include "libuser/pkcs11/store/unlock.h"
#include "support.h"

/* Without these, no mutation would get past a checksum or a tag. */
enum repair {
	REPAIR_CHECKSUM = 1,
	REPAIR_CHAIN = 2,
	REPAIR_BOXES = 4,	/* the hidden parts are given in the clear */
	FIRST_RECORD_FIRST = 8, /* the rest is then news from another process */
	LOG_ONLY = 16,		/* it is given a good header of format 1 */
	CONVERT = 32,		/* its log is laid out in format 2 */
	TRY_PIN = 64,
};

#define MAX_OBJECTS 16
#define MAX_SEED    4096 /* of one record */

static const struct credentials fuzz_keys;
/* A header of format 1, an empty token of format 2, and one with objects and a gap. */
static struct image old, blank, used;
static struct image written;
static unsigned long refused, opened, private_objects, rewritten;

/* Nothing here needs to survive a power cut. */
int fdatasync(int fd)
{
	return 0;
}

static struct keyway_field log_of(struct image image)
{
	return (struct keyway_field){ image.data + HEADER_SIZE, image.size - HEADER_SIZE };
}

/* Encrypts or decrypts each hidden part where it lies. */
static void convert_boxes(struct image image, const uint8_t *key, bool encrypt)
{
	struct keyway_field log = log_of(image);
	const struct record *record;

	while ((record = log_next(&log))) {
		size_t length = le32toh(record->hidden_length);
		struct keyway_field aad = { record, record_size(record) - length };
		uint8_t *box = (uint8_t *)record + aad.length, *text = box + KEYWAY_NONCE_SIZE;

		if (length < BOX_OVERHEAD)
			continue;
		if (encrypt)
			MUST(box_close(key, aad,
				       (struct keyway_field){ text, length - BOX_OVERHEAD }, box));
		else
			MUST(box_open(key, aad, (struct keyway_field){ box, length }, text));
	}
}

static void mend_digest(struct image image)
{
	struct store_header *header = (void *)image.data;
	struct layout layout = {};

	header->start = htole64(HEADER_SIZE);
	header->end = htole64(image.size);
	memset(header->digest, 0, sizeof(header->digest));
	if (le32toh(header->version) == 1) {
		header->last_id = htole64(log_highest_id(log_of(image)));
		log_chain(log_of(image), header->digest);
		return;
	}
	layout_add(&layout, 0, log_of(image), NULL);
	memcpy(header->digest, layout.digest, sizeof(header->digest));
	layout_free(&layout);
}

static void write_repaired(struct image image, unsigned int repairs)
{
	struct store_header *header;
	struct buffer converted = {};

	if (repairs & CONVERT) {
		MUST(buffer_append(&converted, blank.data, blank.size));
		MUST(layout_pad(log_of(image), &converted));
		header = (void *)converted.data;
		header->last_id = htole64(log_highest_id(log_of(image)));
		image = (struct image){ converted.data, converted.length };
	}
	header = (void *)image.data;
	if (repairs & REPAIR_CHAIN)
		mend_digest(image);
	if (repairs & REPAIR_CHECKSUM)
		MUST(sha256((struct keyway_field){ header,
						   offsetof(struct store_header, checksum) },
			    (struct keyway_field){}, header->checksum));
	image_write(image);
	buffer_free(&converted);
	free(written.data);
	written = image_read(token_path);
}

/* With a key that convert_boxes() knows, whatever the keyring holds. */
static bool log_in(void)
{
	CK_RV rv;

	state_lock();
	rv = mirror_log_in(CKU_USER, &fuzz_keys);
	state_unlock();
	return !rv;
}

static void use(CK_OBJECT_HANDLE handle)
{
	CK_BYTE iv[KW_AES_BLOCK_BYTES] = {};
	CK_MECHANISM rsa = { CKM_RSA_X_509, NULL, 0 }, ecdsa = { CKM_ECDSA, NULL, 0 };
	CK_MECHANISM aes = { CKM_AES_CBC_PAD, iv, sizeof(iv) };
	CK_ATTRIBUTE not_stored = ATTRIBUTE(CKA_TOKEN, no);
	struct attributes list = handle_find(handle)->object->list;
	CK_OBJECT_HANDLE copy;

	private_objects += attribute_true(list, CKA_PRIVATE);
	for (size_t i = 0; i < list.count; i++)
		if (!schema_may_read(list, list.items[i].type))
			assert(read_attribute(handle, list.items[i].type).size ==
			       list.items[i].ulValueLen);
	if (!C_CopyObject(session, handle, &not_stored, 1, &copy))
		set_label(copy, "copy");
	C_SignInit(session, &rsa, handle);
	C_SignInit(session, &ecdsa, handle);
	C_VerifyInit(session, &rsa, handle);
	C_VerifyInit(session, &ecdsa, handle);
	C_EncryptInit(session, &aes, handle);
}

/* Whatever has been accepted must still be accepted after the module has written to it. */
static void use_token(bool by_pin)
{
	CK_OBJECT_HANDLE handles[MAX_OBJECTS];
	long objects = count_objects(NULL);
	CK_ULONG found;

	MUST(C_FindObjectsInit(session, NULL, 0));
	MUST(C_FindObjects(session, LIST(handles), &found));
	MUST(C_FindObjectsFinal(session));
	for (size_t i = 0; i < found; i++)
		use(handles[i]);
	if (found) {
		rewritten += !set_label(handles[0], "renamed");
		objects -= !C_DestroyObject(session, handles[found - 1]);
	}
	objects += !add_data("added", true, 10);
	if (by_pin)
		MUST(C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
	MUST(reopen());
	assert(by_pin ? !log_in_as(CKU_USER, OTHER_PIN) : log_in());
	assert(count_objects(NULL) == objects);
}

static bool open_input(struct image image, unsigned int repairs)
{
	if (repairs & REPAIR_BOXES)
		convert_boxes(image, fuzz_keys.token_key, true);
	if (repairs & FIRST_RECORD_FIRST) {
		struct keyway_field rest = log_of(image);

		log_next(&rest);
		write_repaired((struct image){ image.data, image.size - rest.length }, repairs);
		if (!reopen() && log_in()) {
			write_repaired(image, repairs);
			return count_objects(NULL) >= 0;
		}
	}
	write_repaired(image, repairs);
	return !reopen() && (repairs & TRY_PIN ? !log_in_as(CKU_USER, USER_PIN) : log_in());
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct image image;
	unsigned int repairs;
	size_t given;

	if (!size)
		return 0;
	given = data[0] & LOG_ONLY ? HEADER_SIZE : 0;
	image = (struct image){ malloc(given + size), given + size - 1 };
	memcpy(mempcpy(image.data, old.data, given), data + 1, size - 1);
	repairs = image.size < HEADER_SIZE ? 0 : data[0];
	if (repairs & FIRST_RECORD_FIRST)
		repairs &= ~TRY_PIN;
	if (open_input(image, repairs)) {
		opened++;
		use_token(repairs & TRY_PIN);
	} else {
		refused++;
		assert(image_is_unchanged(written));
	}
	C_Finalize(NULL);
	free(image.data);
	return 0;
}

static FILE *start_seed(const char *folder, unsigned int repairs, struct image fixture)
{
	static int number;
	char path[4096];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%d", folder, number++);
	file = fopen(path, "w");
	MUST(!file);
	fputc(REPAIR_CHECKSUM | REPAIR_CHAIN | repairs, file);
	if (!(repairs & LOG_ONLY))
		fwrite(fixture.data, HEADER_SIZE, 1, file);
	return file;
}

/* One for each of the fixture's records, three with all of them, and one for a real login. */
static void write_seeds(const char *folder)
{
	const unsigned int news = REPAIR_BOXES | FIRST_RECORD_FIRST | LOG_ONLY;
	FILE *files[] = { start_seed(folder, REPAIR_BOXES, old), start_seed(folder, news, old),
			  start_seed(folder, news | CONVERT, old), NULL };
	const struct store_header *header = (void *)old.data;
	struct keyway_field log = log_of(old), pin = { PIN(USER_PIN) };
	struct credentials credentials;
	const struct record *record;

	open_fixture(FORMAT_1);
	MUST(pin_stretch(&header->pins[CKU_USER], pin, &credentials));
	MUST(pin_open(&header->pins[CKU_USER], serial_of(header), &credentials));
	convert_boxes(old, credentials.root_key, false);
	while ((record = log_next(&log))) {
		if (record_size(record) > MAX_SEED)
			continue;
		files[3] = start_seed(folder, REPAIR_BOXES | LOG_ONLY, old);
		for (size_t i = 0; i < KW_ROWS(files); i++)
			fwrite(record, record_size(record), 1, files[i]);
		fclose(files[3]);
	}
	files[3] = start_seed(folder, TRY_PIN, used);
	fwrite(used.data + HEADER_SIZE, used.size - HEADER_SIZE, 1, files[3]);
	for (size_t i = 0; i < KW_ROWS(files); i++)
		fclose(files[i]);
}

static void finish(void)
{
	printf("tokens: %lu refused, %lu opened, %lu rewritten; %lu private objects\n", refused,
	       opened, rewritten, private_objects);
	scratch_remove();
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	scratch_start();
	make_token();
	old = image_read(FORMAT_1);
	blank = image_read(token_path);
	if (*argc == 3 && !strcmp((*argv)[1], "--seeds")) {
		MUST(add_data("gap", false, 10) || add_data("private", true, 10));
		MUST(C_DestroyObject(session, find_object("gap")));
		used = image_read(token_path);
		write_seeds((*argv)[2]);
		scratch_remove();
		exit(0);
	}
	atexit(finish);
	return 0;
}
