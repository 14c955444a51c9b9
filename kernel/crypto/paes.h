/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_PAES_H
#define KEYWAY_PAES_H

int kw_paes_module_init(void);
void kw_paes_module_exit(void);

#endif /* KEYWAY_PAES_H */
