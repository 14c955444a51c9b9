# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the boots of the Debian guest share. The first is install. One story goes on with use, remove
# and afterwards, and another with seal-root and sealed-root.

source "$(dirname "${BASH_SOURCE[0]}")/../../lib/test.sh"
source "$(dirname "${BASH_SOURCE[0]}")/../recipe.sh"

[[ -e /etc/systemd/system/selftest.service ]] || skip_all "run this through selftests/install/boot"

# What one boot tells the next.
readonly NOTES=/root/notes
readonly PASSPHRASE='open sesame'
# As many as the manual's recipes make.
readonly HANDSHAKES=100 TRIAL_SECTORS=4096
export DEBIAN_FRONTEND=noninteractive LC_ALL=C

# expect_work bulk|pubkey COUNT COMMAND...: the root disk keeps the other class busy too.
expect_work() {
	local counter=/sys/class/keyway/keyway0/$1/operations before count

	before=$(<"$counter")
	"${@:3}"
	count=$(($(<"$counter") - before))
	echo "the card did $count $1 requests for: ${*:3}"
	((count >= $2)) || fail "expected $2 or more"
}

# Each of our drivers, its test's verdict, and whether the CPU has a driver to fall back to.
our_algorithms() {
	awk '$1 == "name" { name = $3 }
		$1 == "driver" { driver = $3; if (driver !~ /keyway/) software[name] = "fallback" }
		$1 == "module" { module = $3 }
		$1 == "selftest" && module == "keyway" { ours[driver " " $3] = name }
		END { for (line in ours) print line, software[ours[line]] }' /proc/crypto | sort
}

initramfs_files() {
	lsinitramfs "/boot/initrd.img-$(uname -r)"
}

# All files but logs, caches and our own.
system_files() {
	find / -xdev \( -path /var/log -o -path /var/cache -o -path /var/lib/apt/lists -o -path /root \
		-o -path /tmp \) -prune -o -print | sort
}

mount_data() {
	cryptsetup open /dev/vdb data <<<"$PASSPHRASE"
	mount /dev/mapper/data /mnt
}

check_data() {
	sha256sum -c "$NOTES/trial.sha256"
}
