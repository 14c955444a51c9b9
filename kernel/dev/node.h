/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_NODE_H
#define KEYWAY_DEV_NODE_H

int kw_node_register(void);
void kw_node_unregister(void);

#endif /* KEYWAY_DEV_NODE_H */
