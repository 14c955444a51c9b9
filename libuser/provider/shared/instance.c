// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include "instance.h"

int provider_error_at(const char *file, int line, const char *function,
		      const struct provider *provider, enum reason reason, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	provider->core.new_error(provider->handle);
	provider->core.set_error_place(provider->handle, file, line, function);
	provider->core.set_error(provider->handle, reason, format, arguments);
	va_end(arguments);
	return 0;
}

/* PostgreSQL and Python show only an error's reason, so each common cause has its own. */
static enum reason sealed_reason(int err)
{
	switch (err) {
	case -EILSEQ:
		return REASON_SEALED_DAMAGED;
	case -EPROTO:
		return REASON_SEALED_TOO_NEW;
	case -ENOKEY:
	case -ENOMEDIUM:
		return REASON_SEALED_OTHER_MASTER;
	case -ESTALE:
		return REASON_SEALED_PREVIOUS_MASTER;
	case -EKEYREVOKED:
		return REASON_SEALED_REVOKED;
	case -EKEYEXPIRED:
		return REASON_SEALED_EXPIRED;
	case -EACCES:
		return REASON_SEALED_NO_PERMISSION;
	case -ENODEV:
	case -ENOPKG:
	case -ENXIO:
		return REASON_SEALED_NO_CARD;
	}
	return REASON_SEALED_UNUSABLE;
}

int provider_sealed_error(const struct provider *provider, int err)
{
	return provider_error(provider, sealed_reason(err), "%s", keyway_strerror(err));
}

bool provider_insist_on_default(const struct provider *provider)
{
	return provider_allows_default(provider) ||
	       provider_error(provider, REASON_NO_DEFAULT_PROVIDER,
			      "the program has unloaded or excluded it");
}
