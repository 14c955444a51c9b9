// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's target: turns steps into commands for the card's engine. */
#include <string.h>

#include "host.h"
#include "selftests/device/lib/oracle.h"
#include "step.h"

#define MAX_STEPS	 4
#define MAX_LENGTH	 0x1fff
#define MAX_FIELD_LENGTH 0x7ff
#define MAX_SEGMENTS	 0xff
#define GAP		 16

/* Where things are in the host's memory. */
struct layout {
	struct kw_command command;
	struct kw_segment src_list[MAX_SEGMENTS], dst_list[MAX_SEGMENTS];
	struct kw_key_header header;
	uint8_t fields[KW_KEY_FIELDS * MAX_FIELD_LENGTH];
	uint8_t src[MAX_LENGTH + MAX_SEGMENTS * GAP];
	uint8_t dst[MAX_LENGTH + UINT8_MAX + MAX_SEGMENTS * GAP];
	uint32_t mark;
	uint8_t backup[MAX_LENGTH];
};

_Static_assert(sizeof(struct layout) <= HOST_SIZE, "the layout must fit");

static struct host host __attribute__((aligned(8)));
static struct layout *const layout = (struct layout *)host.before;
static unsigned long successes[UINT8_MAX + 1];

static uint64_t addr_of(const void *pointer)
{
	return HOST_BASE + ((const uint8_t *)pointer - host.before);
}

/* Zeros follow the end of the input. */
static void take(struct bytes *input, void *to, size_t length)
{
	size_t there = length < input->length ? length : input->length;

	memcpy(to, input->data, there);
	memset((uint8_t *)to + there, 0, length - there);
	*input = bytes_slice(*input, there, input->length - there);
}

static struct kw_buffer describe(const uint8_t *start, uint32_t length, uint32_t segments,
				 struct kw_segment *list)
{
	uint32_t left = length;

	if (segments > length)
		segments = length;
	for (uint32_t i = 0; i < segments; i++) {
		list[i] = (struct kw_segment){ addr_of(start), left / (segments - i), 0 };
		start += list[i].length + GAP;
		left -= list[i].length;
	}
	return (struct kw_buffer){ addr_of(segments ? (void *)list : start), length, segments, 0 };
}

enum direction {
	INTO_HOST,
	OUT_OF_HOST
};

static void move(const struct kw_buffer *buffer, uint8_t *flat, enum direction direction)
{
	struct kw_segment whole = { buffer->addr, buffer->length, 0 };
	const struct kw_segment *segment = buffer->segments ?
						   (void *)&host.before[buffer->addr - HOST_BASE] :
						   &whole;

	for (size_t done = 0; done < buffer->length; done += segment++->length) {
		if (direction == INTO_HOST)
			memcpy(&host.before[segment->addr - HOST_BASE], flat + done,
			       segment->length);
		else
			memcpy(flat + done, &host.after[segment->addr - HOST_BASE],
			       segment->length);
	}
}

static size_t dst_length_of(const struct step *step, size_t src_length)
{
	const struct kw_cipher_params *params = &step->params.cipher;
	size_t length = src_length - params->assoc_length;

	if (class_of(step->opcode) == KW_CLASS_PUBKEY)
		length = step->dst_room;
	else if (step->flags & KW_FLAG_DECRYPT)
		length -= params->tag_length;
	else
		length += params->tag_length;
	return (length - step->dst_shortfall) & MAX_LENGTH;
}

/* Replaces the key in the layout, unless the blob would not fit there. */
static void seal_key(struct request *request, uint8_t uses)
{
	struct bytes master = host_master_key(request->opcode == KW_OP_RESEAL);
	struct key sealed = blob_key(
		blob_seal(master, master_fingerprint(master), key_decode(request->key), uses));
	struct bytes encoded = key_encode(&sealed);

	if (encoded.length <= sizeof(layout->fields)) {
		memcpy(request->key.data, encoded.data, encoded.length);
		request->key.length = encoded.length;
	}
}

static struct request read_request(const struct step *step, struct bytes *input)
{
	static uint8_t src[MAX_LENGTH];
	struct request request = {
		.opcode = step->opcode,
		.flags = step->flags,
		.key_tag = step->key_tag % 4,
		.key.data = layout->fields,
		.src = { src, step->src_length & MAX_LENGTH },
		.dst_length = dst_length_of(step, step->src_length & MAX_LENGTH),
		.params = step->params,
	};

	layout->header.type = step->key_type;
	for (int i = 0; i < KW_KEY_FIELDS; i++) {
		layout->header.length[i] = step->field_length[i] & MAX_FIELD_LENGTH;
		request.key.length += layout->header.length[i];
	}
	take(input, request.key.data, request.key.length);
	take(input, request.src.data, request.src.length);
	if (step->key_type) {
		request.key.data -= sizeof(layout->header);
		request.key.length += sizeof(layout->header);
		if (step->options & STEP_SEALED)
			seal_key(&request, step->sealed_uses);
	}
	return request;
}

static void lay_out(const struct step *step, const struct request *request)
{
	struct kw_command *command = &layout->command;

	*command = command_outline(request);
	command->id = step->dst_room;
	command->key_addr = addr_of(request->key.data);
	command->src = describe(layout->src, request->src.length, step->src_segments,
				layout->src_list);
	command->dst = describe(layout->dst, request->dst_length, step->dst_segments,
				layout->dst_list);
	move(&command->src, request->src.data, INTO_HOST);
	if (step->options & STEP_IN_PLACE && command->dst.length == command->src.length)
		command->dst = command->src;
	if (step->options & STEP_BACKUP) {
		command->backup_addr = addr_of(layout->backup);
		command->backup_mark_addr = addr_of(&layout->mark);
	}
}

static bool apply_damage(const struct step *step)
{
	const struct bytes targets[] = {
		{ (uint8_t *)&layout->command, sizeof(layout->command) },
		{ (uint8_t *)layout->src_list, 4 * sizeof(struct kw_segment) },
		{ (uint8_t *)layout->dst_list, 4 * sizeof(struct kw_segment) },
		{ (uint8_t *)&layout->header, sizeof(layout->header) },
	};
	bool damaged = false;

	for (size_t i = 0; i < ARRAY_SIZE(step->damage); i++) {
		struct bytes target = targets[(step->damage[i].offset >> 8) % ARRAY_SIZE(targets)];
		size_t offset = step->damage[i].offset & 0xff;

		target.data[offset % target.length] ^= step->damage[i].flip;
		target.data[(offset + 1) % target.length] ^= step->damage[i].flip >> 8;
		damaged |= step->damage[i].flip;
	}
	return damaged;
}

/* Encrypting the plaintext, whichever side it is on, must give the ciphertext. */
static void check_cipher(struct request request)
{
	static uint8_t plaintext[MAX_LENGTH], dst[MAX_LENGTH];
	struct bytes ciphertext = { dst, request.dst_length }, expected;
	size_t assoc_length = request.params.cipher.assoc_length;

	if (request.flags & KW_FLAG_TYPED_KEY)
		request.key = key_decode(request.key).field[0];
	move(&layout->command.dst, dst, OUT_OF_HOST);
	if (layout->command.backup_addr)
		CHECK(!memcmp(host.after + offsetof(struct layout, backup), request.src.data,
			      request.src.length) &&
		      host.after[offsetof(struct layout, mark)] == 1);
	if (request.flags & KW_FLAG_DECRYPT) {
		memcpy(plaintext, request.src.data, assoc_length);
		memcpy(plaintext + assoc_length, dst, request.dst_length);
		ciphertext = bytes_slice(request.src, assoc_length,
					 request.src.length - assoc_length);
		request.src = (struct bytes){ plaintext, assoc_length + request.dst_length };
	}
	expected = oracle_encrypt(&request);
	CHECK(bytes_equal(expected, ciphertext));
}

/* A blob that the card accepted must be authentic, and so must one that it gave. */
static void check_blobs(const struct request *request, uint32_t result_length)
{
	static uint8_t dst[MAX_LENGTH];
	struct bytes result = { dst, result_length };
	struct key key = key_decode(request->key);
	uint8_t uses = request->params.seal.uses;

	if (key.type == KW_KEY_SEALED) {
		CHECK(blob_open(host_master_key(false), key.field[0]).type ||
		      (request->opcode == KW_OP_RESEAL &&
		       blob_open(host_master_key(true), key.field[0]).type));
		uses = blob_header(key.field[0]).uses;
		CHECK(request->opcode != KW_OP_SIGN || uses & KW_USE_SIGN);
		CHECK(request->opcode != KW_OP_RSA_DECRYPT || uses & KW_USE_DECRYPT);
		CHECK(request->opcode != KW_OP_AGREE || uses & KW_USE_AGREE);
	}
	if (request->opcode >= KW_OP_SEAL) {
		move(&layout->command.dst, dst, OUT_OF_HOST);
		CHECK(blob_open(host_master_key(false), result).type);
		CHECK(blob_header(result).uses == uses);
	}
}

/* Each would cost seconds, on the same path as the smallest. */
static bool generates_large_rsa_key(const struct kw_command *command)
{
	return command->opcode == KW_OP_GENERATE_SEALED &&
	       command->params.seal.rsa_bits > KW_RSA_MIN_BITS &&
	       command->params.seal.rsa_bits <= KW_RSA_MAX_BITS;
}

static void run_step(struct bytes *input)
{
	KwDeath death = KW_DEATH_NONE;
	struct request request;
	enum kw_class class_id;
	KwOutcome outcome;
	struct step step;
	bool damaged;

	take(input, &step, sizeof(step));
	memset(host.before, 0, sizeof(host.before));
	request = read_request(&step, input);
	lay_out(&step, &request);
	damaged = apply_damage(&step);
	if (generates_large_rsa_key(&layout->command))
		return;

	class_id = class_of(step.opcode) ^ !!(step.options & STEP_OTHER_CLASS);
	host.shuffled_pages = step.options & STEP_SHUFFLED_PAGES;
	host.reset_meanwhile = step.options & STEP_RESET_MEANWHILE;
	if (step.options & (STEP_DIE_IN_BACKUP | STEP_DIE_IN_WRITE))
		death = step.options & STEP_DIE_IN_BACKUP ? KW_DEATH_MID_BACKUP :
							    KW_DEATH_MID_WRITE;
	outcome = host_execute(&host, class_id, &layout->command, death);
	if (outcome.completion.status != KW_STATUS_OK)
		return;
	successes[layout->command.opcode]++;
	if (step.opcode == KW_OP_FORGET || damaged || request.key_tag)
		return;
	if (class_id == KW_CLASS_BULK)
		check_cipher(request);
	else
		check_blobs(&request, outcome.completion.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { (uint8_t *)data, size };

	for (int i = 0; i < MAX_STEPS && input.length; i++)
		run_step(&input);
	host_forget_keys();
	bytes_release(0);
	return 0;
}

static void __attribute__((destructor)) report_successes(void)
{
	for (size_t opcode = 0; opcode < ARRAY_SIZE(successes); opcode++)
		if (successes[opcode])
			printf("opcode 0x%02zx succeeded %lu times\n", opcode, successes[opcode]);
}
