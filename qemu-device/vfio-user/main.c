/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * keywayd: one Keyway card as a vfio-user server. Its processes are all this
 * program, and Documentation/daemon-design.rst explains them.
 */
#include <signal.h>
#include <stdlib.h>

#include "base/channel.h"
#include "base/confine.h"
#include "engines/check.h"
#include "engines/engines.h"
#include "engines/options.h"
#include "link/link.h"

int main(int argc, char **argv)
{
    const Options *options = options_read(argc, argv);

    signal(SIGPIPE, SIG_IGN);
    if (options->check) {
        return check_key_file(options);
    }
    if (options->dry_run) {
        return engines_try(options);
    }
    confine_privileges();
    if (getenv(CHANNEL_VARIABLE)) {
        return engines_run(options);
    }
    return link_run(options->socket, argv);
}
