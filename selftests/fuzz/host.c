// SPDX-License-Identifier: GPL-2.0
/*
 * Memory is poisoned except while the engine has it mapped, so ASan reports a
 * stray read or a pointer kept past release(). libcrypto is not instrumented, so
 * writes are also found by comparing.
 */
#include "host.h"

#include <sanitizer/asan_interface.h>
#include <string.h>

#define PAGE_BYTES 256

static KwKeyCache *caches[KW_CLASSES];
static KwEngine *engines[KW_CLASSES];
static KwVault *vault;
static const struct host *running;
static bool released;

/* What the engine works on, and the same with only the writes that it has reported. */
static uint8_t ram[HOST_SIZE], reported[HOST_SIZE];

static size_t place_of(size_t offset)
{
	return running->shuffled_pages ? offset ^ PAGE_BYTES : offset;
}

static void copy_pages(uint8_t *to, const uint8_t *from)
{
	for (size_t offset = 0; offset < HOST_SIZE; offset += PAGE_BYTES)
		memcpy(to + offset, from + place_of(offset), PAGE_BYTES);
}

static void *map(KwMemory *memory, uint64_t addr, size_t *length, bool write)
{
	size_t run = running->shuffled_pages ? PAGE_BYTES : HOST_SIZE;
	uint64_t offset = addr - HOST_BASE;

	CHECK(!released && *length);
	if (offset >= HOST_SIZE)
		return NULL;
	if (*length > run - offset % run)
		*length = run - offset % run;
	ASAN_UNPOISON_MEMORY_REGION(ram + place_of(offset), *length);
	return ram + place_of(offset);
}

static void written(KwMemory *memory, void *start, size_t length)
{
	CHECK(!released);
	memcpy(reported + ((uint8_t *)start - ram), start, length);
}

static void release(KwMemory *memory)
{
	CHECK(!released);
	released = true;
	ASAN_POISON_MEMORY_REGION(ram, sizeof(ram));
}

static bool acquire(KwMemory *memory)
{
	CHECK(released);
	released = running->reset_meanwhile;
	return !released;
}

struct bytes host_master_key(bool previous)
{
	static uint8_t keys[2][KW_MASTER_KEY_BYTES];
	static bool loaded;

	if (!loaded) {
		memcpy(keys[0], master_key(MASTER_KEY_FILE).data, sizeof(keys[0]));
		memcpy(keys[1], master_key(OTHER_MASTER_KEY_FILE).data, sizeof(keys[1]));
		loaded = true;
	}
	return (struct bytes){ keys[previous], sizeof(keys[previous]) };
}

static KwEngine *engine_of(enum kw_class class_id)
{
	static KwMemory memory = { map, written, release, acquire };

	if (!vault) {
		vault = kw_vault_new(host_master_key(false).data, host_master_key(true).data);
		CHECK(vault);
	}
	if (!engines[class_id]) {
		caches[class_id] = kw_cache_new(KW_CACHE_KEYS);
		engines[class_id] = kw_engine_new(class_id, kw_engine_available_caps(),
						  caches[class_id], vault, &memory);
		CHECK(caches[class_id] && engines[class_id]);
	}
	return engines[class_id];
}

static void allow(uint8_t *expected, uint64_t addr, uint64_t length)
{
	uint64_t offset = addr - HOST_BASE;

	if (offset < HOST_SIZE && length <= HOST_SIZE - offset)
		memcpy(expected + offset, running->after + offset, length);
}

static void allow_start_of(uint8_t *expected, const struct kw_buffer *buffer, uint32_t length)
{
	if (!buffer->segments)
		allow(expected, buffer->addr, length);
	for (size_t i = 0; i < buffer->segments && length; i++) {
		struct kw_segment segment;
		uint64_t offset = buffer->addr + i * sizeof(segment) - HOST_BASE;

		CHECK(offset <= HOST_SIZE - sizeof(segment));
		memcpy(&segment, running->before + offset, sizeof(segment));
		if (segment.length > length)
			segment.length = length;
		allow(expected, segment.addr, segment.length);
		length -= segment.length;
	}
}

static void check_writes(enum kw_class class_id, const struct kw_command *command,
			 const KwOutcome *outcome)
{
	static uint8_t expected[HOST_SIZE];
	uint16_t status = outcome->completion.status;

	memcpy(expected, running->before, HOST_SIZE);
	if (class_id == KW_CLASS_PUBKEY && status == KW_STATUS_OK) {
		allow_start_of(expected, &command->dst, outcome->completion.length);
	} else if (class_id == KW_CLASS_BULK && command->opcode != KW_OP_FORGET &&
		   (status == KW_STATUS_OK || status == KW_STATUS_BAD_TAG || outcome->died)) {
		allow_start_of(expected, &command->dst, command->dst.length);
		if (command->backup_addr) {
			allow(expected, command->backup_addr, command->src.length);
			allow(expected, command->backup_mark_addr, sizeof(uint32_t));
		}
	}
	CHECK(!memcmp(expected, running->after, HOST_SIZE));
	/* Migration would miss a write that was not reported. */
	CHECK(!memcmp(reported, ram, HOST_SIZE));
}

static void check_completion(const struct kw_command *command, const KwOutcome *outcome)
{
	const struct kw_completion *completion = &outcome->completion;

	CHECK(completion->id == command->id && !completion->reserved && !completion->phase);
	CHECK(completion->status <= KW_STATUS_EXPIRED);
	/* No command may be able to cause an internal error. */
	CHECK(completion->status != KW_STATUS_INTERNAL || outcome->died || released);
	if (completion->status == KW_STATUS_OK)
		CHECK(completion->length <= command->dst.length);
	else if (completion->status == KW_STATUS_SHORT_OUTPUT)
		CHECK(completion->length > command->dst.length);
	else
		CHECK(!completion->length);
}

KwOutcome host_execute(struct host *host, enum kw_class class_id, const struct kw_command *command,
		       KwDeath death)
{
	KwOutcome outcome;

	running = host;
	released = false;
	copy_pages(ram, host->before);
	memcpy(reported, ram, HOST_SIZE);

	ASAN_POISON_MEMORY_REGION(ram, sizeof(ram));
	kw_engine_execute(engine_of(class_id), command, death, &outcome);
	ASAN_UNPOISON_MEMORY_REGION(ram, sizeof(ram));

	copy_pages(host->after, ram);
	check_completion(command, &outcome);
	check_writes(class_id, command, &outcome);
	return outcome;
}

void host_forget_keys(void)
{
	for (int class_id = 0; class_id < KW_CLASSES; class_id++)
		if (caches[class_id])
			CHECK(kw_cache_forget(caches[class_id], 0) &&
			      !kw_cache_count(caches[class_id]));
}
