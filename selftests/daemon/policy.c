// SPDX-License-Identifier: GPL-2.0
/* The host's say over sealed keys: the audit log, revocation, import and rotation. */
#include <openssl/sha.h>
#include <signal.h>

#include "lib/daemon.h"
#include "selftests/device/lib/harness.h"

/* RFC 5480: a P-256 key's SubjectPublicKeyInfo, up to its point. */
#define P256_INFO "3059301306072a8648ce3d020106082a8648ce3d03010703420004"

struct fingerprint {
	char text[2 * SHA256_DIGEST_LENGTH + 1];
};

static struct fingerprint fingerprint_of(struct bytes blob)
{
	struct bytes info = bytes_join(bytes_hex(P256_INFO),
				       bytes_slice(blob, sizeof(struct kw_sealed_header), 64));
	const uint8_t *digest = SHA256(info.data, info.length, NULL);
	struct fingerprint fingerprint;

	for (size_t i = 0; i < SHA256_DIGEST_LENGTH; i++)
		snprintf(fingerprint.text + 2 * i, 3, "%02x", digest[i]);
	return fingerprint;
}

static struct result generate(struct card *card)
{
	struct key key = { .type = KW_KEY_P256 };

	return card_run(card, seal_request(KW_OP_GENERATE_SEALED, &key, KW_USE_SIGN, 0));
}

static struct result import(struct card *card, struct key key)
{
	return card_run(card, seal_request(KW_OP_SEAL, &key, KW_USE_SIGN, 0));
}

static struct result reseal(struct card *card, struct bytes blob)
{
	struct key key = blob_key(blob);

	return card_run(card, seal_request(KW_OP_RESEAL, &key, 0, 0));
}

/* With a tag of its own, so that the card caches it. */
static struct result sign(struct card *card, struct bytes blob)
{
	struct key key = blob_key(blob);
	struct request request = pubkey_request(KW_OP_SIGN, &key, bytes_zero(32));

	memcpy(&request.key_tag, blob_header(blob).salt, sizeof(request.key_tag));
	return card_run(card, request);
}

static const char *member(json_object *line, const char *name)
{
	return json_object_get_string(json_object_object_get(line, name)) ?: "absent";
}

static const char *last(struct daemon *daemon, const char *event, const char *name)
{
	json_object *lines = daemon_events(daemon, event);

	return member(json_object_array_get_idx(lines, json_object_array_length(lines) - 1), name);
}

/* Of the counts in the lines of @event whose member @name is @value. */
static long sum(struct daemon *daemon, const char *event, const char *name, const char *value)
{
	json_object *lines = daemon_events(daemon, event);
	long total = 0;

	for (size_t i = 0; i < json_object_array_length(lines); i++) {
		json_object *line = json_object_array_get_idx(lines, i);

		if (!strcmp(member(line, name), value))
			total += strtol(member(line, "count"), NULL, 10);
	}
	json_object_put(lines);
	return total;
}

static long lines_of(struct daemon *daemon, const char *event)
{
	return (long)json_object_array_length(daemon_events(daemon, event));
}

DAEMON_TEST(each_new_blob_is_logged_before_the_guest_has_it)
{
	struct bytes made = generate(card).out, given;

	EXPECT_STREQ(fingerprint_of(made).text, last(daemon, "generate", "public_key_sha256"));
	given = import(card, ec_key(KW_KEY_P256)).out;
	EXPECT_STREQ(fingerprint_of(given).text, last(daemon, "import", "public_key_sha256"));
	ASSERT_STATUS(OK, reseal(card, made));
	EXPECT_STREQ(fingerprint_of(made).text, last(daemon, "reseal", "public_key_sha256"));
	EXPECT_STREQ("generated", last(daemon, "reseal", "origin"));
}

DAEMON_TEST(a_refusal_names_its_key_only_if_the_blob_is_authentic)
{
	struct bytes blob = generate(card).out;
	struct key key = blob_key(blob);

	ASSERT_STATUS(FORBIDDEN, card_run(card, pubkey_request(KW_OP_AGREE, &key, bytes_zero(64))));
	EXPECT_STREQ("forbidden", last(daemon, "refusal", "reason"));
	EXPECT_STREQ("agree", last(daemon, "refusal", "operation"));
	EXPECT_STREQ(fingerprint_of(blob).text, last(daemon, "refusal", "public_key_sha256"));
	blob.data[blob.length - 1] ^= 1;
	ASSERT_STATUS(BAD_BLOB, sign(card, blob));
	EXPECT_STREQ("damaged", last(daemon, "refusal", "reason"));
	EXPECT_STREQ("absent", last(daemon, "refusal", "public_key_sha256"));
}

DAEMON_TEST_WITH(counts_of_uses_outlast_the_engines, "report-seconds = 3600\n")
{
	struct bytes blob = generate(card).out;
	char metric[256];

	for (int i = 0; i < 12; i++) {
		ASSERT_STATUS(OK, sign(card, blob));
		if (i == 4 && !kill(daemon_engines(daemon), SIGKILL))
			daemon_recover(daemon);
	}
	ASSERT_TRUE(daemon_reload(daemon));
	snprintf(metric, sizeof(metric), "\"%s\",master_key=\"%016llx\"} 12\n",
		 fingerprint_of(blob).text, blob_header(blob).master);
	WAIT_UNTIL(daemon_count(daemon, "metrics", metric));
	daemon_print(daemon, "config", "report-seconds = 1\n");
	ASSERT_TRUE(daemon_reload(daemon));
	WAIT_UNTIL(sum(daemon, "uses", "public_key_sha256", fingerprint_of(blob).text) == 12);
}

DAEMON_TEST(a_flood_is_counted_not_written_and_hides_no_other_event)
{
	struct bytes blob = generate(card).out;
	uint64_t start = now_ns();
	const long flood = 5000;

	blob.data[blob.length - 1] ^= 1;
	for (long i = 0; i < flood; i++) {
		size_t mark = bytes_mark();

		ASSERT_STATUS(BAD_BLOB, sign(card, blob));
		bytes_release(mark);
		/* New engines must not bring a new allowance. */
		if (i == flood / 2 && !kill(daemon_engines(daemon), SIGKILL))
			daemon_recover(daemon);
	}
	ASSERT_STATUS(OK, import(card, ec_key(KW_KEY_P256)));
	EXPECT_EQ(1, lines_of(daemon, "import"));
	EXPECT_LE(lines_of(daemon, "refusal"), 101 + (long)((now_ns() - start) / NS_PER_SECOND));
	WAIT_UNTIL(sum(daemon, "suppressed", "kind", "refusal") ==
		   flood - lines_of(daemon, "refusal"));
}

DAEMON_TEST(a_reload_stops_a_revoked_key_for_good_and_no_other)
{
	struct key plain = ec_key(KW_KEY_P256), padded = plain;
	struct bytes doomed = import(card, plain).out, other = generate(card).out;

	ASSERT_STATUS(OK, sign(card, doomed));
	daemon_print(daemon, "revoked", "\xef\xbb\xbf# stolen\r\n\r\n %s # web\r\n",
		     fingerprint_of(doomed).text);
	ASSERT_TRUE(daemon_reload(daemon));
	EXPECT_STATUS(REVOKED, sign(card, doomed));
	EXPECT_STREQ("revoked", last(daemon, "refusal", "reason"));
	EXPECT_STATUS(OK, sign(card, other));
	EXPECT_STATUS(REVOKED, reseal(card, doomed));
	padded.field[KW_EC_PRIVATE] = bytes_join(bytes_zero(1), plain.field[KW_EC_PRIVATE]);
	EXPECT_STATUS(REVOKED, import(card, plain));
	EXPECT_STATUS(REVOKED, import(card, padded));
}

DAEMON_TEST(a_reload_with_a_mistake_changes_nothing)
{
	struct bytes blob = generate(card).out;

	daemon_print(daemon, "revoked", "%s\nnonsense\n", fingerprint_of(blob).text);
	EXPECT_FALSE(daemon_reload(daemon));
	EXPECT_EQ(1, daemon_count(daemon, "errors", "revoked:2: expected"));
	daemon_write(daemon, "revoked", NO_BYTES);
	daemon_print(daemon, "config", "queue-depth = 4\n");
	EXPECT_FALSE(daemon_reload(daemon));
	daemon_print(daemon, "config", "\n");
	daemon_write(daemon, "master.key", master_key(OTHER_MASTER_KEY_FILE));
	EXPECT_FALSE(daemon_reload(daemon));
	EXPECT_EQ(1, daemon_count(daemon, "errors", "would stop working"));
	EXPECT_STATUS(OK, sign(card, blob));
}

DAEMON_TEST(whoever_asks_hears_how_a_reload_went)
{
	daemon_write(daemon, "socket.reload", NO_BYTES);
	EXPECT_TRUE(daemon_reload(daemon));
	WAIT_UNTIL(!strcmp(daemon_read(daemon, "socket.reload"), "reloaded\n"));
	daemon_print(daemon, "config", "queue-depth = 4\n");
	EXPECT_FALSE(daemon_reload(daemon));
	WAIT_UNTIL(!strcmp(daemon_read(daemon, "socket.reload"), "refused\n"));
}

DAEMON_TEST(refused_settings_do_not_come_in_after_a_kill)
{
	uint32_t depth = card_read(card, KW_REG_QUEUE_DEPTH), caps = card_read(card, KW_REG_CAPS);

	daemon_print(daemon, "config", "queue-depth = 4\ncaps = 1\n");
	kill(daemon_engines(daemon), SIGKILL);
	daemon_recover(daemon);
	EXPECT_EQ(depth, card_read(card, KW_REG_QUEUE_DEPTH));
	EXPECT_EQ(caps, card_read(card, KW_REG_CAPS));
	EXPECT_TRUE(card_works(card));
}

DAEMON_TEST_WITH(the_host_can_forbid_import, "allow-import = off\n")
{
	struct key earlier = sealed_key(MASTER_KEY_FILE, ec_key(KW_KEY_P256), KW_USE_SIGN);

	EXPECT_STATUS(FORBIDDEN, import(card, rsa_key(1024)));
	EXPECT_STREQ("import", last(daemon, "refusal", "operation"));
	EXPECT_STATUS(OK, sign(card, generate(card).out));
	EXPECT_STATUS(OK, sign(card, earlier.field[0]));
}

DAEMON_TEST(keys_serve_through_a_rotation_until_the_old_master_key_is_retired)
{
	struct bytes old = generate(card).out, next = master_key(OTHER_MASTER_KEY_FILE), resealed;

	daemon_write(daemon, "previous.key", master_key(MASTER_KEY_FILE));
	daemon_write(daemon, "master.key", next);
	ASSERT_TRUE(daemon_reload(daemon));
	EXPECT_EQ(master_fingerprint(next), card_read64(card, KW_REG_MASTER));
	EXPECT_STATUS(OK, sign(card, old));
	resealed = reseal(card, old).out;
	ASSERT_EQ(0, unlink(daemon_path(daemon, "previous.key")));
	ASSERT_TRUE(daemon_reload(daemon));
	EXPECT_STATUS(OTHER_MASTER, sign(card, old));
	EXPECT_STATUS(OK, sign(card, resealed));
}

TEST_HARNESS_MAIN
