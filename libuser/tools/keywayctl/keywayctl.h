/* SPDX-License-Identifier: BSD-2-Clause */
/* The subcommands. */
#ifndef KEYWAYCTL_H
#define KEYWAYCTL_H

#include "libuser/tools/shared/cli.h"

/* argv[0] is the subcommand's name. Each returns the exit status. */
int list_main(int argc, char **argv);
int stats_main(int argc, char **argv);
int online_main(int argc, char **argv);
int offline_main(int argc, char **argv);
int reset_main(int argc, char **argv);
int selftest_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int key_generate_main(int argc, char **argv);
int key_import_main(int argc, char **argv);
int key_show_main(int argc, char **argv);
int key_public_main(int argc, char **argv);
int key_reseal_main(int argc, char **argv);

#endif
