/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the link process and the engines' process say to each other. An upgrade
 * replaces only the engines, so a change here needs a new CHANNEL_VERSION.
 */
#ifndef KEYWAYD_CHANNEL_H
#define KEYWAYD_CHANNEL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define CHANNEL_VERSION 1

/*
 * Marks the engines' process, whose standard input is the channel. If a guest
 * relies on them, its value is the queue pairs, queue depth and caps to keep.
 */
#define CHANNEL_VARIABLE "KEYWAYD_ENGINES"

/* The engines' exit status when the guest's memory is cut from under them. */
#define EXIT_MEMORY_LOST 3

/* The engines' first message: they have read their settings and keys. */
typedef struct Greeting {
    uint32_t version;
    uint32_t queue_pairs, queue_depth, caps;
    uint64_t master, previous_master; /* fingerprints, or 0 */
} Greeting;

/* Each but ORDER_POST is answered with a uint64_t, once it has taken effect. */
typedef enum OrderKind {
    ORDER_START,      /* value: a fatal cause to report; descriptor: ledger */
    ORDER_READ,       /* addr, size */
    ORDER_WRITE,      /* addr, size, value */
    ORDER_POST,       /* as ORDER_WRITE */
    ORDER_RESET,      /* of the whole function */
    ORDER_BUS_MASTER, /* value */
    ORDER_MAP,        /* addr, size, value: offset, protection, descriptor */
    ORDER_UNMAP,      /* addr, size */
    ORDER_INTERRUPT,  /* descriptor: an eventfd, or none */
    ORDER_HOLD, /* descriptor: the closer's lifeline, to keep until the end */
} OrderKind;

typedef struct Order {
    uint32_t kind, protection;
    uint64_t addr, size, value;
} Order;

/* Does not wait for room. @fd goes with the message, unless it is -1. */
bool channel_send(int socket, const void *message, size_t size, int fd);
/*
 * Whether exactly @size bytes came, with at most one descriptor. Sets *@fd to
 * that, or to -1. @flags are those of recvmsg().
 */
bool channel_receive(int socket, void *message, size_t size, int *fd,
                     int flags);
/* Closes what *@place held, and puts @fd there. Either may be -1. */
void replace_fd(int *place, int fd);

#endif
