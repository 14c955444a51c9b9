/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that has the last word on QEMU's connection. */
#include <err.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../base/channel.h"
#include "../base/confine.h"
#include "closer.h"

void closer_drain(int connection)
{
    char discarded[4096];

    shutdown(connection, SHUT_RDWR);
    while (read(connection, discarded, sizeof(discarded)) > 0) {
        /* Until the socket is empty. */
    }
}

/* It has the link's signal mask, so SIGTERM does not end it. */
static void run(int lifeline)
{
    int connection = -1, next;
    bool alive;
    char unused;

    setsid();
    prctl(PR_SET_NAME, "keyway-closer");
    dup2(lifeline, STDIN_FILENO);
    close_range(STDIN_FILENO + 1, ~0U, 0);
    confine_engine_calls();
    do {
        alive = channel_receive(STDIN_FILENO, &unused, 1, &next, 0);
        closer_drain(connection);
        replace_fd(&connection, next);
    } while (alive);
}

int closer_start(void)
{
    int ends[2], status = -1;
    pid_t between;

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
        err(EXIT_FAILURE, "cannot make a socket");
    }
    /* A grandchild, so that the link's only child is the engines. */
    between = fork();
    if (!between) {
        pid_t closer = fork();

        if (!closer) {
            run(ends[1]);
        }
        _exit(closer < 0);
    }
    if (between < 0 || waitpid(between, &status, 0) < 0 || status) {
        errx(EXIT_FAILURE, "cannot start a process");
    }
    close(ends[1]);
    return ends[0];
}

void closer_hold(int lifeline, int connection)
{
    channel_send(lifeline, "", 1, connection);
}
