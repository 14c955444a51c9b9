// SPDX-License-Identifier: BSD-2-Clause
/*
 * keyway-reseal-disk: moves a LUKS2 volume with a sealed key to a new master key.
 *
 * To LUKS the new blob is a new volume key. It goes into spare key slots, and then one write of the
 * header, which LUKS2 makes atomic, puts those in the place of the old ones.
 */
#include <errno.h>
#include <inttypes.h>
#include <libcryptsetup.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "libuser/lib/keyway.h"
#include "libuser/tools/shared/cli.h"

#define SLOTS 32 /* LUKS2's, and as many tokens */

struct passphrase {
	char *bytes;
	size_t length;
};

struct blob {
	char bytes[KEYWAY_SEALED_MAX];
	size_t length;
	struct keyway_sealed_info info;
};

static struct crypt_device *disk;
static const char *name;
static struct passphrase passphrases[2 * SLOTS];
static size_t passphrase_count;

static int must(int result, const char *action)
{
	if (result < 0)
		die(EXIT_FAILURE, "cannot %s %s: %s", action, name, strerror(-result));
	return result;
}

static bool is_in_use(int slot)
{
	crypt_keyslot_info status = crypt_keyslot_status(disk, slot);

	return status == CRYPT_SLOT_ACTIVE || status == CRYPT_SLOT_ACTIVE_LAST;
}

static bool opens(int slot, const struct passphrase *passphrase, struct blob *blob)
{
	blob->length = sizeof(blob->bytes);
	return crypt_volume_key_get(disk, slot, blob->bytes, &blob->length, passphrase->bytes,
				    passphrase->length) >= 0 &&
	       !keyway_sealed_inspect(blob->bytes, blob->length, &blob->info);
}

static const struct passphrase *try_passphrases(int slot, struct blob *blob)
{
	for (size_t i = 0; i < passphrase_count; i++)
		if (opens(slot, &passphrases[i], blob))
			return &passphrases[i];
	return NULL;
}

static struct passphrase ask_passphrase(int slot)
{
	char *line = NULL;
	size_t room = 0;

	if (isatty(STDIN_FILENO))
		line = strdup(getpass(word_printf("Passphrase of key slot %d: ", slot).text) ?: "");
	else if (getline(&line, &room, stdin) < 0)
		return (struct passphrase){ line, 0 };
	return (struct passphrase){ line, strcspn(allocated(line), "\n") };
}

static const struct passphrase *find_passphrase(int slot, struct blob *blob)
{
	const struct passphrase *known = try_passphrases(slot, blob);
	struct passphrase *asked = &passphrases[passphrase_count];

	if (known)
		return known;
	*asked = ask_passphrase(slot);
	if (asked->length && opens(slot, asked, blob))
		return &passphrases[passphrase_count++];
	return NULL;
}

static int add_like(int old, const struct passphrase *passphrase, const struct blob *blob,
		    uint32_t flags)
{
	struct crypt_pbkdf_type hashing;

	must(crypt_keyslot_get_pbkdf(disk, old, &hashing), "read a key slot of");
	hashing.flags |= CRYPT_PBKDF_NO_BENCHMARK;
	must(crypt_set_pbkdf_type(disk, &hashing), "copy a key slot of");
	return must(crypt_keyslot_add_by_key(disk, CRYPT_ANY_SLOT, blob->bytes, blob->length,
					     passphrase->bytes, passphrase->length,
					     flags | CRYPT_VOLUME_KEY_DIGEST_REUSE),
		    "add a key slot to");
}

static void copy_slot(int old, const struct passphrase *passphrase, const struct blob *blob)
{
	int slot = add_like(old, passphrase, blob, CRYPT_VOLUME_KEY_NO_SEGMENT);

	if (crypt_keyslot_get_priority(disk, old) != CRYPT_SLOT_PRIORITY_NORMAL)
		must(crypt_keyslot_set_priority(disk, slot, crypt_keyslot_get_priority(disk, old)),
		     "rank a key slot of");
	for (int token = 0; token < SLOTS; token++)
		if (!crypt_token_is_assigned(disk, token, old))
			must(crypt_token_assign_keyslot(disk, token, slot), "move a token of");
}

/* Those that hold the volume's own key but do not open it: the old ones, or those of a cut run. */
static void remove_spare_slots(const struct blob *own)
{
	struct keyway_field own_name = own->info.fields[KEYWAY_STRING_PUBLIC];
	struct blob blob;

	for (int slot = 0; slot < SLOTS; slot++)
		if (crypt_keyslot_status(disk, slot) == CRYPT_SLOT_UNBOUND &&
		    try_passphrases(slot, &blob) && blob.info.type == own->info.type &&
		    !memcmp(blob.info.fields[KEYWAY_STRING_PUBLIC].data, own_name.data,
			    own_name.length))
			must(crypt_keyslot_destroy(disk, slot), "remove an old key slot of");
}

/* Nothing is written until a card has shown that it can open the new blob. */
static void reseal_on_card(const struct blob *old, struct blob *blob)
{
	struct keyway *keyway;
	ssize_t result = keyway_open_dev(&keyway) ?:
				 keyway_reseal(keyway, old->bytes, old->length, blob->bytes,
					       sizeof(blob->bytes));

	if (result >= 0) {
		blob->length = result;
		result = keyway_sealed_inspect(blob->bytes, blob->length, &blob->info) ?:
				 keyway_sealed_check(keyway, blob->bytes, blob->length);
	}
	if (result < 0)
		die(EXIT_FAILURE, "cannot reseal the key of %s: %s", name, keyway_strerror(result));
	keyway_close(keyway);
}

static void move_volume(void)
{
	const struct passphrase *of_slot[SLOTS] = {};
	struct blob old, blob;
	int last = -1, shut = -1;

	for (int slot = 0; slot < SLOTS; slot++) {
		if (!is_in_use(slot))
			continue;
		of_slot[slot] = find_passphrase(slot, &blob);
		*(of_slot[slot] ? &last : &shut) = slot;
		if (of_slot[slot])
			old = blob;
	}
	if (last < 0)
		die(EXIT_FAILURE, "no passphrase opens %s", name);
	/* Its fields point into the bytes. */
	keyway_sealed_inspect(old.bytes, old.length, &old.info);
	reseal_on_card(&old, &blob);
	if (shut >= 0 && blob.info.master != old.info.master)
		die(EXIT_FAILURE,
		    "no passphrase opens key slot %d of %s, which would be lost; give it, or remove the slot with 'cryptsetup luksKillSlot'",
		    shut, name);
	remove_spare_slots(&old);
	if (blob.info.master == old.info.master) {
		printf("%s: already under master key %016" PRIx64 "\n", name, blob.info.master);
		return;
	}
	for (int slot = 0; slot <= last; slot++)
		if (of_slot[slot])
			copy_slot(slot, of_slot[slot], &blob);
	/* Only adding a slot can change the volume's key, and the others must be whole by then. */
	last = add_like(last, of_slot[last], &blob, CRYPT_VOLUME_KEY_SET);
	must(crypt_keyslot_destroy(disk, last), "remove a spare key slot of");
	remove_spare_slots(&old);
	printf("%s: resealed under master key %016" PRIx64 "\n", name, blob.info.master);
}

static void read_key_file(const char *path)
{
	struct passphrase *passphrase = &passphrases[passphrase_count++];

	if (passphrase_count > SLOTS)
		die(EXIT_USAGE, "a volume has at most %d key slots", SLOTS);
	if (crypt_keyfile_device_read(NULL, path, &passphrase->bytes, &passphrase->length, 0, 0, 0))
		die(EXIT_FAILURE, "cannot read the key file %s", path);
}

int main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "key-file", required_argument, NULL, 'k' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	uint32_t requirements;
	int option;

	prctl(PR_SET_DUMPABLE, 0);
	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 'h')
			return puts("keyway-reseal-disk [--key-file FILE]... DEVICE\n    move a LUKS2 volume's sealed key to the present master key") <
			       0;
		read_key_file(optarg);
	}
	if (optind == argc)
		die(EXIT_USAGE, "name the device, or the file of its header");
	name = argv[optind++];
	refuse_further_arguments(argc, argv);

	must(crypt_init(&disk, name), "open");
	if (crypt_load(disk, CRYPT_LUKS2, NULL) ||
	    strcmp(crypt_get_cipher(disk) ?: "", "paes") != 0)
		die(EXIT_FAILURE, "%s is no LUKS2 volume with a sealed key", name);
	if (must(crypt_persistent_flags_get(disk, CRYPT_FLAGS_REQUIREMENTS, &requirements),
		 "read") ||
	    requirements)
		die(EXIT_FAILURE,
		    "%s is part of the way through a conversion; read Keyway's manual before you resume it",
		    name);
	move_volume();
	crypt_free(disk);
	flush_output();
	return EXIT_SUCCESS;
}
