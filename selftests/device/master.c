// SPDX-License-Identifier: GPL-2.0
/* The master keys: how a card gets them, and that no secret leaves it. */
#include "lib/harness.h"

#define SPARE_PORT " -device pcie-root-port,id=rp1,slot=1"

SEALING_TEST(the_registers_give_both_fingerprints)
{
	EXPECT_TRUE(card_read(card, KW_REG_CAPS) & KW_CAP_SEALED);
	EXPECT_EQ(master_fingerprint(master_key(MASTER_KEY_FILE)),
		  card_read64(card, KW_REG_MASTER));
	EXPECT_EQ(master_fingerprint(master_key(OTHER_MASTER_KEY_FILE)),
		  card_read64(card, KW_REG_OLD_MASTER));
	card_write(card, KW_REG_MASTER, 0);
	EXPECT_EQ(KW_FATAL_REGISTER, card_fatal_cause(card));
}

QEMU_TEST(a_card_without_a_master_key_neither_seals_nor_opens,
	  SECRETS "-global keyway.master-key=master " CARD_DEVICE ",master-key=")
{
	struct key key = ec_key(KW_KEY_P256),
		   sealed = sealed_key(MASTER_KEY_FILE, key, KW_USE_SIGN);

	EXPECT_FALSE(card_read(card, KW_REG_CAPS) & KW_CAP_SEALED);
	EXPECT_EQ(0U, card_read64(card, KW_REG_MASTER));
	EXPECT_EQ(0U, card_read64(card, KW_REG_OLD_MASTER));
	for (int opcode = KW_OP_SEAL; opcode <= KW_OP_RESEAL; opcode++)
		EXPECT_STATUS(BAD_COMMAND,
			      card_run(card, seal_request(opcode, &key, KW_USE_SIGN, 0)));
	EXPECT_STATUS(OTHER_MASTER, card_run(card, pubkey_request(KW_OP_CHECK, &sealed, NO_BYTES)));
}

QEMU_TEST(a_bad_secret_is_refused_with_its_cause,
	  SEALING_CARD SPARE_PORT " -object secret,id=short,data=abc")
{
	static const char *const bad[][2] = {
		{ "'master-key': 'none'", "master-key: No secret with id 'none'" },
		{ "'master-key': 'ram'", "master-key: Object with id 'ram' is not a secret" },
		{ "'master-key': 'short'", "must have 32 bytes, not 3" },
		{ "'master-key': 'master', 'previous-master-key': 'short'",
		  "previous-master-key: the secret 'short' must" },
		{ "'previous-master-key': 'other'", "previous-master-key needs a master-key" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		const char *reply = qmp_try(&card->qemu, "device_add",
					    "'driver': 'keyway', 'bus': 'rp1', %s", bad[i][0]);

		EXPECT_TRUE(qmp_failed(reply) && strstr(reply, bad[i][1]))
		TH_LOG("%s gave %s", bad[i][0], reply);
	}
	qmp(&card->qemu, "device_add", "'driver': 'keyway', 'bus': 'rp1', 'master-key': 'other'");
}

QEMU_TEST(the_property_gives_only_the_id_and_cannot_be_changed, SEALING_CARD)
{
	const char *property = "'path': '" CARD_PATH "', 'property': 'master-key'";

	EXPECT_TRUE(strstr(qmp(&card->qemu, "qom-get", "%s", property), ": \"master\"}"));
	EXPECT_TRUE(qmp_failed(qmp_try(&card->qemu, "qom-set", "%s, 'value': 'other'", property)));
}

/* All of RAM is in it, and the state of every device. */
static struct bytes migration_stream(struct card *card)
{
	int file = memfd_create("migration", 0);
	struct bytes stream;

	qmp(&card->qemu, "migrate", "'uri': 'file:/proc/%d/fd/%d'", getpid(), file);
	WAIT_UNTIL(strstr(qmp(&card->qemu, "query-migrate", " "), "\"completed\""));
	stream.length = lseek(file, 0, SEEK_END);
	stream.data = mmap(NULL, stream.length, PROT_READ, MAP_SHARED, file, 0);
	MUST(stream.data != MAP_FAILED);
	return stream;
}

/* Looks for its middle, in either byte order. */
static bool holds(struct bytes stream, struct bytes value)
{
	uint8_t *middle = value.data + value.length / 2 - 8, reversed[16];

	for (size_t i = 0; i < sizeof(reversed); i++)
		reversed[i] = middle[sizeof(reversed) - 1 - i];
	return memmem(stream.data, stream.length, middle, sizeof(reversed)) ||
	       memmem(stream.data, stream.length, reversed, sizeof(reversed));
}

/* Generates a key and caches it by signing. Nothing that the card wrote is written over. */
static struct key generate_and_use(struct card *card, enum kw_key_type type)
{
	struct key key = { .type = type };
	bool rsa = type == KW_KEY_RSA;
	struct kw_command command = card_prepare(card, seal_request(KW_OP_GENERATE_SEALED, &key,
								    KW_USE_SIGN, rsa ? 1024 : 0));
	struct kw_rsa_params params = { .padding = rsa ? KW_PADDING_PKCS1 : 0 };
	struct result result;

	WAIT_UNTIL((result = card_execute(card, command)).status != KW_STATUS_UNFINISHED);
	key = blob_key(bytes_slice(card_gather(card, command.dst), 0, result.length));
	command = card_prepare(card, rsa_request(KW_OP_SIGN, &key, params, bytes_random(32)));
	command.key_tag = type;
	MUST(card_execute(card, command).status == KW_STATUS_OK);
	return blob_open(master_key(MASTER_KEY_FILE), key.field[0]);
}

QEMU_TEST(a_migration_stream_holds_no_master_key_and_no_private_value, SEALING_CARD)
{
	struct key rsa = generate_and_use(card, KW_KEY_RSA),
		   ec = generate_and_use(card, KW_KEY_P256);
	struct key plain = ec_key(KW_KEY_P256);
	struct bytes stream;

	ASSERT_STATUS(OK, card_run(card, pubkey_request(KW_OP_PUBLIC, &plain, NO_BYTES)));
	stream = migration_stream(card);
	EXPECT_TRUE(holds(stream, plain.field[KW_EC_PRIVATE]));
	EXPECT_FALSE(holds(stream, ec.field[KW_EC_PRIVATE]));
	for (int i = KW_RSA_D; i <= KW_RSA_QINV; i++)
		EXPECT_FALSE(holds(stream, rsa.field[i]));
	EXPECT_FALSE(holds(stream, master_key(MASTER_KEY_FILE)));
	EXPECT_FALSE(holds(stream, master_key(OTHER_MASTER_KEY_FILE)));
}

TEST_HARNESS_MAIN
