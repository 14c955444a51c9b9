/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One engines' process. */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/clock.h"
#include "child.h"

/* QEMU waits five seconds, and a request can meet each of these twice. */
#define ANSWER_MS 1000
#define DEATH_MS  500

static char *program, **arguments;
static int news;

int child_setup(char **argv)
{
    sigset_t signals;

    /* By its name, so that an upgraded file is the one that starts. */
    program = realpath("/proc/self/exe", NULL);
    arguments = argv;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    news = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (!program || news < 0) {
        err(EXIT_FAILURE, "cannot prepare to start the engines");
    }
    return news;
}

void child_clear_news(void)
{
    struct signalfd_siginfo info;

    while (read(news, &info, sizeof(info)) > 0) {
        /* Only that there was news matters. */
    }
}

static int spawn(pid_t *pid, int channel)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t for_the_link;
    int error;

    /* A terminal or "pkill -HUP" sends these to both processes. */
    sigemptyset(&for_the_link);
    sigaddset(&for_the_link, SIGHUP);
    sigaddset(&for_the_link, SIGINT);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &for_the_link);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&files);
    error = posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
    if (!error) {
        error = posix_spawn_file_actions_addclosefrom_np(&files,
                                                         STDERR_FILENO + 1);
    }
    if (!error) {
        error = posix_spawn(pid, program, &files, &attributes, arguments,
                            environ);
    }
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

bool child_spawn(Child *child)
{
    int ends[2] = { -1, -1 }, error;

    *child = (Child){ .started_ms = clock_ms() };
    error = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) ?
                errno :
                spawn(&child->pid, ends[1]);
    replace_fd(&ends[1], -1);
    if (!error) {
        child->pidfd = pidfd_open(child->pid, 0);
        error = child->pidfd < 0 ? errno : 0;
    }
    if (error) {
        warnx("cannot start %s: %s", program, strerror(error));
        replace_fd(&ends[0], -1);
        child->pid = 0;
    }
    child->channel = ends[0];
    return !error;
}

bool child_is_stopped(const Child *child)
{
    siginfo_t info = { 0 };

    waitid(P_PID, child->pid, &info, WSTOPPED | WNOHANG | WNOWAIT);
    return info.si_pid;
}

static bool wait_for(int fd, short event, const Child *unless_stopped,
                     int timeout_ms)
{
    struct pollfd polls[] = { { fd, event, 0 }, { news, POLLIN, 0 } };
    int64_t left = timeout_ms, deadline = clock_ms() + left;

    do {
        if (poll(polls, unless_stopped ? 2 : 1, (int)left) > 0 &&
            polls[0].revents) {
            return true;
        }
        if (unless_stopped && polls[1].revents) {
            child_clear_news();
            if (child_is_stopped(unless_stopped)) {
                return false;
            }
        }
        left = deadline - clock_ms();
    } while (left > 0);
    return false;
}

bool child_receive(Child *child, void *message, size_t size, int timeout_ms)
{
    return wait_for(child->channel, POLLIN, child, timeout_ms) &&
           recv(child->channel, message, size, MSG_DONTWAIT) == (ssize_t)size;
}

static bool send_order(Child *child, const Order *order, int fd)
{
    return channel_send(child->channel, order, sizeof(*order), fd);
}

bool child_order(Child *child, const Order *order, int fd, uint64_t *answer)
{
    if (!send_order(child, order, fd) &&
        !(wait_for(child->channel, POLLOUT, child, ANSWER_MS) &&
          send_order(child, order, fd))) {
        return false;
    }
    return !answer || child_receive(child, answer, sizeof(*answer), ANSWER_MS);
}

static enum kw_fatal_cause explain(const siginfo_t *end)
{
    if (end->si_code == CLD_EXITED && end->si_status == EXIT_MEMORY_LOST) {
        warnx("the guest's memory was cut short while the card used it");
        return KW_FATAL_QUEUE_DMA;
    }
    if (end->si_code == CLD_EXITED) {
        return end->si_status ? KW_FATAL_INTERNAL : KW_FATAL_RESTARTED;
    }
    if (!end->si_pid || end->si_status == SIGKILL ||
        end->si_status == SIGTERM) {
        return KW_FATAL_RESTARTED;
    }
    warnx("the engines crashed: %s", strsignal(end->si_status));
    return KW_FATAL_INTERNAL;
}

enum kw_fatal_cause child_end(Child *child, int grace_ms)
{
    siginfo_t end = { 0 };

    close(child->channel);
    wait_for(child->pidfd, POLLIN, child, grace_ms);
    pidfd_send_signal(child->pidfd, SIGKILL, NULL, 0);
    /* One that takes longer is stuck in the kernel, and never comes back. */
    wait_for(child->pidfd, POLLIN, NULL, DEATH_MS);
    waitid(P_PID, child->pid, &end, WEXITED | WNOHANG);
    close(child->pidfd);
    child->pid = 0;
    return explain(&end);
}
