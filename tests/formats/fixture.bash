# What the tests of the formats share: a daemon, a folder, and the programs to trace.
# shellcheck shell=bash

load ../common

# fixture_start PROGRAM...
fixture_start() {
	local program
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	for program; do
		gcc -g -O0 -D_GNU_SOURCE -pthread -o "$program" "$PROGRAMS/formats/$program.c"
	done
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

teardown_file() {
	daemon_stop
}

# json TRACE FILTER [OPTION]...
json() {
	ustack report --format json "${@:3}" "$1" | jq -c "$2"
}
