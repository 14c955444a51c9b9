/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_ALGIF_SOCKET_H
#define KEYWAY_ALGIF_SOCKET_H

#include <linux/net.h>

extern struct proto_ops kw_socket_ops;

int kw_socket_accept(void *private, struct sock *sk);

#endif /* KEYWAY_ALGIF_SOCKET_H */
