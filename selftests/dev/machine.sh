# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For suites: the cards of lib/machine.h, which a test may hold up for as long as it likes.

options=(--guest-qmp --cpus 2 --cards 2 --master-key selftests/fixtures/master.key
	--card '1:master-key=,caps=0x2ff,rsa-rate=100,claim-1-1=on' --append cryptomgr.notests=1
	--param offload=named --param timeout_ms=60000 --param fault_limit=0)
