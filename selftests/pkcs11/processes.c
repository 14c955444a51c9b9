// SPDX-License-Identifier: GPL-2.0
/* The module in a server's life: threads, fork(), lost privileges, exit, and cards that come and go. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

#include "lib/harness.h"
#include "selftests/dev/lib/machine.h"

#define THREADS 8
#define ROUNDS	20

/* The byte strings' allocator is not for threads, so signing here uses none. */
static struct bytes digest, expected;
static CK_OBJECT_HANDLE key;

static void prepare_sealed_key(CK_SESSION_HANDLE session)
{
	struct key rsa = rsa_key(1024);

	machine_restore();
	digest = bytes_random(32);
	expected = oracle_sign(&rsa, (struct kw_rsa_params){ KW_PADDING_PKCS1 }, digest);
	log_in(session);
	key = create(session, on_token(private_key(&rsa)));
}

static CK_RV sign(CK_SESSION_HANDLE session)
{
	uint8_t room[128];
	struct bytes signature = { room, sizeof(room) };
	CK_RV rv = begin((struct operation){ SIGN, session, MECHANISM(CKM_RSA_PKCS), key });

	rv = rv ?: p11->C_Sign(session, digest.data, digest.length, room, &signature.length);
	MUST(rv || bytes_equal(expected, signature));
	return rv;
}

static void sign_often(CK_SESSION_HANDLE session)
{
	for (int i = 0; i < ROUNDS; i++)
		MUST_OK(sign(session));
}

struct signer {
	pthread_t thread;
	CK_SESSION_HANDLE session;
	CK_RV rv;
};

static void *sign_once(void *argument)
{
	struct signer *signer = argument;

	signer->rv = sign(signer->session);
	return NULL;
}

/* Returns once the card holds a request from each. */
static void start_held_signers(struct signer *signers, unsigned int count)
{
	MUST_OK(sign(session_open(READ_ONLY)));
	hold(FULL_CARD, KW_CLASS_PUBKEY);
	for (unsigned int i = 0; i < count; i++) {
		signers[i].session = session_open(READ_ONLY);
		MUST(!pthread_create(&signers[i].thread, NULL, sign_once, &signers[i]));
	}
	WAIT_UNTIL(cards_pending() == count);
}

static CK_RV outcome_of(struct signer *signer)
{
	MUST(!pthread_join(signer->thread, NULL));
	return signer->rv;
}

SESSION_TEST(sessions_are_on_the_card_together_and_hold_up_no_other_call)
{
	struct request request = cipher_request(KW_OP_AES_CBC, 16, 32);
	struct operation encryption = { ENCRYPT, session,
					MECHANISM_WITH(CKM_AES_CBC, request.params.cipher.iv) };
	struct signer signers[THREADS];

	prepare_sealed_key(session);
	skip_reason = _metadata->results->reason;
	start_held_signers(signers, THREADS);
	encryption.key = create(session, secret_key(request.key));
	EXPECT_BYTES(oracle_encrypt(&request), in_one_part(encryption, request.src));
	EXPECT_EQ(CKR_OK, try_set(session, key, ATTRIBUTES(string(CKA_LABEL, "in use"))));
	EXPECT_EQ(2, count_matches(session, NO_ATTRIBUTES));
	EXPECT_EQ(CKR_OK, p11->C_CloseSession(session_open(READ_ONLY)));
	EXPECT_EQ(CKR_OK, p11->C_DestroyObject(session, key));
	EXPECT_EQ(THREADS, cards_pending());
	release(FULL_CARD);
	for (int i = 0; i < THREADS; i++)
		EXPECT_EQ(CKR_OK, outcome_of(&signers[i]));
}

static void *generate_on_token(void *argument)
{
	struct attributes *templates = argument;
	struct pair pair;

	MUST_OK(try_generate(session_open(READ_WRITE), CKM_EC_KEY_PAIR_GEN, templates[0],
			     templates[1], &pair));
	return NULL;
}

SESSION_TEST(the_token_stays_open_to_others_while_the_card_makes_a_key)
{
	struct attributes templates[] = {
		ATTRIBUTES(yes(CKA_TOKEN), octets(CKA_EC_PARAMS, curve_name(KW_KEY_P256))),
		ATTRIBUTES(yes(CKA_TOKEN)),
	};
	pthread_t threads[2];

	prepare_sealed_key(session);
	skip_reason = _metadata->results->reason;
	hold(FULL_CARD, KW_CLASS_PUBKEY);
	for (int i = 0; i < 2; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, generate_on_token, templates));
	WAIT_UNTIL(cards_pending() == 2);
	create(session, on_token(data_object("meanwhile")));
	release(FULL_CARD);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	EXPECT_EQ(6, count_matches(session, NO_ATTRIBUTES));
}

SESSION_TEST(closing_every_session_under_its_signer_harms_nothing)
{
	struct signer signers[THREADS];

	prepare_sealed_key(session);
	skip_reason = _metadata->results->reason;
	start_held_signers(signers, THREADS);
	EXPECT_EQ(CKR_OK, p11->C_CloseAllSessions(slot));
	release(FULL_CARD);
	for (int i = 0; i < THREADS; i++) {
		CK_RV rv = outcome_of(&signers[i]);

		EXPECT_TRUE(rv == CKR_OK || rv == CKR_SESSION_CLOSED);
	}
}

SESSION_TEST(parent_child_and_grandchild_sign_at_once_with_one_key)
{
	struct signer signer;
	pid_t child, grandchild;
	uint64_t before;

	prepare_sealed_key(session);
	/* The thread that is in the module at the fork does not exist in the child. */
	skip_reason = _metadata->results->reason;
	start_held_signers(&signer, 1);
	before = cards_completed();
	IN_CHILD(child) {
		IN_CHILD(grandchild)
			sign_often(signer.session);
		sign_often(session);
		EXPECT_EQ(0, child_status(grandchild));
	}
	WAIT_UNTIL(cards_pending() == 3);
	release(FULL_CARD);
	sign_often(session);
	EXPECT_EQ(CKR_OK, outcome_of(&signer));
	EXPECT_EQ(0, child_status(child));
	EXPECT_GE(cards_completed() - before, 3 * ROUNDS + 1);
}

static void lock_token_file(void)
{
	struct flock lock = { .l_type = F_WRLCK };

	MUST(!fcntl(open(token_path(), O_RDWR), F_SETLK, &lock));
}

SESSION_TEST(a_key_that_another_process_destroyed_ends_once_no_writer_is_in_the_way)
{
	pid_t child;

	prepare_sealed_key(session);
	MUST_OK(sign(session));
	IN_CHILD(child) {
		MUST_OK(p11->C_DestroyObject(session, key));
		lock_token_file();
		raise(SIGSTOP);
	}
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	usleep(1100000);
	EXPECT_EQ(CKR_OK, ON_CARD(sign(session)));
	kill(child, SIGCONT);
	EXPECT_EQ(0, child_status(child));
	EXPECT_EQ(CKR_KEY_HANDLE_INVALID, sign(session));
}

/* The standard tells a child to call C_Initialize, and p11-kit and NSS do. */
static CK_SESSION_HANDLE start_afresh(void)
{
	CK_SESSION_HANDLE session;

	module_start();
	session = session_open(READ_ONLY);
	log_in(session);
	key = only_match(session, NO_ATTRIBUTES);
	return session;
}

SESSION_TEST(a_child_may_start_afresh_and_finalize_without_harm_to_its_parent)
{
	pid_t child;

	prepare_sealed_key(session);
	MUST_OK(sign(session));
	IN_CHILD(child) {
		EXPECT_EQ(CKR_OK, ON_CARD(sign(start_afresh())));
		EXPECT_EQ(CKR_OK, p11->C_Finalize(NULL));
	}
	EXPECT_EQ(0, child_status(child));
	EXPECT_EQ(CKR_OK, ON_CARD(sign(session)));
}

SESSION_TEST(a_worker_signs_without_root_in_a_chroot)
{
	char jail[] = "/tmp/jail-XXXXXX";

	prepare_sealed_key(session);
	ASSERT_NE(NULL, mkdtemp(jail));
	/* The parent only starts the module: it neither logs in nor reaches the card. */
	module_restart();
	for (int afresh = 0; afresh < 2; afresh++) {
		uint64_t before = cards_completed();
		pid_t child;

		IN_CHILD(child) {
			ASSERT_TRUE(lose_privileges(jail));
			if (afresh) {
				session = start_afresh();
			} else {
				session = session_open(READ_ONLY);
				log_in(session);
				key = only_match(session, NO_ATTRIBUTES);
			}
			sign_often(session);
		}
		EXPECT_EQ(0, child_status(child));
		EXPECT_GE(cards_completed() - before, ROUNDS);
	}
	rmdir(jail);
}

static void finalize(void)
{
	MUST_OK(p11->C_Finalize(NULL));
}

SESSION_TEST(a_program_may_exit_or_unload_the_module_at_any_time)
{
	enum {
		MID_SIGNATURE,
		FINALIZING_AT_EXIT,
		UNLOADING,
		WAYS
	};
	struct signer signers[2];

	skip_reason = _metadata->results->reason;
	need_built_in_card();
	prepare_sealed_key(session);
	for (int way = 0; way < WAYS; way++) {
		pid_t child, grandchild;

		IN_CHILD(child) {
			MUST_OK(sign(session));
			if (way == MID_SIGNATURE)
				start_held_signers(signers, ARRAY_SIZE(signers));
			if (way == FINALIZING_AT_EXIT)
				atexit(finalize);
			if (way == UNLOADING)
				ASSERT_EQ(0, dlclose(library));
			/* The module's handlers for fork() must have gone with it. */
			IN_CHILD(grandchild)
				;
			exit(child_status(grandchild));
		}
		EXPECT_EQ(0, child_status(child))
		TH_LOG("way %d", way);
		machine_restore();
	}
}

static bool slot_is_unchanged(CK_TOKEN_INFO before)
{
	CK_TOKEN_INFO now = token_info();
	CK_SLOT_ID slots[2];
	CK_ULONG count = ARRAY_SIZE(slots);

	MUST_OK(p11->C_GetSlotList(CK_TRUE, slots, &count));
	return count == 1 && slots[0] == slot && now.flags == before.flags &&
	       !memcmp(now.serialNumber, before.serialNumber, sizeof(now.serialNumber));
}

SESSION_TEST(the_slot_sessions_and_keys_outlast_cards_that_come_and_go)
{
	struct card full = card_in(FULL_CARD);
	struct signer signer;
	CK_TOKEN_INFO token;

	prepare_sealed_key(session);
	token = token_info();
	skip_reason = _metadata->results->reason;
	start_held_signers(&signer, 1);
	write_file(full.folder.is, "reset", "1");
	EXPECT_EQ(CKR_OK, outcome_of(&signer));

	write_file(DRIVER_DIR, "unbind", full.address.is);
	EXPECT_TRUE(slot_is_unchanged(token));
	EXPECT_EQ(CKR_DEVICE_REMOVED, sign(session));
	set_online(LESSER_CARD, true);
	EXPECT_EQ(CKR_KEY_NEEDED, sign(session));

	write_file(DRIVER_DIR, "bind", full.address.is);
	WAIT_UNTIL(card_find(&full) && card_is(&full, "online"));
	EXPECT_TRUE(slot_is_unchanged(token));
	sign_often(session);
	EXPECT_GE(card_number(&full, "stats/completed"), ROUNDS);
}
