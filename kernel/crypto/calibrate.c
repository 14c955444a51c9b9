// SPDX-License-Identifier: GPL-2.0
/*
 * Measures what a cipher costs the CPU, done there or on a card, and sets the
 * sizes at which offload=auto changes over.
 *
 * Every figure is the least of several short timings, so a busy machine does not
 * inflate it. Only those of a polled and a lone request depend on when the card answers.
 * Each round has requests of its own: at an unlucky address, all of them can cost double.
 */
#include <crypto/aes.h>
#include <linux/irq_work.h>
#include <linux/kernel_stat.h>
#include <linux/random.h>
#include <linux/sched/clock.h>
#include <linux/tick.h>

#include "calibrate.h"
#include "kernel/route/policy.h"

#define KW_SMALL	64
#define KW_LARGE	SZ_8K
#define KW_BUFFER	(KW_LARGE + AES_BLOCK_SIZE)
#define KW_RUNS		6
#define KW_RUNS_NS	(3 * NSEC_PER_MSEC) /* a slow card gets fewer runs */
#define KW_ROUNDS	5
#define KW_ROUNDS_NS	(100 * NSEC_PER_MSEC) /* and fewer rounds */
#define KW_MIN_SLEEP_NS (2 * NSEC_PER_USEC)
#define KW_MAX_SLEEP_NS (100 * NSEC_PER_USEC)
#define KW_BUSY_SLEEPS	3 /* the most that a wait can cost while the CPU has other work */
#define KW_IDLE_SLEEPS	8 /* and with going idle */

/* Nanoseconds at KW_SMALL and KW_LARGE bytes; other sizes lie on the line through them. */
struct kw_cost {
	s64 small;
	s64 large;
};

/* The least so far of each; S64_MAX before the first. */
struct kw_timings {
	struct kw_cost cpu;
	struct kw_cost poll;
	s64 sleep;
	s64 submit;
	s64 alone;
	bool idled; /* during the least of "alone" */
};

/* A request to a card. */
struct kw_trial {
	struct kw_request req;
	struct crypto_wait wait;
};

struct kw_bench {
	const struct kw_algorithm *cipher;
	struct scatterlist src;
	struct scatterlist dst;
	u8 iv[AES_BLOCK_SIZE];
	u8 key_bytes[KW_AES_KEY_SPACE];
	struct kw_key key;
	struct skcipher_request *skcipher;
	struct aead_request *aead;
	struct kw_trial trials[KW_BATCH];
	struct crypto_wait wait;
	struct irq_work interrupt;
	struct work_struct task;
};

static void kw_keep_least(s64 *least, u64 start)
{
	*least = min_t(s64, *least, max_t(s64, local_clock() - start, 1));
}

static void kw_on_interrupt(struct irq_work *interrupt)
{
	struct kw_bench *bench = container_of(interrupt, struct kw_bench, interrupt);

	queue_work(system_highpri_wq, &bench->task);
}

static void kw_on_task(struct work_struct *task)
{
	complete(&container_of(task, struct kw_bench, task)->wait.completion);
}

/* The cost of waiting for a card: an interrupt, a sleep and a wake-up, here without the wait. */
static void kw_time_sleep(struct kw_bench *bench, s64 *least)
{
	unsigned int run;

	init_irq_work(&bench->interrupt, kw_on_interrupt);
	INIT_WORK(&bench->task, kw_on_task);
	for (run = 0; run < KW_RUNS; run++) {
		u64 start = local_clock();

		irq_work_queue(&bench->interrupt);
		crypto_wait_req(-EINPROGRESS, &bench->wait);
		kw_keep_least(least, start);
	}
	irq_work_sync(&bench->interrupt);
	flush_work(&bench->task);
	/* Where a CPU cannot interrupt itself, the wait was for the next tick. */
	*least = clamp_t(s64, *least, KW_MIN_SLEEP_NS, KW_MAX_SLEEP_NS);
}

static int kw_encrypt_on_cpu(struct kw_bench *bench, u32 length)
{
	if (bench->aead) {
		aead_request_set_crypt(bench->aead, &bench->src, &bench->dst, length, bench->iv);
		return crypto_aead_encrypt(bench->aead);
	}
	skcipher_request_set_crypt(bench->skcipher, &bench->src, &bench->dst, length, bench->iv);
	return crypto_skcipher_encrypt(bench->skcipher);
}

static int kw_time_cpu(struct kw_bench *bench, u32 length, s64 *least)
{
	unsigned int run;
	int err = 0;

	for (run = 0; run < KW_RUNS && !err; run++) {
		u64 start = local_clock();

		err = crypto_wait_req(kw_encrypt_on_cpu(bench, length), &bench->wait);
		kw_keep_least(least, start);
	}
	return err;
}

static int kw_measure_skcipher(struct kw_bench *bench, struct kw_cost *cpu)
{
	const char *name = bench->cipher->skcipher.base.cra_name;
	struct crypto_skcipher *tfm = crypto_alloc_skcipher(name, 0, KW_SOFTWARE_CIPHER_MASK);
	int err = -ENOMEM;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	bench->skcipher = skcipher_request_alloc(tfm, GFP_KERNEL);
	if (bench->skcipher) {
		skcipher_request_set_callback(bench->skcipher, CRYPTO_TFM_REQ_MAY_BACKLOG,
					      crypto_req_done, &bench->wait);
		err = crypto_skcipher_setkey(tfm, bench->key.data, bench->key.length);
		if (!err)
			err = kw_time_cpu(bench, KW_SMALL, &cpu->small);
		if (!err)
			err = kw_time_cpu(bench, KW_LARGE, &cpu->large);
	}
	skcipher_request_free(bench->skcipher);
	crypto_free_skcipher(tfm);
	return err;
}

static int kw_measure_aead(struct kw_bench *bench, struct kw_cost *cpu)
{
	const char *name = bench->cipher->aead.base.cra_name;
	struct crypto_aead *tfm = crypto_alloc_aead(name, 0, KW_SOFTWARE_CIPHER_MASK);
	int err = -ENOMEM;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	bench->aead = aead_request_alloc(tfm, GFP_KERNEL);
	if (bench->aead) {
		aead_request_set_callback(bench->aead, CRYPTO_TFM_REQ_MAY_BACKLOG, crypto_req_done,
					  &bench->wait);
		aead_request_set_ad(bench->aead, 0);
		err = crypto_aead_setkey(tfm, bench->key.data, bench->key.length);
		if (!err)
			err = kw_time_cpu(bench, KW_SMALL, &cpu->small);
		if (!err)
			err = kw_time_cpu(bench, KW_LARGE, &cpu->large);
	}
	aead_request_free(bench->aead);
	crypto_free_aead(tfm);
	return err;
}

static void kw_card_done(struct kw_request *req, int err)
{
	struct kw_trial *trial = container_of(req, struct kw_trial, req);

	trial->wait.err = err;
	complete(&trial->wait.completion);
}

static const struct kw_request_ops kw_trial_ops = { .complete = kw_card_done };

static int kw_submit_trial(struct kw_bench *bench, struct kw_trial *trial, u32 length, u8 options)
{
	u8 tag_length = bench->cipher->type == KW_AEAD ? AES_BLOCK_SIZE : 0;
	/* Small trials run together, each in cache lines of its own. */
	u32 offset = (trial - bench->trials) * (KW_LARGE / KW_BATCH);

	trial->req = (struct kw_request){
		.ops = &kw_trial_ops,
		.key = &bench->key,
		.src = { .sg = &bench->src, .offset = offset, .length = length },
		.dst = { .sg = &bench->dst, .offset = offset, .length = length + tag_length },
		.params.cipher.tag_length = tag_length,
		.capability = bench->cipher->capability,
		.opcode = bench->cipher->opcode,
		.options = KW_REQ_INTERNAL | KW_REQ_PREFER_CARD | KW_REQ_ACCEPTED | options,
	};
	return kw_dispatch(&trial->req);
}

/* In a burst, so that most are free of the doorbell that wakes the engine. */
static int kw_time_submission(struct kw_bench *bench, s64 *least)
{
	int results[KW_BATCH], err = 0;
	unsigned int i;

	for (i = 0; i < KW_BATCH; i++) {
		u64 start;

		crypto_init_wait(&bench->trials[i].wait);
		start = local_clock();
		results[i] = kw_submit_trial(bench, &bench->trials[i], KW_SMALL, 0);
		kw_keep_least(least, start);
	}
	for (i = 0; i < KW_BATCH; i++)
		err = crypto_wait_req(results[i], &bench->trials[i].wait) ?: err;
	return err;
}

/* A clock that runs while this CPU idles, unless the kernel's tick never stops. */
static u64 kw_idle_clock(void)
{
	int cpu = smp_processor_id();

	return (get_cpu_idle_time_us(cpu, NULL) + get_cpu_iowait_time_us(cpu, NULL)) *
	       NSEC_PER_USEC;
}

/* The CPU time of a lone request. It includes going idle, and any task that runs meanwhile. */
static int kw_time_wait(struct kw_bench *bench, struct kw_timings *least)
{
	u64 began = local_clock();
	unsigned int run;
	int err = 0;

	for (run = 0; run < KW_RUNS && !err && local_clock() - began < KW_RUNS_NS; run++) {
		u64 start, idle;
		s64 busy;

		migrate_disable();
		idle = kw_idle_clock();
		start = ktime_get_ns();
		err = kw_submit_trial(bench, bench->trials, KW_SMALL, 0);
		err = crypto_wait_req(err, &bench->trials->wait);
		idle = kw_idle_clock() - idle;
		busy = ktime_get_ns() - start - idle;
		migrate_enable();
		if (busy < least->alone) {
			least->alone = busy;
			least->idled = idle;
		}
	}
	return err;
}

/* Only a poll that was answered counts. */
static int kw_time_poll(struct kw_bench *bench, u32 length, s64 *least)
{
	u64 began = local_clock();
	unsigned int run;
	int err = 0;

	for (run = 0; run < KW_RUNS && !err && local_clock() - began < KW_RUNS_NS; run++) {
		u64 start = local_clock();

		err = kw_submit_trial(bench, bench->trials, length, KW_REQ_POLL);
		if (!err)
			kw_keep_least(least, start);
		err = crypto_wait_req(err, &bench->trials->wait);
	}
	return err;
}

static s64 kw_cost_at(struct kw_cost cost, u32 length)
{
	return cost.small +
	       div_s64((cost.large - cost.small) * ((s64)length - KW_SMALL), KW_LARGE - KW_SMALL);
}

static struct kw_cost kw_flat(s64 ns)
{
	return (struct kw_cost){ ns, ns };
}

/* The first size, to within 6%, at which the card is cheaper. */
static u32 kw_crossover(struct kw_cost cpu, struct kw_cost card)
{
	u32 length;

	for (length = AES_BLOCK_SIZE; length <= KW_MAX_BULK_BYTES;
	     length += round_up(length / 16, AES_BLOCK_SIZE)) {
		if (kw_cost_at(card, length) < kw_cost_at(cpu, length))
			return length;
	}
	return KW_NEVER;
}

static int kw_time_round(struct kw_bench *bench, struct kw_timings *least)
{
	int err;

	kw_time_sleep(bench, &least->sleep);
	WRITE_ONCE(kw_policy.sleep_ns, least->sleep);

	err = bench->cipher->type == KW_AEAD ? kw_measure_aead(bench, &least->cpu) :
					       kw_measure_skcipher(bench, &least->cpu);
	err = err ?: kw_time_submission(bench, &least->submit);
	err = err ?: kw_time_wait(bench, least);
	err = err ?: kw_time_poll(bench, KW_SMALL, &least->poll.small);
	if (!err && least->poll.small != S64_MAX)
		err = kw_time_poll(bench, KW_LARGE, &least->poll.large);
	return err;
}

static void kw_set_thresholds(u8 opcode, const struct kw_timings *least)
{
	struct kw_cost cpu = least->cpu, poll = least->poll;
	/* Taking a request back undoes the steps of submitting it, at about the same cost. */
	s64 request = min(2 * least->submit, poll.small);
	s64 longest = (least->idled ? KW_IDLE_SLEEPS : KW_BUSY_SLEEPS) * least->sleep;
	s64 wait = clamp(least->alone - request, least->sleep, longest);
	/* A batch's caller has work to go on with. */
	s64 share = div_s64(min(wait, KW_BUSY_SLEEPS * least->sleep), KW_BATCH);
	u32 single = kw_crossover(cpu, kw_flat(request + wait));
	u32 polled = poll.large == S64_MAX ? KW_NEVER : kw_crossover(cpu, poll);
	/* A batch can be polled for too. */
	u32 batched = min(kw_crossover(cpu, kw_flat(request + share)), polled);

	pr_debug("opcode %#x: cpu %lld..%lld ns, poll %lld..%lld, submit %lld, wait %lld\n", opcode,
		 cpu.small, cpu.large, poll.small, poll.large, least->submit, wait);
	WRITE_ONCE(*kw_threshold(opcode, KW_PACE_BATCHED), batched);
	WRITE_ONCE(*kw_threshold(opcode, KW_PACE_POLLED), clamp(polled, batched, single));
	WRITE_ONCE(*kw_threshold(opcode, KW_PACE_SINGLE), single);
}

static int kw_run_round(struct kw_bench *bench, const struct kw_algorithm *cipher, u8 *src, u8 *dst,
			struct kw_timings *least)
{
	unsigned int key_length = cipher->opcode == KW_OP_AES_XTS ? 64 : 32;
	int err;

	bench->cipher = cipher;
	sg_init_one(&bench->src, src, KW_BUFFER);
	sg_init_one(&bench->dst, dst, KW_BUFFER);
	crypto_init_wait(&bench->wait);
	get_random_bytes(src, key_length);
	kw_key_set_aes(&bench->key, bench->key_bytes, src, key_length);
	err = kw_time_round(bench, least);
	kw_key_clear(&bench->key);
	return err;
}

/* Fails with -ENODEV if no card saw it through. */
int kw_calibrate(const struct kw_algorithm *cipher)
{
	struct kw_timings least = { kw_flat(S64_MAX), kw_flat(S64_MAX), S64_MAX, S64_MAX, S64_MAX };
	struct kw_bench *benches = kcalloc(KW_ROUNDS, sizeof(*benches), GFP_KERNEL);
	u8 *src = kzalloc(KW_BUFFER, GFP_KERNEL), *dst = kzalloc(KW_BUFFER, GFP_KERNEL);
	int err = benches && src && dst ? 0 : -ENOMEM;
	u64 deadline = ktime_get_ns() + KW_ROUNDS_NS;
	unsigned int round;

	for (round = 0; round < KW_ROUNDS && !err; round++) {
		err = kw_run_round(&benches[round], cipher, src, dst, &least);
		if (ktime_get_ns() > deadline)
			break;
	}
	if (!err)
		kw_set_thresholds(cipher->opcode, &least);
	kfree(dst);
	kfree(src);
	kfree(benches);
	return err;
}
