// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "key_bundle.h"
#include "key_hints.h"
#include "keywayctl.h"
#include "time_limit.h"

#define ED25519_BYTES 32

/* The first block of that kind, or an empty one. */
static struct key_block find_block(BIO *file, enum content kind)
{
	struct key_block block;

	while (key_block_read_pem(file, &block) && hint_label(block.label) != kind)
		key_block_wipe(&block);
	return block;
}

EVP_PKEY *bundle_read_pkcs12(const struct input *input, struct passphrase *passphrase)
{
	BIO *file = allocated(BIO_new_mem_buf(input->bytes, input->length));
	struct key_block block = find_block(file, CONTENT_PKCS12);
	const unsigned char *der = block.bytes ?: (unsigned char *)input->bytes;
	PKCS12 *bundle = d2i_PKCS12(NULL, &der, block.bytes ? block.length : (long)input->length);
	EVP_PKEY *key = NULL;
	const struct input *text;
	char *password;
	bool opened;

	if (!bundle)
		die(EXIT_FAILURE, "%s is a damaged PKCS#12 bundle", input->name);
	envelope_start_opening(input->name);
	opened = PKCS12_parse(bundle, "", &key, NULL, NULL);
	time_limit_clear();
	if (!opened) {
		text = passphrase_fetch(passphrase, input->name);
		password = allocated(OPENSSL_secure_zalloc(text->length + 1));
		memcpy(password, text->bytes, text->length);
		envelope_start_opening(input->name);
		if (!PKCS12_parse(bundle, password, &key, NULL, NULL))
			envelope_refuse(input->name);
		time_limit_clear();
		OPENSSL_secure_clear_free(password, text->length);
	}
	if (!key)
		die(EXIT_FAILURE, "cannot import %s: it is a PKCS#12 bundle with no private key",
		    input->name);
	PKCS12_free(bundle);
	key_block_wipe(&block);
	BIO_free(file);
	return key;
}

static int memory_file(void)
{
	int fd = memfd_create("keywayctl", 0);

	if (fd < 0 || fchmod(fd, 0600))
		die(EXIT_FAILURE, "cannot make a file in memory: %s", strerror(errno));
	return fd;
}

/* With no terminal and no environment, ssh-keygen reads the passphrase from its input. */
static bool remove_passphrase(int key_fd, const struct input *passphrase, const char *name)
{
	struct word path = word_printf("/proc/self/fd/%d", key_fd);
	char *arguments[] = { "ssh-keygen", "-p", "-N", "", "-m", "PKCS8", "-f", path.text, NULL };
	posix_spawn_file_actions_t actions;
	int in = memory_file(), error, status;
	posix_spawnattr_t attributes;
	pid_t child;

	if (passphrase && pwrite(in, passphrase->bytes, passphrase->length, 0) < 0)
		allocated(NULL);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	error = posix_spawnp(&child, arguments[0], &actions, &attributes, arguments,
			     (char *[]){ NULL });
	if (error)
		die(EXIT_FAILURE, "%s is in OpenSSH's format, which needs ssh-keygen: %s", name,
		    strerror(error));
	posix_spawn_file_actions_destroy(&actions);
	close(in);
	return waitpid(child, &status, 0) == child && !status;
}

/*
 * Older releases of ssh-keygen write Ed25519 only in their own format. That has one string of the
 * private value and then the public one, which is known by the one following from the other.
 */
static EVP_PKEY *find_ed25519(const struct key_block *block)
{
	static const unsigned char length[] = { 0, 0, 0, 2 * ED25519_BYTES };
	unsigned char public[ED25519_BYTES];
	size_t size = sizeof(public);

	for (long at = sizeof(length); at + 2 * ED25519_BYTES <= block->length; at++) {
		const unsigned char *pair = block->bytes + at;
		EVP_PKEY *key;

		if (memcmp(pair - sizeof(length), length, sizeof(length)) != 0)
			continue;
		key = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, pair, ED25519_BYTES);
		if (key && EVP_PKEY_get_raw_public_key(key, public, &size) &&
		    !memcmp(public, pair + ED25519_BYTES, size))
			return key;
		EVP_PKEY_free(key);
	}
	return NULL;
}

EVP_PKEY *bundle_read_openssh(const struct input *input, struct passphrase *passphrase)
{
	BIO *file = allocated(BIO_new_mem_buf(input->bytes, input->length));
	struct key_block block = find_block(file, CONTENT_OPENSSH);
	bool encrypted = block.length > 64 && memmem(block.bytes, 64, "bcrypt", 6);
	int fd = memory_file();
	BIO *copy = allocated(BIO_new_fd(fd, BIO_CLOSE));
	const unsigned char *der;
	EVP_PKEY *key = NULL;
	bool converted;

	/* Written anew, since ssh-keygen takes no other line endings and nothing around the key. */
	converted = block.label &&
		    PEM_write_bio(copy, block.label, "", block.bytes, block.length) > 0 &&
		    remove_passphrase(fd,
				      encrypted ? passphrase_fetch(passphrase, input->name) : NULL,
				      input->name);
	if (!converted && encrypted)
		envelope_refuse(input->name);
	key_block_wipe(&block);
	if (converted && !BIO_reset(copy) && key_block_read_pem(copy, &block)) {
		der = block.bytes;
		key = hint_label(block.label) == CONTENT_OPENSSH ?
			      find_ed25519(&block) :
			      d2i_AutoPrivateKey(NULL, &der, block.length);
	}
	if (!key)
		die(EXIT_FAILURE,
		    "%s is damaged, or is an OpenSSH key of a type that cannot be sealed",
		    input->name);
	key_block_wipe(&block);
	BIO_free(copy);
	BIO_free(file);
	return key;
}
