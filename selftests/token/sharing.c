// SPDX-License-Identifier: GPL-2.0
/* Several processes, and threads, on one token. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "harness.h"

#define WORKERS 6
#define ROUNDS	25

TOKEN_TEST(each_process_sees_the_changes_of_another)
{
	CK_OBJECT_HANDLE object;
	CK_ULONG size;

	make_token();
	IN_CHILD(reopen_as_user(); MUST(add_data("old", true, 10)))
		;
	object = find_object("old");
	IN_CHILD(reopen_as_user(); MUST(set_label(find_object("old"), "newer")))
		;
	EXPECT_EQ(strlen("newer"), read_attribute(object, CKA_LABEL).size);
	IN_CHILD(MUST(p11->C_DestroyObject(session, object)))
		;
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, p11->C_GetObjectSize(session, object, &size));
}

TOKEN_TEST(a_login_by_an_old_pin_keeps_its_objects_and_gains_none)
{
	CK_OBJECT_HANDLE kept;

	make_token();
	MUST(add_data("kept", true, 10));
	MUST(add_data("doomed", true, 10));
	kept = find_object("kept");
	IN_CHILD(MUST(p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
		 MUST(add_data("later", true, 10));
		 MUST(p11->C_DestroyObject(session, find_object("doomed"))))
		;
	EXPECT_EQ(kept, find_object("kept"));
	EXPECT_EQ(1, count_objects(NULL));
	listen_to_module();
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, add_data("under the old key", true, 10));
	EXPECT_NE(NULL, strstr(said(), "log in again"));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, set_label(kept, "under the old key"));

	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(CKR_OK, p11->C_Login(session, CKU_USER, PIN(OTHER_PIN)));
	EXPECT_EQ(kept, find_object("kept"));
	EXPECT_EQ(1, count_objects("later"));
	EXPECT_EQ(CKR_OK, add_data("more", true, 10));
}

TOKEN_TEST(an_officer_with_an_old_pin_cannot_set_the_users)
{
	make_token();
	MUST(log_in_as(CKU_SO, SO_PIN));
	IN_CHILD(MUST(p11->C_SetPIN(session, PIN(SO_PIN), PIN(OTHER_PIN))))
		;
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, p11->C_InitPIN(session, PIN("usurper's PIN")));
}

TOKEN_TEST(a_login_follows_a_change_of_the_other_pin)
{
	make_token();
	IN_CHILD(MUST(log_in_as(CKU_SO, SO_PIN));
		 MUST(p11->C_SetPIN(session, PIN(SO_PIN), PIN(OTHER_PIN))); reopen_as_user();
		 MUST(add_data("theirs", true, 10)))
		;
	EXPECT_EQ(1, count_objects("theirs"));
	EXPECT_EQ(CKR_OK, add_data("ours", true, 10));
	reopen_as_user();
	EXPECT_EQ(2, count_objects(NULL));
}

TOKEN_TEST(initializing_elsewhere_ends_the_login)
{
	const CK_OBJECT_CLASS data = CKO_DATA;
	CK_ATTRIBUTE private[] = { ATTRIBUTE(CKA_CLASS, data), ATTRIBUTE(CKA_PRIVATE, yes) };
	CK_OBJECT_HANDLE in_session;

	make_token();
	MUST(p11->C_CreateObject(session, LIST(private), &in_session));
	MUST(add_data("old", false, 10));
	IN_CHILD(make_token())
		;
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, add_data("under the old key", true, 10));
	EXPECT_EQ(0, count_objects(NULL));
}

TOKEN_TEST(a_restored_backup_is_followed)
{
	CK_OBJECT_HANDLE lost;
	struct image backup;
	CK_ULONG size;

	make_token();
	MUST(add_data("kept", true, 10));
	backup = image_read(token_path);
	MUST(add_data("lost", false, 10));
	lost = find_object("lost");
	IN_CHILD(MUST(unlink(token_path)); image_write(backup); MUST(reopen());
		 MUST(add_data("anew", false, 10)))
		;
	EXPECT_EQ(CKR_OBJECT_HANDLE_INVALID, p11->C_GetObjectSize(session, lost, &size));
	EXPECT_EQ(1, count_objects("kept"));
	EXPECT_EQ(1, count_objects("anew"));
}

TOKEN_TEST(a_restored_backup_brings_back_what_was_destroyed)
{
	struct image backup;

	make_token();
	MUST(add_data("kept", false, 10));
	MUST(add_data("regretted", true, 10));
	backup = image_read(token_path);
	MUST(p11->C_DestroyObject(session, find_object("regretted")));
	image_write(backup);
	EXPECT_EQ(1, count_objects("regretted"));
}

TOKEN_TEST(only_one_of_many_makes_the_token)
{
	pid_t children[WORKERS];
	int winners = 0;

	for (int i = 0; i < WORKERS; i++) {
		CK_UTF8CHAR pin[] = { 'o', 'f', 'f', 'i', 'c', 'e', 'r', '0' + i };
		CK_RV rv;

		children[i] = fork();
		if (children[i])
			continue;
		MUST(p11->C_Initialize(NULL));
		rv = p11->C_InitToken(0, pin, sizeof(pin), (CK_UTF8CHAR *)"raced");
		MUST(rv == CKR_PIN_INCORRECT ? CKR_OK : rv);
		_exit(!rv);
	}
	for (int i = 0; i < WORKERS; i++)
		winners += child_status(children[i]);
	EXPECT_EQ(1, winners);
}

/* Leaves one object a round, and makes and fills many gaps. */
static void churn(int worker)
{
	char label[32];

	for (int round = 0; round < ROUNDS; round++) {
		snprintf(label, sizeof(label), "%d.%d", worker, round);
		MUST(add_data(label, round % 2, 300));
		MUST(set_label(find_object(label), "kept"));
		MUST(add_data(label, round % 3, 2000));
		MUST(p11->C_DestroyObject(session, find_object(label)));
	}
}

TOKEN_TEST(writers_at_once_lose_nothing)
{
	pid_t children[WORKERS];

	make_token();
	for (int i = 1; i < WORKERS; i++) {
		children[i] = fork();
		if (children[i])
			continue;
		/* The others share the parent's descriptor. */
		if (i % 2)
			reopen_as_user();
		churn(i);
		_exit(0);
	}
	churn(0);
	for (int i = 1; i < WORKERS; i++)
		EXPECT_EQ(0, child_status(children[i]));
	EXPECT_EQ(WORKERS * ROUNDS, count_objects(NULL));
	reopen_as_user();
	EXPECT_EQ(WORKERS * ROUNDS, count_objects("kept"));
}

static struct image other_token;

/* A lock of this kind conflicts with the module's even within one process. */
static void lock_and_replace_the_token(void)
{
	struct flock lock = { .l_type = F_WRLCK };
	int fd = open(token_path, O_RDWR);

	MUST(fcntl(fd, F_OFD_SETLK, &lock));
	image_write(other_token);
	close(fd);
}

TOKEN_TEST(a_login_holds_up_no_writer_and_then_follows_its_change)
{
	make_token();
	other_token = image_read(token_path);
	make_token();
	MUST(reopen());
	while_a_pin_is_tried = lock_and_replace_the_token;
	EXPECT_EQ(CKR_OK, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, add_data("under the old key", true, 10));
	EXPECT_TRUE(image_is_unchanged(other_token));
}

/* Its standard error is the parent's, which listen_to_module() has made a file. */
static void hold_a_read_lock_until_named(int ready)
{
	struct flock lock = { .l_type = F_RDLCK };

	alarm(60);
	MUST(fcntl(open(token_path, O_RDONLY), F_SETLK, &lock));
	MUST(write(ready, "", 1) != 1);
	while (!lseek(STDERR_FILENO, 0, SEEK_CUR))
		usleep(10000);
	_exit(0);
}

TOKEN_TEST(a_writer_names_the_reader_that_keeps_it_waiting)
{
	char expected[64];
	int ready[2];
	pid_t reader;

	make_token();
	MUST(pipe(ready));
	listen_to_module();
	reader = fork();
	if (!reader)
		hold_a_read_lock_until_named(ready[1]);
	MUST(read(ready[0], expected, 1) != 1);
	MUST(add_data("late", false, 10));
	snprintf(expected, sizeof(expected), "waiting for process %d ", reader);
	EXPECT_NE(NULL, strstr(said(), expected));
	EXPECT_EQ(0, child_status(reader));
}

static void *add_many(void *label)
{
	for (int round = 0; round < ROUNDS; round++)
		MUST(add_data(label, true, 100));
	return NULL;
}

TOKEN_TEST(a_child_forked_while_threads_write_can_write)
{
	pthread_t threads[WORKERS];

	make_token();
	for (int i = 0; i < WORKERS; i++)
		MUST(pthread_create(&threads[i], NULL, add_many, "thread"));
	for (int round = 0; round < ROUNDS; round++)
		IN_CHILD(MUST(add_data("child", true, 100)))
			;
	for (int i = 0; i < WORKERS; i++)
		pthread_join(threads[i], NULL);
	reopen_as_user();
	EXPECT_EQ(WORKERS * ROUNDS, count_objects("thread"));
	EXPECT_EQ(ROUNDS, count_objects("child"));
}

TOKEN_TEST(a_file_that_takes_the_descriptors_number_is_untouched)
{
	struct stat status;
	int other;

	make_token();
	other = open(scratch_folder, O_TMPFILE | O_RDWR, 0600);
	ASSERT_GT(other, STDERR_FILENO);
	for (int fd = STDERR_FILENO + 1; fd < 32; fd++)
		dup2(other, fd);
	EXPECT_EQ(CKR_OK, add_data("after", false, 10));
	reopen_as_user();
	EXPECT_EQ(1, count_objects("after"));
	for (int fd = STDERR_FILENO + 1; fd < 32; fd++) {
		ASSERT_EQ(0, fstat(fd, &status));
		EXPECT_EQ(0, status.st_size);
	}
}

TEST_HARNESS_MAIN
