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

#include "libuser/pkcs11/mirror.h"
#include "libuser/pkcs11/pin.h"
#include "libuser/pkcs11/session.h"
#include "support.h"

/* Without these, no mutation would get past a checksum or a tag. */
enum repair {
	REPAIR_CHECKSUM = 1,
	REPAIR_CHAIN = 2,
	REPAIR_BOXES = 4,	/* the hidden parts are given in the clear */
	FIRST_RECORD_FIRST = 8, /* the rest is then news from another process */
	LOG_ONLY = 16,		/* it is given a good header */
};

#define MAX_OBJECTS 16
#define MAX_SEED    4096 /* of one record */

static const uint8_t fuzz_key[BOX_KEY_SIZE];
static struct image blank;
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

static void write_repaired(struct image image, unsigned int repairs)
{
	struct store_header *header = (void *)image.data;

	if (repairs & REPAIR_CHAIN) {
		header->start = htole64(HEADER_SIZE);
		header->end = htole64(image.size);
		header->last_id = htole64(log_highest_id(log_of(image)));
		memset(header->chain, 0, sizeof(header->chain));
		log_chain(log_of(image), header->chain);
	}
	if (repairs & REPAIR_CHECKSUM)
		MUST(header_finish(header));
	image_write(image);
}

/* Stretching a PIN for each input would take all the time. */
static bool log_in(void)
{
	CK_RV rv;

	state_lock();
	rv = mirror_log_in(CKU_USER, fuzz_key);
	if (rv)
		mirror_log_out();
	state_unlock();
	return !rv;
}

static void use(CK_OBJECT_HANDLE handle)
{
	CK_BYTE iv[AES_BLOCK] = {};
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
static void use_token(void)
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
	MUST(reopen());
	assert(log_in() && count_objects(NULL) == objects);
}

static bool open_input(struct image image, unsigned int repairs)
{
	if (image.size < HEADER_SIZE)
		repairs = 0;
	if (repairs & REPAIR_BOXES)
		convert_boxes(image, fuzz_key, true);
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
	return !reopen() && log_in();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct image image;
	size_t given;

	if (!size)
		return 0;
	given = data[0] & LOG_ONLY ? HEADER_SIZE : 0;
	image = (struct image){ malloc(given + size), given + size - 1 };
	memcpy(mempcpy(image.data, blank.data, given), data + 1, size - 1);
	if (open_input(image, data[0])) {
		opened++;
		use_token();
	} else {
		refused++;
		assert(image_is_unchanged(image));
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
	fputc(REPAIR_CHECKSUM | REPAIR_CHAIN | REPAIR_BOXES | repairs, file);
	if (!(repairs & LOG_ONLY))
		fwrite(fixture.data, HEADER_SIZE, 1, file);
	return file;
}

/* One for each of the fixture's records, and two with all of them. */
static void write_seeds(const char *folder)
{
	struct image fixture = image_read(FIXTURE_PATH);
	FILE *files[] = { start_seed(folder, 0, fixture),
			  start_seed(folder, FIRST_RECORD_FIRST | LOG_ONLY, fixture), NULL };
	struct keyway_field log = log_of(fixture), pin = { PIN(USER_PIN) };
	const struct record *record;
	uint8_t key[BOX_KEY_SIZE];

	MUST(pin_try((void *)fixture.data, CKU_USER, pin, key));
	convert_boxes(fixture, key, false);
	while ((record = log_next(&log))) {
		if (record_size(record) > MAX_SEED)
			continue;
		files[2] = start_seed(folder, LOG_ONLY, fixture);
		for (size_t i = 0; i < ARRAY_SIZE(files); i++)
			fwrite(record, record_size(record), 1, files[i]);
		fclose(files[2]);
	}
	fclose(files[0]);
	fclose(files[1]);
	free(fixture.data);
}

static void finish(void)
{
	printf("tokens: %lu refused, %lu opened, %lu rewritten; %lu private objects\n", refused,
	       opened, rewritten, private_objects);
	scratch_remove();
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	MUST(software_start());
	if (*argc == 3 && !strcmp((*argv)[1], "--seeds")) {
		write_seeds((*argv)[2]);
		exit(0);
	}
	scratch_start();
	make_token();
	blank = image_read(token_path);
	atexit(finish);
	return 0;
}
