# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# QEMU's command line.
# shellcheck disable=SC2054 # the commas are QEMU's

readonly SPARE_PORTS=4

# A comma inside a value of QEMU's is written twice.
escape() {
	echo "${1//,/,,}"
}

# Sets $machine.
describe_machine() {
	local files accel=tcg cpu=max cmdline

	# The emulated timers are too uneven on a busy host for the kernel's checks of them.
	cmdline="console=ttyS0 loglevel=5 oops=panic panic=-1 no_timer_check tsc=reliable"
	# A busy host must not look like a lock-up: allow two minutes, as for a hung task.
	cmdline+=" watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=120"
	cmdline+=" sysrq_always_enabled printk.devkmsg=on"
	# The guest turns them on once it is up, so that they test our drivers, not the kernel's.
	[[ $kernel != debug ]] || cmdline+=" cryptomgr.noextratests=1 cryptomgr.fuzz_iterations=10"
	# These cost an emulator much, and hide no fault. Benchmarks keep the guest as it comes, and so
	# does the full tier on each kernel that the quick tier also runs.
	if [[ ${KEYWAY_TIER:-} == quick || (${KEYWAY_TIER:-} && $kernel =~ debug|oldest|7\.2) ]]; then
		cpu+=,-erms,-fsrm,-la57
		cmdline+=" mitigations=off init_on_alloc=0 noreplace-smp"
	fi
	[[ -z $kvm ]] || accel=kvm,kernel-irqchip=split
	files=$(escape "$run")

	machine=(-nodefaults -no-user-config -no-reboot -display none
		-machine q35,sata=off,smbus=off -accel "$accel" -cpu "$cpu" -smp "$cpus" -m "$memory"
		-chardev "file,id=console,path=$files/console,append=on" -serial chardev:console
		-chardev "pipe,id=control,path=$files/control" -qmp chardev:control)
	[[ -z $daemon ]] || machine+=(-machine memory-backend=ram -global migration.mode=cpr-reboot
		-object "memory-backend-memfd,id=ram,size=${memory}M,share=on")
	if [[ $iommu ]]; then
		machine+=(-device "intel-iommu,intremap=on${daemon:+,caching-mode=on}")
		cmdline+=" intel_iommu=on iommu.strict=1"
	fi
	[[ $daemon ]] || add_master_keys
	add_cards
	add_channels
	[[ $root == ram ]] || add_host_files
	add_network
	machine+=(-kernel "$boot_image" -initrd "$run/initramfs.cpio"
		-append "$cmdline ${append[*]}" "${qemu_args[@]}")
}

# As defaults, so that a card that is plugged in later has them too.
add_master_keys() {
	local name

	for name in "${!master_keys[@]}"; do
		machine+=(-object "secret,id=$name,file=$(escape "${master_keys[$name]}")"
			-global "keyway.$name=$name")
	done
}

# properties_of CARD: a line for each --card that applies to it.
properties_of() {
	local properties

	for properties in "${card_properties[@]}"; do
		properties=${properties#"$1":}
		[[ $properties =~ ^[0-9]+: ]] || echo "$properties"
	done
}

# QEMU takes a master key by the id of a secret, so one that is given as a path gets an id.
add_built_in_card() {
	local card=keyway,id=kw$1,bus=rp$1 name value

	while IFS='=' read -r name value; do
		if [[ $name == *master-key && $value == */* ]]; then
			machine+=(-object "secret,id=kw$1-$name,file=$value")
			value=kw$1-$name
		fi
		card+=,$name=$value
	done < <(properties_of "$1" | tr , '\n')
	machine+=(-device "$card")
}

add_cards() {
	local i address

	# Native PCIe hot-plug, not ACPI's: only then does the guest own the ports and their errors.
	machine+=(-global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off)
	for ((i = 0; i < cards + SPARE_PORTS && i < MAX_CARDS; i++)); do
		address=addr=$((10 + i / 8)).$((i % 8)),multifunction=on
		machine+=(-device "pcie-root-port,id=rp$i,chassis=1,slot=$i,io-reserve=0,$address")
	done
	for ((i = 0; i < cards; i++)); do
		if [[ $daemon ]]; then
			machine+=(-device "$(printf '{%s, "socket": {"type": "unix", "path": "%s"}}' \
				"\"driver\": \"vfio-user-pci\", \"id\": \"kw$i\", \"bus\": \"rp$i\"" \
				"$run/kw$i.socket")")
		else
			add_built_in_card "$i"
		fi
	done
}

# Output goes to files: they never push back, and they outlive a QEMU that the guest has left.
add_channels() {
	local name

	machine+=(-device virtio-serial-pci,max_ports=8)
	for name in stdout stderr status; do
		machine+=(-chardev "file,id=$name,path=$files/$name,append=on"
			-device "virtserialport,chardev=$name,name=$name")
	done
	[[ -z $interactive ]] || machine+=(-chardev stdio,id=shell,signal=off -serial chardev:shell)
	[[ -z $qmp ]] || machine+=(-qmp "unix:$(escape "$qmp"),server=on,wait=off")
	[[ -z $guest_qmp ]] || machine+=(
		-chardev "socket,id=qmp-monitor,path=$files/qmp,server=on,wait=off"
		-qmp chardev:qmp-monitor
		-chardev "socket,id=qmp-port,path=$files/qmp"
		-device virtserialport,chardev=qmp-port,name=qmp)
}

add_host_files() {
	local common=security_model=none,multidevs=remap

	machine+=(-virtfs "local,mount_tag=root,path=/,readonly=on,$common"
		-virtfs "local,mount_tag=build,path=$(escape "$build"),$common")
	[[ -z $layer ]] ||
		machine+=(-virtfs "local,mount_tag=layer,path=$(escape "$layer_dir"),readonly=on,$common")
}

add_network() {
	local port netdev=user,id=net,restrict=on,ipv6=off

	((${#forwards[@]})) || return 0
	for port in "${forwards[@]}"; do
		netdev+=,hostfwd=tcp:127.0.0.1:${port%:*}-:${port#*:}
	done
	machine+=(-netdev "$netdev" -device virtio-net-pci,netdev=net,romfile=)
}
