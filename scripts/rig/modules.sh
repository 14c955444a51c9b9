# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Our modules, built for one kernel under build/modules/KERNEL.

module_sources() {
	find "$top"/{Kbuild,kernel,uapi,selftests} -type f \
		\( ! -path "$top/selftests/*" -o -path "$top/selftests/module/*" \) \
		\( -name '*.[chS]' -o -name '*.asn1' -o -name Kbuild -o -name Makefile \) \
		! -name '*.mod.c' ! -name '*.asn1.[ch]' | cut -c "$((${#top} + 2))-" | sort
}

# prepare_modules KERNEL: after prepare_kernel. Sets $module_dir, the guest's /lib/modules/RELEASE.
prepare_modules() {
	local out=$build/modules/$1 id

	module_dir=$out/.root/lib/modules/$release
	id=$({
		stat -c '%n %Y' "$kernel_dir/.done"
		module_sources | (cd "$top" && xargs -r sha256sum)
	} | digest)
	is_current "$out/.built" "$id" || locked "$out" build_modules "$1"
}

build_modules() {
	! is_current "$out/.built" "$id" || return 0
	say "building the modules for Linux $1"
	rm -f "$out/.built"
	kbuild "$out" >&2 || die "the modules do not build for Linux $1"
	index_modules
	echo "$id" >"$out/.built"
}

# kbuild DIR [MAKE-ARG...]: before 6.13, Kbuild puts its output beside the source, so it is
# given a tree of links to ours.
kbuild() {
	local file

	mkdir -p "$1"
	find "$1" -xtype l -delete
	for file in $(module_sources); do
		# In a copied checkout, the links still lead to the original.
		[[ ! $1/$file -ef $top/$file ]] || continue
		mkdir -p "$(dirname "$1/$file")"
		ln -sf "$top/$file" "$1/$file"
	done
	make -s -j "$(nproc)" -C "$kdir" M="$1" KEYWAY_SELFTESTS=1 CONFIG_DEBUG_INFO_BTF_MODULES= \
		"${@:2}" modules
}

index_modules() {
	rm -rf "$out/.root"
	mkdir -p "$module_dir/updates"
	ln -s "$kernel_dir"/modules/{kernel,modules.order,modules.builtin{,.modinfo}} "$module_dir"
	ln -s "$kdir" "$module_dir/build"
	# The guest reads a module whole, and nine tenths of it is debug information.
	sed 's/\.k\?o$/.ko/' "$out/modules.order" | while read -r module; do
		(cd "$out" && strip -g -o "$module_dir/updates/${module##*/}" "$module")
	done
	depmod -b "$out/.root" "$release"
}
