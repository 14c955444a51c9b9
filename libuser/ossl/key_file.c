// SPDX-License-Identifier: BSD-2-Clause
#include <endian.h>
#include <openssl/pem.h>
#include <string.h>

#include "key_file.h"
#include "libuser/lib/keyway.h"
#include "uapi/keyway_sealed.h"

bool key_block_read_pem(BIO *file, struct key_block *block)
{
	*block = (struct key_block){};
	if (PEM_read_bio_ex(file, &block->label, &block->headers, &block->bytes, &block->length,
			    PEM_FLAG_SECURE | PEM_FLAG_EAY_COMPATIBLE) > 0)
		return true;
	/* OpenSSL has freed these, and some versions leave them set. */
	*block = (struct key_block){};
	return false;
}

bool key_block_read_blob(BIO *file, struct key_block *block)
{
	/* One byte more shows that a file is too long. */
	const size_t room = KEYWAY_SEALED_MAX + 1;
	size_t length = 0;

	*block = (struct key_block){ .bytes = OPENSSL_secure_malloc(room) };
	if (!block->bytes)
		return false;
	if (BIO_read_ex(file, block->bytes, room, &length))
		block->length = length;
	if (key_block_is_sealed(block))
		return true;
	key_block_wipe(block);
	return false;
}

bool key_block_is_sealed(const struct key_block *block)
{
	const uint32_t magic = htole32(KW_SEALED_MAGIC);

	if (block->label)
		return !strcmp(block->label, KEYWAY_SEALED_PEM);
	return block->length >= (long)sizeof(magic) && !memcmp(block->bytes, &magic, sizeof(magic));
}

void key_block_wipe(struct key_block *block)
{
	OPENSSL_secure_free(block->label);
	OPENSSL_secure_free(block->headers);
	OPENSSL_secure_clear_free(block->bytes, block->length);
	*block = (struct key_block){};
}
