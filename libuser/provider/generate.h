/* SPDX-License-Identifier: BSD-2-Clause */
/* The key managers' calls for making keys and groups. */
#ifndef KEYWAY_PROVIDER_GENERATE_H
#define KEYWAY_PROVIDER_GENERATE_H

#include "shared/key.h"

struct generation;

struct generation *generation_new(struct provider *provider, const struct algorithm *algorithm,
				  int selection, const OSSL_PARAM params[]);
const OSSL_PARAM *generation_settable(const struct generation *generation,
				      const struct provider *provider, enum key_kind kind);

OSSL_FUNC_keymgmt_gen_set_template_fn generation_set_template;
OSSL_FUNC_keymgmt_gen_set_params_fn generation_set_params;
OSSL_FUNC_keymgmt_gen_fn generate;
OSSL_FUNC_keymgmt_gen_cleanup_fn generation_free;

#endif /* KEYWAY_PROVIDER_GENERATE_H */
