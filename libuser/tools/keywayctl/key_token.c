// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl key to-token and key from-token, which copy a blob through the PKCS#11 module. */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <openssl/pem.h>
#include <string.h>

#include "key_sealed.h"
#include "key_words.h"
#include "keywayctl.h"
#include "libuser/pkcs11/base/blobs.h"

#define MODULE "keyway-pkcs11.so"

struct settings {
	CK_ATTRIBUTE names[3]; /* the label, the ID or both; and room for a class */
	CK_ULONG name_count;
	const char *pin_file, *path;
	struct passphrase passphrase;
	enum output_mode mode;
};

struct token {
	CK_FUNCTION_LIST *standard;
	const struct blob_functions *blobs;
	CK_SESSION_HANDLE session;
};

static struct settings parse(int argc, char **argv, const struct option *options)
{
	const char *label = NULL, *id = NULL;
	struct settings settings = {};
	unsigned char *bytes;
	long length;
	int option;

	while ((option = next_option(argc, argv, options)) != -1) {
		if (option == 'l')
			label = optarg;
		else if (option == 'i')
			id = optarg;
		else if (option == 'P')
			settings.pin_file = optarg;
		else if (option == 'f')
			settings.mode = OUTPUT_FORCE;
		else
			passphrase_option(&settings.passphrase, option);
	}
	if ((!label && !id) || optind == argc)
		die(EXIT_USAGE, "%s needs --label or --id, and the sealed key's file", argv[0]);
	settings.path = argv[optind++];
	refuse_further_arguments(argc, argv);
	if (label)
		settings.names[settings.name_count++] = (CK_ATTRIBUTE){ CKA_LABEL, (void *)label,
									strlen(label) };
	if (!id)
		return settings;
	bytes = OPENSSL_hexstr2buf(id, &length);
	if (!bytes)
		die(EXIT_USAGE, "--id takes pairs of hexadecimal digits, not '%s'", id);
	settings.names[settings.name_count++] = (CK_ATTRIBUTE){ CKA_ID, bytes, length };
	return settings;
}

/* The module has said what it can about the others. */
static void must(CK_RV rv, const char *action)
{
	if (rv == CKR_PIN_INCORRECT)
		die(EXIT_FAILURE, "wrong PIN");
	if (rv == CKR_TOKEN_NOT_RECOGNIZED || rv == CKR_USER_PIN_NOT_INITIALIZED)
		die(EXIT_FAILURE, "cannot %s: there is no token with a user's PIN yet", action);
	if (rv == CKR_TOKEN_NOT_PRESENT || rv == CKR_TOKEN_WRITE_PROTECTED)
		die(EXIT_FAILURE, "cannot %s: no permission for the token's file", action);
	if (rv)
		die(EXIT_FAILURE, "cannot %s: the PKCS#11 module gives the error 0x%lx", action,
		    rv);
}

/* It is beside libkeyway in a checkout, and in a folder there once it is installed. */
static void *load_module(void)
{
	char folder[PATH_MAX], path[2 * PATH_MAX];
	Dl_info library;
	void *module;

	dladdr(keyway_open, &library);
	snprintf(folder, sizeof(folder), "%s", library.dli_fname);
	dirname(folder);
	snprintf(path, sizeof(path), "%s/" MODULE, folder);
	module = dlopen(path, RTLD_NOW);
	snprintf(path, sizeof(path), "%s/pkcs11/" MODULE, folder);
	module = module ?: dlopen(path, RTLD_NOW);
	if (!module)
		die(EXIT_FAILURE, "cannot load the PKCS#11 module: %s", dlerror());
	return module;
}

static struct input read_pin(const char *path)
{
	struct input pin;

	if (path)
		return input_read_line(input_open(path), "the PIN");
	pin = (struct input){ .bytes = allocated(OPENSSL_secure_zalloc(PEM_BUFSIZE)) };
	if (EVP_read_pw_string(pin.bytes, PEM_BUFSIZE - 1, "The user's PIN: ", 0))
		die(EXIT_FAILURE, "no PIN was given; use --pin-file");
	pin.length = strlen(pin.bytes);
	return pin;
}

static struct token log_in(const char *pin_file)
{
	typeof(&C_GetInterface) get_interface = dlsym(load_module(), "C_GetInterface");
	CK_INTERFACE *standard, *blobs;
	struct token token;
	struct input pin;

	if (!get_interface || get_interface(NULL, NULL, &standard, 0) ||
	    get_interface((CK_UTF8CHAR *)BLOBS_INTERFACE, &(CK_VERSION){ 1, 0 }, &blobs, 0))
		die(EXIT_FAILURE, "the PKCS#11 module is of another release than keywayctl");
	token = (struct token){ .standard = standard->pFunctionList,
				.blobs = blobs->pFunctionList };
	must(token.standard->C_Initialize(NULL) ?:
		     token.standard->C_OpenSession(0, CKF_SERIAL_SESSION | CKF_RW_SESSION, NULL,
						   NULL, &token.session),
	     "open the token");
	pin = read_pin(pin_file);
	must(token.standard->C_Login(token.session, CKU_USER, (CK_UTF8CHAR *)pin.bytes, pin.length),
	     "log in");
	input_wipe(&pin);
	return token;
}

/* Counts the private and secret keys that have those names, as far as two, and gives one. */
static CK_ULONG find_keys(const struct token *token, struct settings *settings,
			  CK_OBJECT_HANDLE *key)
{
	static const CK_OBJECT_CLASS kinds[] = { CKO_PRIVATE_KEY, CKO_SECRET_KEY };
	CK_OBJECT_HANDLE found[2];
	CK_ULONG count, all = 0;

	kw_for_each(kind, kinds) {
		settings->names[settings->name_count] = (CK_ATTRIBUTE){ CKA_CLASS, (void *)kind,
									sizeof(*kind) };
		must(token->standard->C_FindObjectsInit(token->session, settings->names, settings->name_count + 1) ?:
			     token->standard->C_FindObjects(token->session, found, ARRAY_SIZE(found), &count) ?:
			     token->standard->C_FindObjectsFinal(token->session),
		     "search the token");
		if (count)
			*key = found[0];
		all += count;
	}
	return all;
}

int key_to_token_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "label", required_argument, NULL, 'l' },
		{ "id", required_argument, NULL, 'i' },
		{ "pin-file", required_argument, NULL, 'P' },
		PASSPHRASE_FILE_OPTION,
		PASSPHRASE_FD_OPTION,
		{},
	};
	struct settings settings = parse(argc, argv, options);
	struct sealed_file file = sealed_read(settings.path, &settings.passphrase);
	struct token token = log_in(settings.pin_file);
	CK_OBJECT_HANDLE key;

	if (find_keys(&token, &settings, &key))
		die(EXIT_FAILURE, "the token already has a key of that name");
	must(token.blobs->put(token.session, file.found.key.bytes, file.found.key.length,
			      settings.names, settings.name_count),
	     "add the key");
	printf("%s: %s key copied to the token\n", file.input.name, type_word(&file.info).text);
	input_wipe(&settings.passphrase.text);
	sealed_free(&file);
	return EXIT_SUCCESS;
}

int key_from_token_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "label", required_argument, NULL, 'l' },
		{ "id", required_argument, NULL, 'i' },
		{ "pin-file", required_argument, NULL, 'P' },
		{ "force", no_argument, NULL, 'f' },
		{},
	};
	struct settings settings = parse(argc, argv, options);
	unsigned char blob[KEYWAY_SEALED_MAX];
	CK_OBJECT_HANDLE key = CK_INVALID_HANDLE;
	CK_ULONG count, length;
	struct token token;

	sealed_check_destination(settings.path, settings.mode);
	token = log_in(settings.pin_file);
	count = find_keys(&token, &settings, &key);
	if (count != 1)
		die(EXIT_FAILURE, "the token has %s key of that name",
		    count ? "more than one" : "no");
	must(token.blobs->get(token.session, key, blob, &length), "copy the key");
	sealed_write(settings.path, settings.mode, (struct keyway_field){ blob, length });
	printf("%s: sealed key copied from the token\n", settings.path);
	return EXIT_SUCCESS;
}
