// SPDX-License-Identifier: BSD-2-Clause
/*
 * A success is measured if it ends between the end of the warm-up and the limit. The clients are as
 * busy at one edge of that period as at the other, so even a short one gives the true rate.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "libuser/tools/shared/cli.h"
#include "load.h"

#define BATCH		  64 /* of events or new connections, between looks at the clock */
#define PROGRESS_INTERVAL 1.0
#define REDIAL_PAUSE	  0.01 /* so as not to spin on a server that is down */

TAILQ_HEAD(connections, connection);

struct load {
	const struct options *options;
	const struct script *script;
	struct results *results;
	int epoll;
	struct connections working; /* oldest first, and so in order of their time-outs */
	struct connections held;
	uint64_t opened, working_count, held_count;
	uint64_t counted; /* towards --count */
	double began, measure_from, measure_until;
	double paused_until, last_activity;
	double progress_time;
	uint64_t progress_done;
};

static uint64_t allowance(const struct load *load)
{
	return load->options->count ? load->options->count - load->counted : UINT64_MAX;
}

/* Returns whether what is done at this moment is measured. */
static bool count_now(struct load *load)
{
	double time = now();

	if (time < load->measure_from || time >= load->measure_until)
		return false;
	load->counted++;
	if (!allowance(load))
		load->measure_until = time;
	return true;
}

static void record(struct load *load, struct connection *c, bool measured)
{
	if (c->failed)
		results_add_failure(load->results, &c->failure);
	else if (measured)
		results_add_success(load->results, c->latency,
				    load->script->abandon ? NULL : &c->negotiated);
	else
		load->results->unmeasured++;
	connection_free(c);
}

static void stop_working(struct load *load, struct connection *c)
{
	TAILQ_REMOVE(&load->working, c, link);
	load->working_count--;
	load->last_activity = now();
}

/* A held connection is judged only now, as the server might have dropped it. */
static void release(struct load *load, struct connection *c)
{
	TAILQ_REMOVE(&load->held, c, link);
	load->held_count--;
	record(load, c, c->started + c->latency <= load->measure_until);
}

/* Follows up on a working connection that has moved. */
static void review(struct load *load, struct connection *c)
{
	if (c->ended) {
		if (c->stage == STAGE_CONNECT && !load->options->ramp)
			load->paused_until = now() + REDIAL_PAUSE;
		stop_working(load, c);
		record(load, c, count_now(load));
	} else if (c->stage == STAGE_HOLD) {
		stop_working(load, c);
		count_now(load);
		TAILQ_INSERT_TAIL(&load->held, c, link);
		load->held_count++;
	}
}

static void serve(struct load *load, struct connection *c)
{
	bool held = c->stage == STAGE_HOLD;

	connection_advance(c);
	if (!held)
		review(load, c);
	else if (c->ended)
		release(load, c);
}

/* INFINITY if another must end first, or no more are wanted. */
static double next_opening(const struct load *load)
{
	const struct options *options = load->options;
	double time = now();

	if (time >= load->measure_until || load->working_count >= options->clients ||
	    (time >= load->measure_from && load->working_count >= allowance(load)))
		return INFINITY;
	return options->ramp ? load->began + load->opened / options->ramp : load->paused_until;
}

static void open_connections(struct load *load)
{
	for (int i = 0; i < BATCH && next_opening(load) <= now(); i++) {
		struct connection *c = connection_open(load->script, load->epoll);

		TAILQ_INSERT_TAIL(&load->working, c, link);
		load->opened++;
		load->working_count++;
		if (load->results->peak_connections < load->working_count + load->held_count)
			load->results->peak_connections = load->working_count + load->held_count;
		review(load, c);
	}
}

static double next_time_out(const struct load *load)
{
	const struct connection *oldest = TAILQ_FIRST(&load->working);

	return oldest ? oldest->started + load->options->timeout : INFINITY;
}

static void expire_connections(struct load *load)
{
	while (next_time_out(load) <= now()) {
		struct connection *c = TAILQ_FIRST(&load->working);

		connection_time_out(c);
		review(load, c);
	}
}

/* INFINITY while connections are still at work. */
static double end_time(const struct load *load)
{
	if (load->working_count)
		return INFINITY;
	return fmax(load->measure_until,
		    load->held_count ? load->last_activity + load->options->hold : 0);
}

static void show_progress(struct load *load)
{
	const struct results *results = load->results;
	uint64_t done = results->completed + results->unmeasured + load->held_count;
	double time = now();

	if (time < load->progress_time + PROGRESS_INTERVAL)
		return;
	if (!load->options->quiet)
		fprintf(stderr,
			"%6.0f s: %" PRIu64 " done, %.0f a second, %" PRIu64 " failed, %" PRIu64
			" open%s\n",
			time - load->began, done,
			fmax((double)done - load->progress_done, 0) / (time - load->progress_time),
			results->failed, load->working_count + load->held_count,
			load->progress_time < load->measure_from ? " (warming up)" : "");
	load->progress_time = time;
	load->progress_done = done;
}

static void handle_events(struct load *load)
{
	double wake = fmin(fmin(next_opening(load), next_time_out(load)),
			   fmin(end_time(load), load->progress_time + PROGRESS_INTERVAL));
	struct epoll_event events[BATCH];
	int count = epoll_wait(load->epoll, events, BATCH, ceil(fmax(wake - now(), 0) * 1e3));

	if (count < 0 && errno != EINTR)
		die(EXIT_FAILURE, "cannot wait for events: %s", strerror(errno));
	for (int i = 0; i < count; i++) {
		if (events[i].data.ptr)
			serve(load, events[i].data.ptr);
		else
			load->results->interrupted = true;
	}
}

/* A signal is the event that carries no connection. */
static int watch_signals(int epoll)
{
	struct epoll_event event = { .events = EPOLLIN };
	sigset_t signals;
	int fd;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (epoll < 0 || fd < 0 || epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &event))
		die(EXIT_FAILURE, "cannot set up the event loop: %s", strerror(errno));
	return fd;
}

static void wind_up(struct load *load)
{
	struct connection *c, *next;

	load->measure_until = fmin(load->measure_until, now());
	load->results->seconds = fmax(load->measure_until - load->measure_from, 0);
	for (c = TAILQ_FIRST(&load->working); c; c = next) {
		next = TAILQ_NEXT(c, link);
		record(load, c, false);
	}
	for (c = TAILQ_FIRST(&load->held); c; c = next) {
		next = TAILQ_NEXT(c, link);
		release(load, c);
	}
}

void load_run(const struct options *options, const struct script *script, struct results *results)
{
	double began = now();
	struct load load = {
		.options = options,
		.script = script,
		.results = results,
		.epoll = epoll_create1(EPOLL_CLOEXEC),
		.working = TAILQ_HEAD_INITIALIZER(load.working),
		.held = TAILQ_HEAD_INITIALIZER(load.held),
		.began = began,
		.measure_from = began + options->warm_up,
		.measure_until = began + options->warm_up + (options->time ?: INFINITY),
		.progress_time = began,
	};
	int signals = watch_signals(load.epoll);

	while (!results->interrupted && now() < end_time(&load)) {
		open_connections(&load);
		handle_events(&load);
		expire_connections(&load);
		show_progress(&load);
	}
	wind_up(&load);
	close(signals);
	close(load.epoll);
}
