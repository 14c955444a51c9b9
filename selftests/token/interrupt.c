// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "interrupt.h"
#include "outsider.h"
#include "process.h"

enum fault {
	NO_FAULT,
	KILL,
	KILL_IN_A_WRITE,
	FULL_ONCE,
	FULL_FROM_NOW_ON,
	FAULTS
};
enum outcome {
	UNDISTURBED,
	SUCCEEDED,
	REFUSED,
	NOT_ERASED,
	WRONG_ANSWER,
	KILLED = -SIGKILL
};

static enum fault fault;
static int steps_left;
static bool struck, unflushed;

/* Whether the fault comes at this system call. A full disk passes over those that need no room. */
static bool strikes(bool needs_room)
{
	if (!fault || (fault >= FULL_ONCE && !needs_room) || steps_left--)
		return false;
	if (fault == KILL)
		raise(SIGKILL);
	struck = true;
	errno = ENOSPC;
	return true;
}

static void expect_flushed(void)
{
	MUST(fault && !struck && unflushed);
}

/* The module's calls come to these, and not to the C library's. */

ssize_t pwrite(int fd, const void *data, size_t length, off_t offset)
{
	expect_flushed();
	unflushed = true;
	if (!strikes(true) && !(struck && fault == FULL_FROM_NOW_ON && offset))
		return syscall(SYS_pwrite64, fd, data, length, offset);
	/* The header is one sector, which is written whole or not at all. */
	if (offset)
		syscall(SYS_pwrite64, fd, data, length / 2, offset);
	if (fault == KILL_IN_A_WRITE)
		raise(SIGKILL);
	errno = ENOSPC;
	return -1;
}

static bool fails(bool needs_room)
{
	return fault != KILL_IN_A_WRITE && strikes(needs_room);
}

/* A kill loses nothing that has been written, so there is no need to wait for the disk. */
int fdatasync(int fd)
{
	unflushed = false;
	return fails(true) ? -1 : 0;
}

int fsync(int fd)
{
	return fails(false) ? -1 : 0;
}

int ftruncate(int fd, off_t length)
{
	expect_flushed();
	return fails(false) ? -1 : syscall(SYS_ftruncate, fd, length);
}

int link(const char *from, const char *to)
{
	expect_flushed();
	return fails(true) ? -1 : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int unlink(const char *path)
{
	return fails(false) ? -1 : unlinkat(AT_FDCWD, path, 0);
}

static void describe_objects(FILE *out)
{
	CK_OBJECT_HANDLE objects[16];
	CK_ULONG found;

	MUST(p11->C_FindObjectsInit(session, NULL, 0));
	MUST(p11->C_FindObjects(session, LIST(objects), &found));
	MUST(p11->C_FindObjectsFinal(session));
	for (size_t i = 0; i < found; i++) {
		struct image text = read_attribute(objects[i], CKA_LABEL);

		fprintf(out, ", %.*s", (int)text.size, text.data);
		if (*read_attribute(objects[i], CKA_CLASS).data != CKO_DATA)
			continue;
		text = read_attribute(objects[i], CKA_VALUE);
		fprintf(out, "=%.*s", (int)text.size, text.data);
	}
}

/* The officer's PIN must work too. With every object gone, only the key record may be left. */
static void empty_the_token(void)
{
	CK_OBJECT_HANDLE objects[16];
	struct image image;
	CK_ULONG found;

	MUST(p11->C_FindObjectsInit(session, NULL, 0));
	MUST(p11->C_FindObjects(session, LIST(objects), &found));
	MUST(p11->C_FindObjectsFinal(session));
	for (size_t i = 0; i < found; i++)
		MUST(p11->C_DestroyObject(session, objects[i]));
	image = image_read(token_path);
	MUST(!holds_only_its_key_record(image));
	free(image.data);
	MUST(log_in_as(CKU_SO, SO_PIN));
}

/* All that a new process finds on the token. It also makes sure that the token can be changed. */
static char *describe(void)
{
	const char *pin = USER_PIN;
	CK_TOKEN_INFO info;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	reopen();
	MUST(p11->C_GetTokenInfo(0, &info));
	fprintf(out, "%.32s %#lx", info.label, info.flags);
	if (info.flags & CKF_USER_PIN_INITIALIZED) {
		if (p11->C_Login(session, CKU_USER, PIN(pin))) {
			pin = OTHER_PIN;
			MUST(p11->C_Login(session, CKU_USER, PIN(pin)));
		}
		fprintf(out, ", %s", pin);
	}
	if (info.flags & CKF_TOKEN_INITIALIZED) {
		describe_objects(out);
		MUST(add_data("later", false, 100));
		empty_the_token();
		MUST(reopen());
	} else {
		MUST(p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"later"));
	}
	fclose(out);
	return text;
}

/* In a child, so that this process keeps the session that each change starts from. */
static char *describe_afresh(void)
{
	char *text = NULL;
	size_t size = 0;
	FILE *file = tmpfile();
	pid_t child = fork();

	if (!child) {
		fputs(describe(), file);
		_exit(fflush(file));
	}
	MUST(child_status(child));
	rewind(file);
	MUST(getdelim(&text, &size, '\0', file) < 0);
	fclose(file);
	return text;
}

static enum outcome attempt(change_fn change, enum fault kind, int step)
{
	pid_t child = fork();
	CK_RV rv;

	if (child)
		return child_status(child);
	listen_to_module();
	unflushed = false;
	fault = kind;
	steps_left = step;
	rv = change();
	expect_flushed();
	if (!rv)
		_exit(struck ? SUCCEEDED : UNDISTURBED);
	if (struck && rv == CKR_DEVICE_ERROR && strstr(said(), "destroyed, but stays"))
		_exit(NOT_ERASED);
	_exit(struck && rv == CKR_DEVICE_MEMORY && strstr(said(), "No space") ? REFUSED :
										WRONG_ANSWER);
}

static bool is_right(enum outcome outcome, const char *now, const char *before, const char *after)
{
	if (!strcmp(now, before) && (outcome == KILLED || outcome == REFUSED))
		return true;
	return !strcmp(now, after) &&
	       (outcome == KILLED || outcome == SUCCEEDED || outcome == NOT_ERASED);
}

static bool survives(change_fn change, bool visible)
{
	struct image start = image_read(token_path);
	char *before = describe_afresh(), *after;
	bool good;

	image_write(start);
	MUST(attempt(change, NO_FAULT, 0));
	good = !image_is_unchanged(start);
	after = describe_afresh();
	good &= !!strcmp(before, after) == visible;

	for (enum fault kind = KILL; kind < FAULTS && good; kind++) {
		enum outcome outcome;
		int step;

		for (step = 0; good; step++) {
			char *now;

			image_write(start);
			outcome = attempt(change, kind, step);
			if (outcome == UNDISTURBED)
				break;
			now = describe_afresh();
			good = is_right(outcome, now, before, after);
			if (!good)
				printf("# fault %d at step %d: outcome %d, and the token is: %.300s\n",
				       kind, step, outcome, now);
			free(now);
		}
		/* Or the module no longer calls the functions above. */
		good &= step > 0;
	}
	free(start.data);
	free(before);
	free(after);
	return good;
}

bool survives_interruption(change_fn change)
{
	return survives(change, true);
}

bool survives_interrupted_upgrade(change_fn change)
{
	return survives(change, false);
}

static bool passes_in_a_child(bool (*check)(void))
{
	pid_t child = fork();

	if (!child)
		_exit(!check());
	return !child_status(child);
}

static bool holds_after(enum fault kind, change_fn change, bool (*check)(void))
{
	struct image start = image_read(token_path);
	enum outcome outcome;
	bool good;
	int step = 0;

	do {
		outcome = attempt(change, kind, step++);
		good = outcome != WRONG_ANSWER && passes_in_a_child(check);
		image_write(start);
	} while (good && outcome != UNDISTURBED);
	if (!good)
		printf("# fault %d at step %d: outcome %d\n", kind, step - 1, outcome);
	free(start.data);
	return good && step > 1;
}

bool holds_after_interruption(change_fn change, bool (*check)(void))
{
	return holds_after(KILL, change, check) && holds_after(FULL_ONCE, change, check);
}
