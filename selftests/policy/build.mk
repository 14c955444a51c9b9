# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/policy/choice selftests/policy/stream
selftests/policy/choice.srcs := selftests/policy/choice.c kernel/route/choice.c
selftests/policy/stream.srcs := selftests/policy/stream.c kernel/route/stream.c kernel/route/choice.c
