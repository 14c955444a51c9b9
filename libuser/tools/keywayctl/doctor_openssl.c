// SPDX-License-Identifier: BSD-2-Clause
/* Do programs that start with this environment get our provider? Load the settings as they would. */
#include <errno.h>
#include <limits.h>
#include <openssl/conf.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <string.h>
#include <unistd.h>

#include "doctor.h"

#define PROVIDER "keyway"
#define EXAMPLE	 "Keyway's examples/openssl.cnf"

static void explain_error(void)
{
	const char *detail = "";
	unsigned long error = ERR_peek_error_data(&detail, NULL);

	if (error)
		advise("OpenSSL says: %s%s%s", ERR_reason_error_string(error) ?: "error",
		       *detail ? ": " : "", detail);
}

/* The name of our provider's section, if a list of providers has one. */
static const char *our_section(const CONF *settings)
{
	const char *start = NCONF_get_string(settings, NULL, "openssl_conf"), *section = NULL;
	void *modules = start ? NCONF_get_section(settings, start) : NULL;

	/* A second list is called "providers.SOMETHING". */
	for (int i = 0; i < sk_CONF_VALUE_num(modules) && !section; i++) {
		const CONF_VALUE *module = sk_CONF_VALUE_value(modules, i);

		if (!strncmp(module->name, "providers", strlen("providers")))
			section = NCONF_get_string(settings, module->value, PROVIDER);
	}
	return section;
}

/* OpenSSL may go on without a provider that fails to load, and then keeps no record of why. */
static void advise_on_loading(const CONF *settings, const char *section)
{
	const char *folder = secure_getenv("OPENSSL_MODULES") ?:
				     OPENSSL_info(OPENSSL_INFO_MODULES_DIR);
	const char *module = NCONF_get_string(settings, section, "module") ?: PROVIDER ".so";
	char path[PATH_MAX];

	if (*module == '/')
		snprintf(path, sizeof(path), "%s", module);
	else
		snprintf(path, sizeof(path), "%s/%s", folder, module);

	if (!*(NCONF_get_string(settings, section, "activate") ?: ""))
		advise("[%s] needs 'activate = 1'", section);
	else if (access(path, R_OK))
		advise("%s: %s; install it, or give its path as 'module ='", path, strerror(errno));
	else
		advise("check that 'offload' in [%s] is auto or always, and run 'ldd %s'", section,
		       path);
}

static void explain_absence(const char *file, const CONF *settings)
{
	const char *section = our_section(settings);

	if (section) {
		find(FINDING_PROBLEM, "%s names the provider, but does not get it loaded", file);
		advise_on_loading(settings, section);
	} else if (NCONF_get_string(settings, "openssl_init", "providers." PROVIDER) &&
		   strcmp(NCONF_get_string(settings, NULL, "openssl_conf") ?: "", "openssl_init") !=
			   0) {
		find(FINDING_PROBLEM, "%s adds the provider to a section that is not in use", file);
		advise("change its [openssl_init] to the section that the system's 'openssl_conf' names");
	} else {
		find(FINDING_NOTE,
		     "%s does not load the provider, so OpenSSL does not use the cards", file);
		advise("name " EXAMPLE " in the server's OPENSSL_CONF, or include it at the end");
	}
}

static void check_preference(const char *file)
{
	EVP_KEYMGMT *keys = EVP_KEYMGMT_fetch(NULL, "RSA", NULL);
	EVP_MD *digest = EVP_MD_fetch(NULL, "SHA256", NULL);

	if (!digest) {
		find(FINDING_PROBLEM, "%s leaves OpenSSL with nothing but our provider", file);
		advise("keep the '?' in '?provider=" PROVIDER "'");
	} else if (!keys || strcmp(OSSL_PROVIDER_get0_name(EVP_KEYMGMT_get0_provider(keys)),
				   PROVIDER) != 0) {
		find(FINDING_PROBLEM, "%s loads the provider, but does not prefer it", file);
		advise("add '?provider=" PROVIDER
		       "' to default_properties; if the system's settings have that line, add it there");
	} else {
		find(FINDING_OK, "%s loads the provider and prefers it", file);
	}
	EVP_MD_free(digest);
	EVP_KEYMGMT_free(keys);
}

void check_openssl(void)
{
	char *file = allocated(CONF_get1_default_config_file());
	CONF *settings = allocated(NCONF_new(NULL));

	if (access(file, R_OK)) {
		find(secure_getenv("OPENSSL_CONF") && *file ? FINDING_PROBLEM : FINDING_NOTE,
		     "OpenSSL cannot read its settings, '%s': %s", file, strerror(errno));
		advise("name " EXAMPLE " in OPENSSL_CONF");
	} else if (NCONF_load(settings, file, NULL) <= 0 ||
		   CONF_modules_load(settings, NULL, CONF_MFLAGS_DEFAULT_SECTION) <= 0) {
		find(FINDING_PROBLEM, "OpenSSL cannot apply %s", file);
		explain_error();
	} else if (!OSSL_PROVIDER_available(NULL, PROVIDER)) {
		explain_absence(file, settings);
	} else if (!OSSL_PROVIDER_available(NULL, "default")) {
		find(FINDING_PROBLEM, "%s leaves the default provider off, so ours does no work",
		     file);
		advise("activate the default one too, unless the system forbids it, as for FIPS");
	} else {
		check_preference(file);
	}
	NCONF_free(settings);
	OPENSSL_free(file);
}
