// SPDX-License-Identifier: BSD-2-Clause
/* Opens and closes public and private keys, and says what the cards can do with them. */
#include <errno.h>

#include "afalg/afalg.h"
#include "dev/dev.h"

static int open_key(struct keyway *keyway, enum keyway_key_type type,
		    const struct keyway_field *fields, size_t count, enum kw_intent intent,
		    struct keyway_key **result)
{
	struct keyway_key *key;
	struct kw_shape shape;
	int obstacle, err = kw_check_shape(&shape, type, fields, count, intent);

	*result = NULL;
	if (err)
		return err;
	obstacle = kw_dev_obstacle(keyway);
	key = kw_key_new(keyway, shape.info->type, &shape, !obstacle);
	if (!key)
		return -ENOMEM;

	if (obstacle)
		err = kw_blame(keyway, kw_afalg_key_open(key, intent), obstacle);
	else
		err = kw_dev_key_open(&key, intent);
	if (err) {
		keyway_key_close(key);
		return err;
	}
	*result = key;
	return 0;
}

int keyway_key_import(struct keyway *keyway, enum keyway_key_type type,
		      const struct keyway_field *fields, size_t count, struct keyway_key **key)
{
	return open_key(keyway, type, fields, count, KW_INTENT_IMPORT, key);
}

int keyway_key_generate(struct keyway *keyway, enum keyway_key_type type,
			const struct keyway_field *fields, size_t count, struct keyway_key **key)
{
	return open_key(keyway, type, fields, count, KW_INTENT_GENERATE, key);
}

int keyway_key_transient(struct keyway *keyway, enum keyway_key_type type,
			 const struct keyway_field *fields, size_t count, struct keyway_key **key)
{
	return open_key(keyway, type, fields, count, KW_INTENT_TRANSIENT, key);
}

void keyway_key_close(struct keyway_key *key)
{
	if (!key)
		return;
	if (key->secret.over_dev)
		kw_dev_key_close(key);
	else
		kw_afalg_key_close(key);
}

size_t keyway_key_size(const struct keyway_key *key)
{
	return key->shape.size;
}

size_t keyway_result_size(const struct keyway_key *key, enum keyway_operation operation)
{
	return capability_for(key->shape.info, operation) ? kw_result_size(&key->shape, operation) :
							    0;
}

int keyway_check_support(struct keyway *keyway, enum keyway_key_type type,
			 enum keyway_operation operation)
{
	const struct kw_key_info *info = kw_key_info(type);
	uint32_t present = 0, wanted = info ? capability_for(info, operation) : 0;
	int obstacle, err;

	if (!wanted)
		return -EOPNOTSUPP;
	obstacle = kw_dev_obstacle(keyway);
	if (obstacle)
		err = kw_blame(keyway, kw_afalg_support(info, operation, &present), obstacle);
	else
		err = kw_link_capabilities(keyway, false, &present);
	if (err)
		return err;
	if (!present)
		return -ENODEV;
	return present & wanted ? 0 : -EOPNOTSUPP;
}
