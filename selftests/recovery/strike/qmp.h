/* SPDX-License-Identifier: GPL-2.0 */
/* This guest's own QEMU, as vm-qmp reaches it, but without a new process for each command. */
#ifndef KEYWAY_STRIKE_QMP_H
#define KEYWAY_STRIKE_QMP_H

/*
 * The format gives the members of the arguments, in which QMP takes single quotes too. Returns
 * the answer if that is a number. Exits on an error, also one of the human monitor.
 */
long qmp(const char *command, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif /* KEYWAY_STRIKE_QMP_H */
