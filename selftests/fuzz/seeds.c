// SPDX-License-Identifier: GPL-2.0
/* Usage: seeds FOLDER. Writes inputs that take the engine down each path to success. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "selftests/device/lib/blob.h"
#include "selftests/device/lib/samples.h"
#include "step.h"

static struct bytes encode(const struct request *request, struct step step)
{
	struct bytes fields = request->key;

	step.opcode = request->opcode;
	step.flags = request->flags;
	step.src_length = request->src.length;
	step.dst_room = request->dst_length;
	step.params = request->params;
	step.field_length[0] = fields.length;
	if (class_of(request->opcode) == KW_CLASS_PUBKEY || request->flags & KW_FLAG_TYPED_KEY) {
		struct kw_key_header header;

		memcpy(&header, fields.data, sizeof(header));
		memcpy(step.field_length, header.length, sizeof(header.length));
		fields = bytes_slice(fields, sizeof(header), fields.length - sizeof(header));
		step.key_type = header.type;
		step.options &= ~STEP_BACKUP;
	}
	return bytes_join(bytes_copy(&step, sizeof(step)), bytes_join(fields, request->src));
}

static void save(const char *kind, unsigned int number, struct bytes input)
{
	char name[32];
	FILE *file;

	snprintf(name, sizeof(name), "%s-%u", kind, number);
	file = fopen(name, "we");
	if (!file || fwrite(input.data, input.length, 1, file) != 1 || fclose(file))
		die("cannot write %s: %m", name);
}

int main(int argc, char **argv)
{
	const struct samples *samples = samples_get();
	const struct step plain = {}, cached = { .key_tag = 1 };
	const struct step sealed = { .options = STEP_SEALED, .sealed_uses = KW_USE_SIGN };
	struct request generate_rsa = seal_request(KW_OP_GENERATE_SEALED,
						   &(struct key){ .type = KW_KEY_RSA }, KW_USE_SIGN,
						   KW_RSA_MIN_BITS);
	const struct step scattered = {
		.options = STEP_IN_PLACE | STEP_BACKUP | STEP_SHUFFLED_PAGES,
		.src_segments = 3,
		.dst_segments = 5,
	};

	if (argc != 2)
		die("usage: %s FOLDER", argv[0]);
	if (chdir(argv[1]))
		die("%s: %m", argv[1]);
	for (unsigned int i = 0; i < samples->count; i++) {
		const struct request *request = &samples->request[i];
		const struct request *next = &samples->request[(i + 1) % samples->count];
		struct request typed = with_typed_key(*request);

		save("plain", i, encode(request, plain));
		save("scattered", i, encode(request, scattered));
		save("cached", i, bytes_join(encode(request, cached), encode(next, cached)));
		if (class_of(request->opcode) == KW_CLASS_PUBKEY)
			save("sealed", i, encode(request, sealed));
		else
			save("typed", i, encode(&typed, plain));
	}
	save("generate", 0, encode(&generate_rsa, plain));
	return 0;
}
