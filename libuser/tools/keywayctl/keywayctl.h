/* SPDX-License-Identifier: BSD-2-Clause */
/* The subcommands. */
#ifndef KEYWAYCTL_H
#define KEYWAYCTL_H

#include "libuser/tools/shared/cli.h"

/* argv[0] is the subcommand's name. Each returns the exit status. */
int list_main(int argc, char **argv);
int stats_main(int argc, char **argv);
int control_main(int argc, char **argv); /* online, offline, reset and selftest */
int doctor_main(int argc, char **argv);
int key_generate_main(int argc, char **argv);
int key_import_main(int argc, char **argv);
int key_show_main(int argc, char **argv);
int key_public_main(int argc, char **argv);
int key_reseal_main(int argc, char **argv);
int key_to_token_main(int argc, char **argv);
int key_from_token_main(int argc, char **argv);

#endif
