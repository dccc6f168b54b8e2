# What the tests of --probe and --slow share. They run in the folder that holds the programs.
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154

load ../common

programs_build() {
	local from=$PROGRAMS/calls
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -shared -fPIC -o libcounted.so "$from/counted.c"
	cc -O2 -g -shared -fPIC -DNAME=first_step -o libfirst.so "$from/plugin.c"
	cc -O2 -g -shared -fPIC -DNAME=other_step -o libother.so "$from/plugin.c"
	cc -O2 -g -D_GNU_SOURCE -o caller "$from/caller.c" -L. -lcounted -Wl,-rpath,"$PWD"
	cc -o no_perf "$from/no_perf.c"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	TRACE=$BATS_TEST_TMPDIR/trace
}

teardown_file() {
	daemon_stop
}

# record STATUS ARGUMENT...: records to $TRACE, with the messages in $output.
record() {
	rm -rf "$TRACE"
	run "-$1" ustack record -o "$TRACE" "${@:2}"
}

# report FILTER [OPTION]...: in FILTER, `names` turns a stack into its functions.
report() {
	ustack report --format json "${@:2}" "$TRACE" |
		jq -r '.frames as $frames | def names: map($frames[.].function); '"$1"
}

# hits NAME
hits() {
	report "[.probes[] | select(.name == \"$1\") | .hits] | add // 0"
}

# returned: each return's name and value, in order.
returned() {
	ustack print --event ustack:probe_return "$TRACE" |
		sed -n 's/.*name="\(.*\)" value=\([^ ]*\) .*/\1=\2/p' | xargs
}

# call_warnings: the kinds of the warnings about watched functions.
call_warnings() {
	report '[.warnings[].kind | select(test("probe|missed|kernel"))] | unique | join(" ")'
}
