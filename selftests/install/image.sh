# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A minimal Debian of the host's release that has never seen Keyway, on an encrypted disk.

# The guest has no network, so whatever the manual has apt install is there already.
image_packages=(systemd-sysv udev linux-{image,headers}-cloud-amd64 cryptsetup-initramfs zstd
	e2fsprogs dkms libc6-dev libjson-c5 openssl p11-kit pkgconf nginx apache2 haproxy)

# Sets $image, a folder with "root.img", and with the kernel and initramfs in "boot.tar".
prepare_image() {
	install_packages "$here/debian.packages"
	image=$cache/images/$(host_suite)-$(cat "$here"/{image.sh,customize} | digest)
	cached "$image" "making a minimal Debian" make_image
}

make_image() {
	local suite

	suite=$(host_suite)
	suite_sources "$suite" | mmdebstrap --variant=minbase --include="${image_packages[*]}" \
		--customize-hook="upload $here/customize /tmp/customize" \
		--chrooted-customize-hook='sh /tmp/customize' "$suite" root.tar -
	mkdir root
	# Whoever we are, the files keep their owners. The last 32 MiB make room for LUKS's header.
	fakeroot sh -ec 'tar -C root -xf root.tar && mkfs.ext4 -q -b 4096 -d root root.img 1248M'
	truncate -s 1280M root.img
	cryptsetup reencrypt --encrypt --batch-mode --disable-locks --force-offline-reencrypt \
		--reduce-device-size 32M --sector-size 4096 --pbkdf pbkdf2 \
		--pbkdf-force-iterations 1000 --key-file root/etc/root.key root.img
	tar -C root -cf boot.tar boot
	rm -rf root root.tar
}
