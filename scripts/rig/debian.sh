# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Debian's packages: installed on the machine, or fetched from any suite and only unpacked.

# install_packages LIST...: a LIST is a file of package names, or a folder with "packages" files.
install_packages() {
	local list files=() missing

	for list; do
		[[ ! -e $list ]] || mapfile -t -O "${#files[@]}" files < <(
			find "$list" -type f \( -name packages -o -path "$list" \)
		)
	done
	((${#files[@]})) || return 0
	command -v dpkg-query >/dev/null || die "set-up needs Debian 12 or 13"
	mapfile -t missing < <(
		comm -23 <(awk '{ sub(/[#\r].*/, ""); for (i = 1; i <= NF; i++) print $i }' \
			"${files[@]}" | sort -u) <(installed_packages | sort -u)
	)
	((${#missing[@]} == 0)) || locked "$cache/install" install_missing "${missing[@]}"
}

installed_packages() {
	dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
}

install_missing() {
	local sudo=()

	say "these Debian packages are missing: $*"
	if ((EUID)); then
		command -v sudo >/dev/null || die "there is no sudo: install them as root"
		sudo true || die "sudo refused: install them as root"
		sudo=(sudo)
	fi
	local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive
		apt-get -q -o DPkg::Lock::Timeout=600)

	step "installing them" apt_install "$@"
}

apt_install() {
	# A source that has nothing to do with us may be down. If ours is, the install says so.
	"${apt[@]}" update || true
	[[ -z $(ls /var/lib/dpkg/updates) ]] || "${sudo[@]}" dpkg --configure -a || true
	# An interrupted install can leave a package unpacked without its dependencies.
	"${apt[@]}" check 2>/dev/null || "${apt[@]}" -f install -y --no-install-recommends --no-remove
	"${apt[@]}" install -y --no-install-recommends --no-remove "$@"
}

# mirror SUFFIX: the machine's own mirror of the main archive (""), or of "-security".
mirror() {
	local uri

	# shellcheck disable=SC2016
	uri=$(apt-get indextargets --format '$(RELEASE) $(COMPONENT) $(REPO_URI) $(ORIGIN)' |
		awk -v suite="^(bookworm|trixie|stable|oldstable)$1\$" \
			'$1 ~ suite && $2 == "main" && $3 !~ /^cdrom/ && $4 == "Debian" && !found++ {
				print $3
			}')
	echo "${uri:-http://deb.debian.org/debian$1}"
}

# suite_sources SUITE [ARCH]
suite_sources() {
	local options="[arch=${2:-amd64} signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"

	echo "deb $options $(mirror '') ${1%+*} main"
	case $1 in
	*+*) echo "deb $options $(mirror '') ${1#*+} main" ;;
	bookworm) echo "deb $options $(mirror -security) $1-security main" ;;
	trixie*) echo "deb-src $options $(mirror '') $1 main" ;;
	esac
}

# suite_apt SUITE get|cache ARG...: apt with a private state, which leaves the machine's alone.
# A SUITE may end in an architecture, as bookworm/arm64 does. SUITE+OTHER takes the newest
# package of either.
suite_apt() {
	local suite=${1%/*} arch=amd64

	[[ $1 != */* ]] || arch=${1#*/}
	local state=$cache/apt/$suite-$arch
	local options=(-q -o "Dir::Etc::SourceList=$state/sources.list"
		-o Dir::Etc::SourceParts=/dev/null -o Dir::Etc::Preferences=/dev/null
		-o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null
		-o "Dir::Cache=$state" -o Acquire::Languages=none -o Acquire::Retries=3
		-o "APT::Sandbox::User=$(id -un)" -o "APT::Architecture=$arch")

	locked "$state" refresh_suite >&2
	[[ $suite != *+* ]] || options+=(-t "${suite#*+}")
	"apt-$2" "${options[@]}" "${@:3}"
}

# Point releases leave the mirrors, so an old index names files that are gone.
refresh_suite() {
	local sources

	sources=$(suite_sources "$suite" "$arch")
	if is_current "$state/sources.list" "$sources"; then
		[[ -z $(find "$state/updated" -mmin -60 2>/dev/null) ]] || return 0
	fi
	mkdir -p "$state/lists/partial" "$state/archives/partial"
	rm -f "$state/updated"
	echo "$sources" >"$state/sources.list"
	apt-get "${options[@]}" --error-on=any update
	touch "$state/updated"
}

# unpack_packages SUITE PACKAGE...: into the current folder. No maintainer script runs.
unpack_packages() {
	local deb

	suite_apt "$1" get download "${@:2}"
	for deb in ./*.deb; do
		dpkg-deb -x "$deb" .
		rm "$deb"
	done
}
