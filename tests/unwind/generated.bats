#!/usr/bin/env bats
# Generated code: stacks through it, and its names from perf maps.
# shellcheck disable=SC2154

load ../common
load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	daemon_start
	gcc -O2 -g -o generator "$UNWIND_SOURCES/generator.c"
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# generated [OPTION]...: the report is made after the map in /tmp has gone.
generated() {
	recorded "$@" -- "$BATS_FILE_TMPDIR/generator"
	rm "/tmp/perf-$(<output).map"
	ustack report --format json trace >report.json
}

@test "stacks pass through generated code, which is named from the map in the trace" {
	for form in --no-block --per-call; do
		generated "$form"
		same "$(stack_of 41)" 'take paint run main'
		same "$(stack_of 42)" 'take Shelf.fill run main'
		same "$(stack_of 43)" 'take void app.Store.add(int, java.lang.String) run main'
		same "$(jq -c '[.frames[] | select(.function == "paint") | .module, .file, .line]' report.json)" \
			'["[jit]","/srv/app/main.js",null]'
		same "$(jq -r '[.warnings[].kind | select(. != "no-symbols" and . != "no-debug-info")] | join(" ")' \
			report.json)" 'no-unwind-info reused-code'
	done
	run -1 ustack check --forbid Store.add --function Store.add trace
}

@test "a reused address and a line that is cut short give no name" {
	generated
	same "$(stack_of 44)" 'take ? run main'
	same "$(stack_of 47)" 'take ? run main'
}

@test "registered unwind data is used until it is withdrawn" {
	generated
	same "$(stack_of 45)" 'take query run main'
	same "$(stack_of 46)" 'take query ...'
}

@test "a map past the limit is refused" {
	generated
	truncate -s 257M trace/debug/perf-*.map
	run -0 ustack report trace
	contains "$output" 'is larger than 256 MiB'
}

@test "JavaScript functions are blamed, and without a map the report says how to get one" {
	needs node
	echo 'function fill() { return Buffer.allocUnsafeSlow(4321) }
		globalThis.kept = fill(); console.log(process.pid)' >main.js
	recorded -- node --perf-basic-prof --interpreted-frames-native-stack main.js
	rm "/tmp/perf-$(<output).map"
	same "$(jq -r '. as $r | .sites[] | select(.allocated_bytes == 4321) |
		"\($r.frames[.blamed].function) \(.truncated)"' report.json)" 'fill false'
	rm trace/debug/perf-*.map
	run -0 ustack report trace
	contains "$output" 'run node with --perf-basic-prof'
}

@test "Python functions are blamed under -X perf, and without it the report says so" {
	needs python3
	python3 -c 'import sys; assert sys.version_info >= (3, 12)' 2>/dev/null ||
		skip 'python3 is older than 3.12'
	printf '%s\n' 'import os' 'def fill(): return bytes(4321)' 'kept = fill()' \
		'print(os.getpid())' >main.py
	recorded -- python3 -X perf main.py
	rm "/tmp/perf-$(<output).map"
	same "$(jq -r '. as $r | .sites[] | select(.allocated_bytes == 4354) |
		"\($r.frames[.blamed].function) \(.truncated)"' report.json)" 'fill false'
	recorded -- python3 main.py
	contains "$(jq -r '.warnings[].message' report.json)" 'run python with -X perf'
}
