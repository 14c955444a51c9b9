# SPDX-License-Identifier: GPL-2.0
# Drives everything. The modules are described by Kbuild, and user space by the build.mk files
# under libuser/ and selftests/ (see scripts/programs.mk).

ifneq ($(words $(CURDIR)),1)
$(error Kbuild cannot work in a path with a space in it: '$(CURDIR)')
endif

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.PHONY: all modules qemu demo test test-full bench doc lint format clean help
.PHONY: install-qemu record-abi

all: programs modules

include scripts/programs.mk

modules:
	@scripts/setup modules $(KERNEL)

qemu:
	@scripts/setup qemu

install-qemu:
	@scripts/install-qemu '$(if $(filter file undefined,$(origin PREFIX)),/opt/keyway,$(PREFIX))'

record-abi:
	@selftests/compat/abi record

demo:
	@scripts/vm $(KERNEL:%=--kernel %) --daemon --build demo --servers -- scripts/demo

test:
	@selftests/run $(KERNEL:%=--kernel %) $(SUITES)

test-full:
	@selftests/run --full $(KERNEL:%=--kernel %) $(SUITES)

bench: programs
	@selftests/bench/run $(BENCH)

.PHONY: install uninstall deb
install deb:
	@scripts/$@

uninstall:
	@scripts/install --remove

doc:
	@scripts/doc

lint:
	@scripts/lint

format:
	@scripts/lint --format

clean:
	rm -rf $(B)

help:
	@echo 'make             the modules, libraries, tools and test programs, into build/'
	@echo 'make demo        boot a guest with a card and show it working'
	@echo 'make test        the tests, on every kernel [KERNEL=6.12] [SUITES=name]'
	@echo 'make test-full   also the long campaigns, the debug kernel and older kernels'
	@echo 'make bench       the benchmarks [BENCH=name]'
	@echo 'make doc         the manual, into build/doc/html'
	@echo 'make lint        style and static checks; "make format" mends the layout'
	@echo 'make install     into the system [PREFIX=/usr/local] [DESTDIR=] [DAEMON=yes]; also "make uninstall"'
	@echo 'make deb         Debian packages, into build/'
	@echo 'make record-abi  have "make test" guard what was added to an interface'
	@echo 'make install-qemu  a QEMU with the card, for your own VMs [PREFIX=/opt/keyway]'
	@echo 'make clean       remove build/, but not the cache'
	@echo 'KDIR= and QEMU_SRC= take your own kernel and QEMU trees.'
