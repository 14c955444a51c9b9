/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that keeps the connection to QEMU. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <systemd/sd-daemon.h>

#include "../base/confine.h"
#include "closer.h"
#include "device.h"
#include "link.h"
#include "supervisor.h"

static vfu_ctx_t *context;
static int listener;

/* A daemon that was killed leaves its socket behind. Any other file stays. */
static void remove_stale_socket(const char *path)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct stat status;

    if (!memccpy(address.sun_path, path, 0, sizeof(address.sun_path))) {
        errx(EXIT_FAILURE, "a socket's path has at most %zu bytes: %s",
             sizeof(address.sun_path) - 1, path);
    }
    if (!lstat(path, &status) && S_ISSOCK(status.st_mode) &&
        connect(probe, (struct sockaddr *)&address, sizeof(address)) &&
        errno == ECONNREFUSED) {
        unlink(path);
    }
    replace_fd(&probe, -1);
}

static void listen_at(const char *path)
{
    mode_t mask = umask(S_IXUSR | S_IXGRP | S_IRWXO);

    context = device_create(path);
    if (!context) {
        err(EXIT_FAILURE, "cannot listen at %s", path);
    }
    umask(mask);
    listener = vfu_get_poll_fd(context);
}

static void interrupt_call(int number)
{
}

static int take_signals(void)
{
    sigset_t signals;
    int fd;

    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_call },
              NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (fd < 0) {
        err(EXIT_FAILURE, "cannot take signals");
    }
    return fd;
}

/* The library waits on the client without a limit, so a signal sets one. */
static void interrupt_every(time_t seconds)
{
    struct itimerval timer = { { seconds, 0 }, { seconds, 0 } };

    setitimer(ITIMER_REAL, &timer, NULL);
}

/* The library ends a connection only when it finds nothing more to read. */
static void hang_up(int connection)
{
    supervisor_reset();
    closer_drain(connection);
    while (vfu_get_poll_fd(context) == connection) {
        vfu_run_ctx(context);
    }
}

static void serve_client(int fd)
{
    interrupt_every(2);
    if (fd == listener) {
        if (!vfu_attach_ctx(context)) {
            supervisor_set_connection(vfu_get_poll_fd(context));
            supervisor_reset();
        }
    } else if (!device_serve(context) && vfu_get_poll_fd(context) == fd) {
        hang_up(fd);
    }
    interrupt_every(0);
}

static void serve(int signals)
{
    for (;;) {
        struct pollfd polls[2 + SUPERVISOR_POLLS] = {
            { signals, POLLIN, 0 },
            { vfu_get_poll_fd(context), POLLIN, 0 },
        };
        int timeout = supervisor_prepare_poll(polls + 2);
        struct signalfd_siginfo received = { 0 };

        poll(polls, 2 + SUPERVISOR_POLLS, timeout);
        if (polls[0].revents &&
            read(signals, &received, sizeof(received)) > 0 &&
            received.ssi_signo != SIGHUP) {
            return;
        }
        supervisor_after_poll(polls + 2);
        if (received.ssi_signo) {
            supervisor_reload();
        }
        if (polls[1].revents) {
            serve_client(polls[1].fd);
        }
    }
}

int link_run(const char *socket_path, char **argv)
{
    int signals = take_signals();

    remove_stale_socket(socket_path);
    if (!supervisor_start(socket_path, argv)) {
        return EXIT_FAILURE;
    }
    listen_at(socket_path);
    sd_notify(true, "READY=1");
    confine_link_calls();
    serve(signals);
    supervisor_stop();
    vfu_destroy_ctx(context);
    return EXIT_SUCCESS;
}
