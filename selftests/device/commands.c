// SPDX-License-Identifier: GPL-2.0
/* What all commands share: their checks, and the key cache. */
#include "lib/harness.h"
#include "lib/samples.h"

SEALING_TEST(every_opcode_succeeds_in_its_own_class_only)
{
	const struct samples *samples = samples_get();

	for (unsigned int i = 0; i < samples->count; i++) {
		struct kw_command command = card_prepare(card, samples->request[i]);
		struct queue *other = &card->queue[!class_of(command.opcode)];

		EXPECT_STATUS(OK, card_execute(card, command))
		TH_LOG("sample %u", i);
		EXPECT_EQ(command.opcode == KW_OP_FORGET ? KW_STATUS_OK : KW_STATUS_BAD_COMMAND,
			  queue_execute(card, other, command).status);
	}
}

SEALING_TEST(unknown_opcodes_are_refused)
{
	struct kw_command command = card_prepare(card, cipher_request(KW_OP_AES_ECB, 16, 16));

	for (int opcode = 0; opcode <= UINT8_MAX; opcode++) {
		if (opcode == KW_OP_FORGET ||
		    (opcode >= KW_OP_AES_ECB && opcode <= KW_OP_AES_GCM) ||
		    (opcode >= KW_OP_RSA_ENCRYPT && opcode <= KW_OP_DECAPSULATE) ||
		    (opcode >= KW_OP_SEAL && opcode <= KW_OP_RESEAL))
			continue;
		command.opcode = opcode;
		for (int class_id = 0; class_id < KW_CLASSES; class_id++)
			EXPECT_STATUS(BAD_COMMAND,
				      queue_execute(card, &card->queue[class_id], command));
	}
}

#define LAST_BYTE(field) \
	(offsetof(struct kw_command, field) + sizeof(((struct kw_command *)0)->field) - 1)

SEALING_TEST(reserved_fields_and_unknown_flags_are_refused)
{
	static const size_t offsets[] = {
		LAST_BYTE(flags),  LAST_BYTE(src.reserved), LAST_BYTE(dst.reserved),
		LAST_BYTE(params), LAST_BYTE(reserved[0]),  LAST_BYTE(reserved),
	};
	const struct samples *samples = samples_get();

	for (unsigned int i = 0; i < samples->count; i++) {
		for (size_t j = 0; j < ARRAY_SIZE(offsets); j++) {
			struct kw_command command = card_prepare(card, samples->request[i]);

			if (command.opcode == KW_OP_FORGET && offsets[j] == LAST_BYTE(params))
				continue;
			((uint8_t *)&command)[offsets[j]] |= 0x80;
			EXPECT_STATUS(BAD_COMMAND, card_execute(card, command))
			TH_LOG("sample %u, byte %zu", i, offsets[j]);
		}
	}
}

CARD_TEST(public_key_commands_refuse_what_only_bulk_commands_take)
{
	struct key key = ec_key(KW_KEY_P256);
	struct kw_command good = card_prepare(card,
					      pubkey_request(KW_OP_SIGN, &key, bytes_zero(32)));
	struct kw_command bad[] = { good, good, good };

	bad[0].flags = KW_FLAG_DECRYPT;
	card_add_backup(card, &bad[1]);
	bad[2].params.rsa.padding = KW_PADDING_PKCS1;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_STATUS(BAD_COMMAND, card_execute(card, bad[i]));
}

CARD_TEST(a_keys_header_must_describe_its_bytes)
{
	struct key key = ec_key(KW_KEY_P256);
	struct request request = pubkey_request(KW_OP_PUBLIC, &key, bytes_zero(0));
	struct bytes good = request.key;
	struct bytes bad[] = {
		bytes_slice(good, 0, 0),
		bytes_slice(good, 0, sizeof(struct kw_key_header) - 1),
		bytes_slice(good, 0, good.length - 1),
		bytes_join(good, bytes_zero(1)),
		bytes_with_bit_flipped(good, offsetof(struct kw_key_header, reserved)),
		bytes_with_bit_flipped(good, offsetof(struct kw_key_header, length) + 1),
		bytes_join(good, bytes_zero(UINT16_MAX - good.length)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		request.key = bad[i];
		EXPECT_STATUS(BAD_KEY, card_run(card, request))
		TH_LOG("key %zu", i);
	}
}

CARD_TEST(public_key_buffers_are_taken_up_to_the_cards_limit)
{
	uint32_t limit = card_read(card, KW_REG_MAX_BUFFER(KW_CLASS_PUBKEY));
	struct key key = ec_key(KW_KEY_P256), public_key = ec_public_key(&key);
	struct request request = pubkey_request(KW_OP_SIGN, &key, bytes_random(limit));
	struct bytes signed_part = bytes_slice(request.src, 0, curve_size(key.type));
	struct result result;

	ASSERT_EQ(65536U, limit);
	request.dst_length = limit;
	result = card_run(card, request);
	ASSERT_STATUS(OK, result);
	EXPECT_STATUS(OK, card_run(card, pubkey_request(KW_OP_VERIFY, &public_key,
							bytes_join(result.out, signed_part))));
	request.dst_length++;
	EXPECT_STATUS(BAD_LENGTH, card_run(card, request));
	EXPECT_STATUS(BAD_LENGTH,
		      card_run(card, pubkey_request(KW_OP_SIGN, &key, bytes_zero(limit + 1))));
}

CARD_TEST(public_keys_are_taken_up_to_the_cards_limit)
{
	uint32_t limit = card_read(card, KW_REG_MAX_KEY(KW_CLASS_PUBKEY));
	struct key key = ec_key(KW_KEY_P256), padded = key;
	struct bytes *scalar = &padded.field[KW_EC_PRIVATE];

	ASSERT_EQ(8192U, limit);
	*scalar = bytes_join(bytes_zero(limit - key_encode(&key).length), *scalar);
	ASSERT_BYTES(oracle_public(&key),
		     card_run(card, pubkey_request(KW_OP_PUBLIC, &padded, NO_BYTES)).out);
	*scalar = bytes_join(bytes_zero(1), *scalar);
	EXPECT_STATUS(BAD_KEY, card_run(card, pubkey_request(KW_OP_PUBLIC, &padded, NO_BYTES)));
}

CORE_TEST(a_card_that_claims_1_1_has_the_limits_of_1_1, "claim-1-1=on")
{
	struct key key = ec_key(KW_KEY_P256), padded = key;
	struct bytes *scalar = &padded.field[KW_EC_PRIVATE];
	struct request request = pubkey_request(KW_OP_SIGN, &key, bytes_zero(KW_MAX_PUBKEY_BYTES));

	EXPECT_EQ(0x10001U, card_read(card, KW_REG_VERSION));
	for (int cls = 0; cls < KW_CLASSES; cls++) {
		EXPECT_EQ(0U, card_read(card, KW_REG_MAX_KEY(cls)));
		EXPECT_EQ(0U, card_read(card, KW_REG_MAX_BUFFER(cls)));
	}

	request.dst_length = KW_MAX_PUBKEY_BYTES;
	EXPECT_STATUS(OK, card_run(card, request));
	request.dst_length++;
	EXPECT_STATUS(BAD_LENGTH, card_run(card, request));
	request.dst_length--;
	request.src = bytes_zero(KW_MAX_PUBKEY_BYTES + 1);
	EXPECT_STATUS(BAD_LENGTH, card_run(card, request));

	*scalar = bytes_join(bytes_zero(KW_MAX_PUBKEY_BYTES - key_encode(&key).length), *scalar);
	EXPECT_STATUS(OK, card_run(card, pubkey_request(KW_OP_PUBLIC, &padded, NO_BYTES)));
	*scalar = bytes_join(bytes_zero(1), *scalar);
	EXPECT_STATUS(BAD_KEY, card_run(card, pubkey_request(KW_OP_PUBLIC, &padded, NO_BYTES)));
}

SEALING_TEST(no_type_of_key_encapsulates)
{
	struct key rsa = rsa_key(1024);
	struct key keys[] = { rsa, ec_key(KW_KEY_P256), ec_key(KW_KEY_X25519), dh_key(1536),
			      sealed_key(MASTER_KEY_FILE, rsa, RSA_USES) };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct request request = pubkey_request(KW_OP_ENCAPSULATE, &keys[i], NO_BYTES);

		EXPECT_STATUS(BAD_KEY, card_run(card, request));
		request.src = bytes_zero(32);
		EXPECT_STATUS(BAD_LENGTH, card_run(card, request));
		request.opcode = KW_OP_DECAPSULATE;
		EXPECT_STATUS(BAD_KEY, card_run(card, request));
		EXPECT_STATUS(BAD_COMMAND, queue_execute(card, &card->queue[KW_CLASS_BULK],
							 card_prepare(card, request)));
	}
}

CARD_TEST(a_key_that_signs_digests_refuses_the_parameters_of_a_message)
{
	static const struct kw_message_params params[] = { { .context_length = 1 },
							   { .prehashed = 1 } };
	struct key key = ec_key(KW_KEY_P256);
	struct request request = pubkey_request(KW_OP_SIGN, &key, bytes_zero(32));

	for (size_t i = 0; i < ARRAY_SIZE(params); i++) {
		request.params.message = params[i];
		EXPECT_STATUS(BAD_COMMAND, card_run(card, request));
	}
}

static struct request tagged(enum kw_class class_id, uint64_t tag)
{
	struct key key = ec_key(KW_KEY_X25519);
	struct request request = class_id == KW_CLASS_BULK ?
					 cipher_request(KW_OP_AES_CBC, 16, 32) :
					 pubkey_request(KW_OP_PUBLIC, &key, bytes_zero(0));

	request.key_tag = tag;
	return request;
}

/* Only a cached key works when the command's copy is out of reach. */
static bool is_cached(struct card *card, struct request request)
{
	struct kw_command command = card_prepare(card, request);
	int status;

	command.key_addr = NOWHERE;
	status = card_execute(card, command).status;
	MUST(status == KW_STATUS_OK || status == KW_STATUS_BAD_ADDRESS);
	return status == KW_STATUS_OK;
}

static struct result forget(struct card *card, enum kw_class class_id, uint64_t tag)
{
	return queue_execute(card, &card->queue[class_id],
			     (struct kw_command){ .opcode = KW_OP_FORGET, .key_tag = tag });
}

CARD_TEST(a_tagged_key_is_read_once_and_tag_0_every_time)
{
	for (int class_id = 0; class_id < KW_CLASSES; class_id++) {
		struct request cached = tagged(class_id, 1), ephemeral = tagged(class_id, 0);
		struct result first = card_run(card, cached);

		ASSERT_STATUS(OK, first);
		EXPECT_TRUE(is_cached(card, cached));
		cached.key = ephemeral.key;
		ASSERT_BYTES(first.out, card_run(card, cached).out);
		EXPECT_STATUS(OK, card_run(card, ephemeral));
		EXPECT_FALSE(is_cached(card, ephemeral));
	}
}

CARD_TEST_WITH(forget_wipes_one_key_or_a_whole_class, "engines=3")
{
	for (int class_id = 0; class_id < KW_CLASSES; class_id++) {
		struct request one = tagged(class_id, 1), two = tagged(class_id, 1 + (1ULL << 32));
		struct request other_class = tagged(!class_id, 1);

		for (int i = 0; i < 20; i++) {
			ASSERT_STATUS(OK, card_run(card, one));
			ASSERT_STATUS(OK, card_run(card, two));
			ASSERT_STATUS(OK, card_run(card, other_class));
		}
		ASSERT_STATUS(OK, forget(card, class_id, one.key_tag));
		for (int i = 0; i < 20; i++)
			ASSERT_FALSE(is_cached(card, one));
		EXPECT_TRUE(is_cached(card, two));
		ASSERT_STATUS(OK, forget(card, class_id, 0));
		EXPECT_FALSE(is_cached(card, two));
		EXPECT_TRUE(is_cached(card, other_class));
		EXPECT_EQ(1, card_counter(card, "cached-keys"));
		EXPECT_STATUS(OK, forget(card, class_id, 12345));
	}
}

CARD_TEST(a_reset_empties_the_cache)
{
	for (int class_id = 0; class_id < KW_CLASSES; class_id++) {
		struct request request = tagged(class_id, 1);

		ASSERT_STATUS(OK, card_run(card, request));
		card_reset(card);
		card_bring_up(card);
		EXPECT_FALSE(is_cached(card, request));
	}
}

CARD_TEST(a_refused_key_is_not_cached)
{
	struct request good = tagged(KW_CLASS_PUBKEY, 1), bad = good;

	bad.key.length--;
	EXPECT_STATUS(BAD_KEY, card_run(card, bad));
	EXPECT_STATUS(OK, card_run(card, good));
}

CARD_TEST(a_cached_key_serves_both_directions)
{
	for (int opcode = KW_OP_AES_ECB; opcode <= KW_OP_AES_GCM; opcode++) {
		struct request request = cipher_request(opcode, 32, 48);
		struct bytes ciphertext = oracle_encrypt(&request);

		request.key_tag = opcode;
		for (int i = 0; i < 2; i++) {
			ASSERT_BYTES(ciphertext, card_run(card, request).out);
			ASSERT_BYTES(request.src,
				     card_run(card, decryption_of(request, ciphertext)).out);
		}
	}
}

/* Each sample follows every other that uses its key, so no setting may linger from the last. */
SEALING_TEST(a_cached_key_serves_every_padding)
{
	const struct samples *samples = samples_get();

	for (int round = 0; round < 400; round++) {
		struct request request = samples->request[random_below(samples->count)];
		unsigned int first = 0;

		if (class_of(request.opcode) == KW_CLASS_BULK)
			continue;
		while (!bytes_equal(samples->request[first].key, request.key))
			first++;
		request.key_tag = first + 1;
		ASSERT_STATUS(OK, card_run(card, request));
	}
}

CARD_TEST(more_keys_than_the_cache_holds_stay_right)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];
	struct request request[32];
	struct kw_command command[32];
	size_t ram_used = card->ram_used;

	for (uint64_t batch = 0; batch < 600; batch++) {
		/* The second half comes back to the keys of the first. */
		random_seed(batch % 300);
		for (size_t i = 0; i < ARRAY_SIZE(request); i++) {
			request[i] = tagged(KW_CLASS_BULK,
					    1 + batch % 300 * ARRAY_SIZE(request) + i);
			command[i] = card_prepare(card, request[i]);
			queue_submit(card, queue, command[i]);
		}
		for (size_t i = 0; i < ARRAY_SIZE(request); i++)
			ASSERT_STATUS(OK, queue_wait(queue));
		for (size_t i = 0; i < ARRAY_SIZE(request); i++)
			ASSERT_BYTES(oracle_encrypt(&request[i]),
				     card_gather(card, command[i].dst));
		card->ram_used = ram_used;
	}
	EXPECT_LT(card_counter(card, "cached-keys"), 300 * 32);
}

TEST_HARNESS_MAIN
