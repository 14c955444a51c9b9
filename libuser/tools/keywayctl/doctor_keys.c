// SPDX-License-Identifier: BSD-2-Clause
/* Can a card open each sealed key? */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "doctor.h"
#include "key_sealed.h"
#include "key_words.h"
#include "libuser/pkcs11/store/survey.h"

#define RESEAL_FILE  "keywayctl key reseal FILE"
#define RESEAL_TOKEN "KEYWAY_TOKEN_RESEAL=1 pkcs11-tool --module .../keyway-pkcs11.so --login -O"

/* With a NULL @fingerprint, any master key will do. */
static bool some_card_has(enum master_key which, const char *fingerprint)
{
	struct cards cards = cards_find();
	bool found = false;

	for_each_card(card, &cards) {
		const char *key = card->master_keys[which].text;

		found |= fingerprint ? !strcmp(key, fingerprint) : strcmp(key, NO_MASTER_KEY) != 0;
	}
	cards_free(&cards);
	return found;
}

/* A key that only awaits its resealing is a step of the rotation, and so no problem. */
static void check_blob(const char *name, const void *blob, size_t length, const char *reseal)
{
	struct keyway_sealed_info info;
	int error = sealed_prove(blob, length, &info);
	struct word master = master_word(&info);

	if (error == -ESTALE) {
		find(FINDING_NOTE, "%s is intact, but cannot be used until it is resealed", name);
		advise("run '%s'", reseal);
	} else if (error) {
		find(FINDING_PROBLEM, "%s cannot be used: %s", name, keyway_strerror(error));
		if (error == -ENOKEY || error == -ENOMEDIUM)
			advise("on the host, give a card the master key %s", master.text);
		else if (error == -EILSEQ)
			advise("restore it from a backup");
		else if (error == -EKEYREVOKED || error == -EKEYEXPIRED)
			advise("replace it with a new key");
	} else if (some_card_has(MASTER_PREVIOUS, master.text)) {
		find(FINDING_NOTE, "%s works only while a card has the old master key", name);
		advise("run '%s'", reseal);
	} else {
		find(FINDING_OK, "a card has opened %s", name);
	}
}

void check_key_file(const char *path)
{
	struct sealed_file file;

	if (sealed_load(path, NULL, &file))
		check_blob(file.input.name, file.found.key.bytes, file.found.key.length,
			   RESEAL_FILE);
	else if (file.found.kind == CONTENT_PRIVATE && !file.found.count[CONTENT_SEALED] &&
		 !file.found.fault)
		find(FINDING_NOTE, "%s %s", file.input.name, file.refusal);
	else
		find(FINDING_PROBLEM, "%s %s", file.input.name, file.refusal);
	sealed_free(&file);
}

static void check_token_key(const char *name, struct keyway_field blob, void *unused)
{
	char full_name[256];

	(void)unused;
	snprintf(full_name, sizeof(full_name), "the token's %s", name);
	check_blob(full_name, blob.data, blob.length, RESEAL_TOKEN);
}

void check_token(void)
{
	struct token_survey survey = {};
	int error = token_survey(&survey, check_token_key, NULL);

	if (error == -ENOENT)
		return;
	if (error == -EACCES) {
		find(FINDING_NOTE, "this user cannot read the PKCS#11 token in %s", survey.folder);
	} else if (error) {
		find(FINDING_PROBLEM, "the PKCS#11 token in %s cannot be read: %s", survey.folder,
		     survey.problem);
	} else if (survey.bound || (!survey.unseen && !some_card_has(MASTER_PRESENT, NULL))) {
		find(FINDING_OK, "the PKCS#11 token in %s can be read", survey.folder);
	} else {
		find(FINDING_NOTE,
		     "the token in %s rests on its PINs alone, which hide %zu object%s from this check",
		     survey.folder, survey.unseen, survey.unseen == 1 ? "" : "s");
		if (some_card_has(MASTER_PRESENT, NULL))
			advise("log in once with write access, which ties it to the master key; while that key is being changed, set KEYWAY_TOKEN_RESEAL=1");
	}
}
