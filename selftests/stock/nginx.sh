#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# nginx checks its key before a reload, and uses the card from inside a hardened systemd unit.

source "$(dirname "$0")/lib.sh"

# Sets $nginx to its command.
configure() {
	local kind paths=''

	take "$1"
	chown "$ID" "$tmp"
	for kind in client_body proxy fastcgi uwsgi scgi; do
		paths+="${kind}_temp_path $tmp/$kind; "
	done
	echo "daemon off; pid $tmp/pid; error_log stderr notice; events {}
		http { access_log off; $paths
			server { listen 127.0.0.1:4443 ssl; return 200;
				ssl_certificate $certificate; ssl_certificate_key $key; } }" >"$tmp/nginx.conf"
	nginx=(nginx -e stderr -c "$tmp/nginx.conf")
}

the_check_fails_with_a_key_that_is() {
	configure sealed-p256
	expect_status 0 "${MEMBER[@]}" "${nginx[@]}" -t
	spoil "$1"
	expect_status 1 "${MEMBER[@]}" "${nginx[@]}" -t
	expect_match "$output" "cannot load certificate key.*$cause"
}

# As for SystemCallFilter=@system-service and SystemCallFilter=~@privileged @resources
allowed_calls() {
	[[ -e $STOCK/calls ]] || systemd-analyze syscall-filter 2>/dev/null | awk '
		function mark(group, value,    count, i, names) {
			count = split(members[group], names)
			for (i = 1; i <= count; i++) {
				if (names[i] ~ /^@/)
					mark(names[i], value)
				else
					allowed[names[i]] = value
			}
		}
		/^[@#]/ { group = $1 }
		/^ +[@a-z_]/ { members[group] = members[group] " " $1 }
		END {
			mark("@system-service", 1)
			mark("@privileged", 0)
			mark("@resources", 0)
			for (name in allowed)
				if (allowed[name])
					print name
		}' >"$STOCK/calls"
	echo "$(<"$STOCK/calls")"
}

handshakes() {
	expect_status 0 "${WITHOUT_PROVIDER[@]}" keyway-soak --quiet --clients 1 --count 3 --timeout 120 \
		--get / 127.0.0.1:4443
}

a_confined_server_uses_the_card() {
	local master

	configure "$1"
	start 'start worker process ' "${MEMBER[@]}" build/selftests/stock/confine "$(allowed_calls)" \
		"${nginx[@]}"
	master=$!
	expect_match "$(<"/proc/$master/status")" 'Seccomp_filters:.2'
	expect_card 3 handshakes
	kill -HUP "$master"
	wait_until has_said "$master" "$log" 'exited with code 0'
	expect_card 3 handshakes
}

cases=("the_check_fails_with_a_key_that_is damaged" "a_confined_server_uses_the_card sealed-p256")
[[ ${1:-} == short ]] || cases=("the_check_fails_with_a_key_that_is "{damaged,foreign,forbidden}
	"${KEYS[@]/#/a_confined_server_uses_the_card }")
run_cases "${cases[@]}" nothing_has_crashed
