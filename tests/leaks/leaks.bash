# What the tests of leaks share.
# shellcheck shell=bash

load ../common

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# query FILTER [OPTION]... TRACE. In FILTER, `named` gives the sites, each with its function's `name`.
query() {
	ustack report --format json "${@:2}" | jq -cr "def named: .frames as \$f |
		.sites[] | . + {name: \$f[.blamed // 0].function}; $1"
}

# leaked_sizes [OPTION]... TRACE: the leaked bytes of each site that has some, in order.
leaked_sizes() {
	query '[.sites[].leaked_bytes | select(. > 0)] | sort' "$@"
}
