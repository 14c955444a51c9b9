// SPDX-License-Identifier: GPL-2.0
/*
 * Takes the timings from which route/choice.c works out what a cipher costs: before the
 * cipher is registered, and again every few seconds while offload=auto relies on them.
 *
 * Noise only ever adds time, so each figure is the least of many short runs.
 */
#include <linux/irq_work.h>
#include <linux/random.h>
#include <linux/sched/clock.h>

#include "calibrate.h"

#define KW_BUFFER	 (KW_LARGE_BYTES + KW_AES_BLOCK_BYTES)
#define KW_ROUNDS	 5
#define KW_RUNS		 6 /* in a round */
#define KW_PERIOD	 (4 * HZ)
#define KW_LONGEST_NS	 (10 * NSEC_PER_MSEC)
#define KW_MIN_SLEEP_NS	 (2 * NSEC_PER_USEC)
#define KW_PATIENCE_NS	 (20 * NSEC_PER_MSEC)  /* for a round's polls to be answered */
#define KW_IMPATIENCE_NS (500 * NSEC_PER_USEC) /* the same, on a card already found slow */

struct kw_timed_request {
	struct kw_request req;
	struct crypto_wait wait;
};

/* Each round has its own: at an unlucky address, every request can cost double. */
struct kw_round {
	const struct kw_algorithm *algorithm;
	u32 *least_ns; /* for each enum kw_timing, shared by the rounds */
	struct scatterlist src;
	struct scatterlist dst;
	u8 iv[KW_AES_BLOCK_BYTES];
	u8 key_bytes[KW_AES_KEY_SPACE];
	struct kw_key key;
	struct skcipher_request *skcipher;
	struct aead_request *aead;
	struct kw_timed_request requests[KW_FULL_BATCH];
	struct crypto_wait wait;
	struct irq_work interrupt;
	struct work_struct task;
};

/* Each cipher's last measurement. Its algorithm is NULL before the first. */
static struct kw_measurement {
	const struct kw_algorithm *algorithm;
	u32 ns[KW_TIMINGS];
} kw_measurements[KW_ROWS(kw_ciphers)];

static DEFINE_MUTEX(kw_measurements_lock); /* also keeps two from disturbing each other */

static void kw_measure_again(struct work_struct *work);
static DECLARE_DEFERRABLE_WORK(kw_measuring, kw_measure_again);

static struct kw_measurement *kw_last_measurement(const struct kw_algorithm *algorithm)
{
	return &kw_measurements[algorithm->policy - kw_policy.ciphers];
}

static void kw_keep_least(struct kw_round *round, enum kw_timing timing, u64 start)
{
	round->least_ns[timing] = min_t(u64, round->least_ns[timing], local_clock() - start);
}

static void kw_on_interrupt(struct irq_work *interrupt)
{
	queue_work(system_highpri_wq, &container_of(interrupt, struct kw_round, interrupt)->task);
}

static void kw_on_task(struct work_struct *task)
{
	complete(&container_of(task, struct kw_round, task)->wait.completion);
}

/* The cost of waiting for a card: an interrupt, a sleep and a wake-up, here without the wait. */
static void kw_time_sleep(struct kw_round *round)
{
	u32 *sleep_ns = &round->least_ns[KW_TIME_SLEEP];
	unsigned int run;

	init_irq_work(&round->interrupt, kw_on_interrupt);
	INIT_WORK(&round->task, kw_on_task);
	for (run = 0; run < KW_RUNS; run++) {
		u64 start = local_clock();

		irq_work_queue(&round->interrupt);
		crypto_wait_req(-EINPROGRESS, &round->wait);
		kw_keep_least(round, KW_TIME_SLEEP, start);
	}
	irq_work_sync(&round->interrupt);
	flush_work(&round->task);
	/* Where a CPU cannot interrupt itself, the wait was for the next tick. */
	*sleep_ns = clamp_t(u32, *sleep_ns, KW_MIN_SLEEP_NS, KW_MAX_SLEEP_NS);
}

static int kw_encrypt_on_cpu(struct kw_round *round, u32 length)
{
	if (round->aead) {
		aead_request_set_crypt(round->aead, &round->src, &round->dst, length, round->iv);
		return crypto_aead_encrypt(round->aead);
	}
	skcipher_request_set_crypt(round->skcipher, &round->src, &round->dst, length, round->iv);
	return crypto_skcipher_encrypt(round->skcipher);
}

static int kw_time_cpu(struct kw_round *round)
{
	unsigned int run;
	int err = 0;

	for (run = 0; run < 2 * KW_RUNS && !err; run++) {
		bool large = run >= KW_RUNS;
		u64 start = local_clock();

		err = kw_encrypt_on_cpu(round, large ? KW_LARGE_BYTES : KW_SMALL_BYTES);
		err = crypto_wait_req(err, &round->wait);
		kw_keep_least(round, large ? KW_TIME_CPU_LARGE : KW_TIME_CPU_SMALL, start);
	}
	return err;
}

static int kw_time_skcipher(struct kw_round *round)
{
	const char *name = round->algorithm->skcipher.base.cra_name;
	struct crypto_skcipher *tfm = crypto_alloc_skcipher(name, 0, KW_SOFTWARE_CIPHER_MASK);
	int err = -ENOMEM;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	round->skcipher = skcipher_request_alloc(tfm, GFP_KERNEL);
	if (round->skcipher) {
		skcipher_request_set_callback(round->skcipher, CRYPTO_TFM_REQ_MAY_BACKLOG,
					      crypto_req_done, &round->wait);
		err = crypto_skcipher_setkey(tfm, round->key.data, round->key.length);
		err = err ?: kw_time_cpu(round);
	}
	skcipher_request_free(round->skcipher);
	crypto_free_skcipher(tfm);
	return err;
}

static int kw_time_aead(struct kw_round *round)
{
	const char *name = round->algorithm->aead.base.cra_name;
	struct crypto_aead *tfm = crypto_alloc_aead(name, 0, KW_SOFTWARE_CIPHER_MASK);
	int err = -ENOMEM;

	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	round->aead = aead_request_alloc(tfm, GFP_KERNEL);
	if (round->aead) {
		aead_request_set_callback(round->aead, CRYPTO_TFM_REQ_MAY_BACKLOG, crypto_req_done,
					  &round->wait);
		aead_request_set_ad(round->aead, 0);
		err = crypto_aead_setkey(tfm, round->key.data, round->key.length);
		err = err ?: kw_time_cpu(round);
	}
	aead_request_free(round->aead);
	crypto_free_aead(tfm);
	return err;
}

static void kw_card_done(struct kw_request *req, int err)
{
	struct kw_timed_request *timed = container_of(req, struct kw_timed_request, req);

	timed->wait.err = err;
	complete(&timed->wait.completion);
}

static const struct kw_request_ops kw_timed_ops = { .complete = kw_card_done };

static int kw_send(struct kw_round *round, unsigned int index, u32 length, u32 options)
{
	const struct kw_cipher_info *cipher = round->algorithm->cipher;
	u8 tag_length = cipher->authenticated ? KW_AES_BLOCK_BYTES : 0;
	/* Small requests run together, each in cache lines of its own. */
	u32 offset = index * round_down(KW_LARGE_BYTES / KW_FULL_BATCH, KW_SMALL_BYTES);

	round->requests[index].req = (struct kw_request){
		.ops = &kw_timed_ops,
		.key = &round->key,
		.src = { .sg = &round->src, .offset = offset, .length = length },
		.dst = { .sg = &round->dst, .offset = offset, .length = length + tag_length },
		.params.cipher.tag_length = tag_length,
		.capability = cipher->capability,
		.opcode = cipher->opcode,
		.options = KW_REQ_INTERNAL | KW_REQ_PREFER_CARD | KW_REQ_ACCEPTED | options,
	};
	return kw_dispatch(&round->requests[index].req);
}

/* In a burst, so that most are free of the doorbell that wakes the engine. */
static int kw_time_submission(struct kw_round *round)
{
	int results[KW_FULL_BATCH], err = 0;
	unsigned int i;

	for (i = 0; i < KW_FULL_BATCH; i++) {
		u64 start;

		crypto_init_wait(&round->requests[i].wait);
		start = local_clock();
		results[i] = kw_send(round, i, KW_SMALL_BYTES, 0);
		kw_keep_least(round, KW_TIME_SUBMIT, start);
	}
	for (i = 0; i < KW_FULL_BATCH; i++)
		err = crypto_wait_req(results[i], &round->requests[i].wait) ?: err;
	return err;
}

/*
 * On a busy host, a quick card answers polls only while its engine and this CPU both have
 * a core. So a missed poll is followed by spinning, not sleeping, and at once by another.
 */
static int kw_time_card(struct kw_round *round)
{
	const struct kw_measurement *last = kw_last_measurement(round->algorithm);
	bool slow_card = last->algorithm && !round->algorithm->policy->costs.quick_card;
	u64 deadline = local_clock() + (slow_card ? KW_IMPATIENCE_NS : KW_PATIENCE_NS);
	struct crypto_wait *wait = &round->requests[0].wait;
	unsigned int answered = 0;
	int err;

	do {
		bool large = answered % 2;
		u64 start = local_clock();

		err = kw_send(round, 0, large ? KW_LARGE_BYTES : KW_SMALL_BYTES, KW_REQ_POLL);
		answered += !err;
		while (kw_is_pending(err) && !completion_done(&wait->completion) &&
		       local_clock() < deadline)
			cond_resched();
		err = crypto_wait_req(err, wait);
		kw_keep_least(round, large ? KW_TIME_CARD_LARGE : KW_TIME_CARD_SMALL, start);
		/* A card that is quick only with small requests would use up all our patience. */
		if (answered && last->ns[KW_TIME_CARD_LARGE] > KW_MAX_SLEEP_NS)
			deadline = min_t(u64, deadline, local_clock() + KW_IMPATIENCE_NS);
	} while (!err && answered < 2 * KW_RUNS && local_clock() < deadline);
	return err;
}

static int kw_run_round(struct kw_round *round, u8 *src, u8 *dst)
{
	const struct kw_algorithm *algorithm = round->algorithm;
	unsigned int key_length = 0;
	int err;

	kw_for_each(size, algorithm->cipher->key_bytes)
		key_length = max_t(unsigned int, key_length, *size);
	sg_init_one(&round->src, src, KW_BUFFER);
	sg_init_one(&round->dst, dst, KW_BUFFER);
	crypto_init_wait(&round->wait);
	get_random_bytes(src, key_length);
	kw_key_set_aes(&round->key, round->key_bytes, src, key_length);

	kw_time_sleep(round);
	err = algorithm->type == KW_AEAD ? kw_time_aead(round) : kw_time_skcipher(round);
	err = err ?: kw_time_submission(round);
	err = err ?: kw_time_card(round);
	kw_key_clear(&round->key);
	return err;
}

/*
 * The policy gets the lesser of each figure in this measurement and the last. So one bad
 * moment changes nothing, a figure that was too high lasts one period, and one too low, two.
 */
static int kw_measure(const struct kw_algorithm *algorithm, gfp_t gfp)
{
	struct kw_measurement *last = kw_last_measurement(algorithm);
	struct kw_measurement new = { algorithm, { [0 ... KW_TIMINGS - 1] = KW_LONGEST_NS } };
	struct kw_round *rounds = kcalloc(KW_ROUNDS, sizeof(*rounds), gfp);
	u8 *src = kzalloc(KW_BUFFER, gfp), *dst = kzalloc(KW_BUFFER, gfp);
	int err = rounds && src && dst ? 0 : -ENOMEM;
	u32 least_ns[KW_TIMINGS];
	unsigned int i;

	lockdep_assert_held(&kw_measurements_lock);
	for (i = 0; i < KW_ROUNDS && !err; i++) {
		rounds[i].algorithm = algorithm;
		rounds[i].least_ns = new.ns;
		err = kw_run_round(&rounds[i], src, dst);
	}
	if (!err) {
		for (i = 0; i < KW_TIMINGS; i++)
			least_ns[i] = min_not_zero(new.ns[i], last->ns[i]);
		kw_policy_set_costs(algorithm->policy, least_ns);
		*last = new;
	}
	WRITE_ONCE(algorithm->policy->uses, 0);
	kfree(dst);
	kfree(src);
	kfree(rounds);
	return err;
}

/*
 * If a measurement fails, the old costs stay until the cipher has been used again. So its
 * buffers, of several pages each, are not worth waking the OOM killer for.
 */
static void kw_measure_again(struct work_struct *work)
{
	mutex_lock(&kw_measurements_lock);
	kw_for_each(last, kw_measurements) {
		if (last->algorithm &&
		    READ_ONCE(last->algorithm->policy->uses) >= KW_USES_TO_MEASURE)
			kw_measure(last->algorithm, GFP_KERNEL | __GFP_NORETRY | __GFP_NOWARN);
	}
	mutex_unlock(&kw_measurements_lock);
	queue_delayed_work(system_long_wq, &kw_measuring, KW_PERIOD);
}

/* Fails with -ENODEV if no card saw it through. */
int kw_calibrate(const struct kw_algorithm *cipher)
{
	int err;

	mutex_lock(&kw_measurements_lock);
	err = kw_measure(cipher, GFP_KERNEL);
	mutex_unlock(&kw_measurements_lock);
	queue_delayed_work(system_long_wq, &kw_measuring, KW_PERIOD);
	return err;
}

/* Every card is gone, so no request keeps a measurement waiting. */
void kw_calibrate_stop(void)
{
	cancel_delayed_work_sync(&kw_measuring);
}
