# Builds the programs of tests/programs/provider, records them, and reads the report.
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154

load ../common

FORMS=(packed per-call)
SOURCES=$PROGRAMS/provider

# build OUTPUT SOURCE [FLAG]...
build() {
	local compiler=gcc
	[[ $2 == *.cpp ]] && compiler=g++
	"$compiler" -D_GNU_SOURCE -O2 -g -pthread -o "$1" "$SOURCES/$2" "${@:3}"
}

# record FORM [OPTION]... -- COMMAND...: writes ./trace and ./report.json, and sets $status and
# $output to the command's. FORM is packed (through the guest), per-call, or provider (packed).
record() {
	local options=()
	case $1 in
	per-call) options=(--per-call) ;;
	provider) options=(--event none:none) ;;
	esac
	rm -rf trace
	run --separate-stderr ustack record -o trace "${options[@]}" "${@:2}"
	ustack report --format json trace >report.json
}

# record_unchanged FORM COMMAND...: as record, and COMMAND must behave as it does untraced.
record_unchanged() {
	run --separate-stderr "${@:2}"
	local plain="$status: $output"
	[ "$status" != 99 ]
	record "$1" -- "${@:2}"
	same "$status: $output" "$plain"
}

# query FILTER: jq, where sites("f") gives each site with f in its stack, and `names` its stack.
query() {
	jq -rc '. as $report
		| def names: [$report.frames[.stack[]] | .function // "?" | sub("[(.].*"; "")];
		def sites($name): $report.sites[] | select(names | index($name));
		def sum($name; key): [sites($name) | key] | add // 0;
		'"$1" report.json
}

# under FUNCTION: prints its allocations, allocated bytes and unfreed bytes.
under() {
	query "[(\"allocations\", \"allocated_bytes\", \"unfreed_bytes\") as \$key
		| sum(\"$1\"; .[\$key])] | join(\" \")"
}

is_complete() {
	same "$(query 'if .complete then "yes" else .warnings end')" yes
}

has_warning() {
	contains "$(query '[.warnings[].kind]')" "\"$1\""
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

teardown_file() {
	daemon_stop
}
