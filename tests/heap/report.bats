#!/usr/bin/env bats
# `ustack report` and sink.ustack.report, on real recordings.

load ../common
load mixer

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	mixer_build good
	mixer_record good frames --free-stacks
	mixer_record good per-call --per-call
	mixer_record good sampled --sample 1K
	gcc -g -I"$USTACK_SOURCE/provider" "$PROGRAMS/heap/store.c" -o store
	ustack record -o once -- ./store 2>once.log
	ustack record -o service -- ./store serve 2>service.log || [ $? = 143 ]
	ustack record -o nothing -- /bin/true 2>nothing.log
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# query FILTER [OPTION]... TRACE
query() {
	ustack report --format json "${@:2}" | jq -c "$1"
}

@test "windows list every line, by how often it allocates" {
	run -0 ustack report "${FRAMES[@]}" frames
	contains "$output" "190 frames (10 skipped) on mix, reverb; no events lost"
	contains "$output" "1,093 allocations"
	matches "$output" "^mixer.cpp:$(line_of title) +title <- announce:$(line_of announce) +190 .* 1 a frame +std::string$"
	matches "$output" "^mixer.cpp:$(line_of reverb) +reverb +190 .* std::make_unique$"
	matches "$output" "^mixer.cpp:$(line_of title) +title <- reload:$(line_of reload) +500 .* frame 1100 "
	matches "$output" "^mixer.cpp:$(line_of levels) .* frames 1016, 1032, 1064, 1128 +std::vector::push_back$"
	matches "$output" "^mixer.cpp:$(line_of clip) +clip +19 .*3 never freed"
	matches "${output#*FREES ONLY}" "^mixer.cpp:$(line_of preset) +render +1 +frame 1120 .*allocated outside"
}

@test "both forms give the same lines" {
	local filter='[.summary, [.windows.lines[] | select(.allocations > 0) | .kind, .allocations, .windows]]'
	same "$(query "$filter" "${FRAMES[@]}" per-call)" "$(query "$filter" "${FRAMES[@]}" frames)"
	same "$(query '.summary.allocations' "${FRAMES[@]:0:4}" per-call)" 903
}

@test "marks from ustack.h make windows by name" {
	same "$(query '[.windows.count, .summary.allocations]' --window odd frames)" "[100,201]"
	run -0 ustack report --window od frames
	contains "$output" "no window was seen"
	contains "$output" "the trace has the marks: even, odd"
}

@test "the slowest window is compared with a typical one" {
	run -0 ustack report "${FRAMES[@]}" --slowest 190 frames
	matches "$(grep -A1 '^  frame 1155 on mix' <<<"$output")" "allocation is not the difference"
	matches "$(grep -A2 '^  frame 1100 on mix' <<<"$output")" "title <- reload.* 500 allocations"
	same "$(query '.windows.slowest | length, .[0].duration_ns > 3e8' "${FRAMES[@]}" --slowest 2 frames)" $'2\ntrue'
}

# The trace is one `write` from the same recording as ../trace/kernel/slow-write.
@test "a slow system call shows where it blocked, without the tracer's frames" {
	run -0 ustack report --within syscall_entry_write,syscall_exit_write --slowest 1 \
		--kallsyms "$USTACK_SOURCE/tests/trace/kernel/slow-write.kallsyms" "$BATS_TEST_DIRNAME/blocked-write"
	matches "$output" "call 0 on slow-write/150, .*: 23.2 ms$"
	same "$(grep -A3 'off the CPU for 22.6 ms' <<<"$output" | tail -n 3 | xargs)" "__schedule+0x4f8 schedule+0x5a io_schedule+0x42"
}

@test "a block whose free was not recorded is no certain leak" {
	session_start partial ustack:malloc,ustack:process,ustack:process_end,ustack:module
	preloaded good/mixer
	session_end partial
	same "$(query '[.complete, any(.warnings[]; .kind == "frees-missed"), all(.sites[] | select(.unfreed_blocks > 0); .unfreed_uncertain)]' partial)" "[false,true,true]"
	run -0 ustack report partial
	contains "$output" "not certain leaks"
	run -3 ustack check --max-peak 1G partial
}

@test "an entry is headed by the user's line, and split by caller" {
	run -0 ustack report --by allocations --top 1 frames
	matches "$output" "^ +900 +[0-9]+% +mixer.cpp:$(line_of title) audio::title +via std::string"
	matches "$output" "^ +500 <- reload:$(line_of reload) <- render"
	matches "$output" "^ +200 <- announce:$(line_of announce) <- render:$(line_of render)"
	matches "$output" "% +[0-9]+ more lines$"
}

@test "a wrapper's callers are blamed in its place" {
	run -0 ustack report --by unfreed --blame plain once
	matches "$output" "100% +store.c:$(line_of checked_alloc store.c) checked_alloc +via malloc"
	run -0 ustack report --by unfreed --blame plain --wrapper 'checked_*' once
	matches "$output" "70% +store.c:$(line_of descend store.c) descend +via checked_alloc"
	matches "$output" "30% +store.c:$(line_of load_index store.c) load_index +via checked_alloc +.3 blocks"
}

@test "whole stacks have source lines, and recursion is collapsed" {
	run -0 ustack report --by peak --stacks --function descend once
	matches "$output" "\* descend at .*store.c:$(line_of descend store.c)$"
	contains "$output" "the last frame 19 more times"
}

@test "filters select allocations, and the peak covers the selected ones" {
	same "$(query '.summary | [.allocations, .peak_bytes]' --function load_index once)" "[3,3000]"
	same "$(query '.summary.allocations' --thread reverb frames)" 200
	same "$(query '.summary.allocations' --process store --module store once frames)" 5

	local early late all
	early=$(query .summary.allocations --to 150ms frames)
	late=$(query .summary.allocations --from 150000001ns frames)
	all=$(query .summary.allocations frames)
	same $((early + late)) "$all"
	[ "$late" -gt 0 ]
	same "$(query '[.warnings[].kind]' --thread nobody once)" '["nothing-selected","no-match"]'
}

@test "growth names what keeps rising, and not what comes and goes" {
	# shellcheck disable=SC2016
	same "$(query '. as $r | [.growth[] | $r.frames[.blamed, .stack[1]].line]' --blame plain service)" \
		"[$(line_of checked_alloc store.c),$(line_of log store.c)]"
	run -0 ustack report --blame plain service
	matches "${output#*GROWTH}" "B/s +store.c:$(line_of checked_alloc store.c) checked_alloc"
	contains "$(grep -A2 ^GROWTH <<<"$output")" "<- serve:$(line_of log store.c) <- main"
}

@test "pools are counted apart from the heap" {
	same "$(query '[.summary.unfreed_bytes, .pools.summary.peak_bytes, .pools.summary.unfreed_bytes]' once)" "[10000,256,192]"
	run -0 ustack report once
	matches "${output#*POOL UNFREED}" "192 B 100% +store.c:$(line_of pool store.c) use_pool"
}

@test "sites add up to the summary" {
	# shellcheck disable=SC2016
	same "$(query '. as $r | [.summary | del(.lost_events) | to_entries[] | .key as $k | .value == ([$r.sites[][$k]] | add)] | unique' frames)" "[true]"
}

@test "replay on a second thread gives what direct replay does" {
	same "$(query . frames)" "$(query . --thread '*' frames)"
	same "$(query . service)" "$(query . --thread '*' service)"
}

@test "estimates and empty traces say what they are" {
	run -0 ustack report sampled
	contains "$output" "All figures are estimates"
	run -0 ustack report nothing
	contains "$output" "warning: the trace holds no allocations"
	same "$(query '[.warnings[].kind]' nothing)" '["no-allocations"]'
}

@test "names stay text" {
	same "$(query '.threads[0].name' once)" '"st\u001b[2J�\"e"'
	run -0 ustack report --thread nobody once
	contains "$output" 'st\x1b[2J\xff"e'
}

@test "an output file appears whole or not at all" {
	mkdir out
	echo old >out/report
	run -2 ustack report -o out/report no-such-trace
	run -2 bash -c 'trap "" XFSZ; ulimit -f 1; ustack report --format json -o out/report frames'
	contains "$output" "cannot write"
	same "$(ls -A out) $(cat out/report)" "report old"
	run -2 ustack report -o no/folder frames
	run -2 bash -c 'ustack report frames >/dev/full'
	ustack report -o out/report frames
	same "$(cat out/report)" "$(ustack report frames)"
}

@test "bad usage gets one line" {
	local options
	for options in "--within a" "--skip 1" "--format xml" "--top x" "--by size" "--from 1" "--thread="; do
		# shellcheck disable=SC2086
		run -2 ustack report $options once
		same "${#lines[@]}" 1
	done
}

@test "the sink gives the command's report, with or without the filter before it" {
	local parameters='format=json,within="mixer:frame_begin,mixer:frame_end",skip=10,also-thread=[reverb]'
	local filter='[.summary, .windows.count, (.sites | length)]' expected
	expected=$(query "$filter" "${FRAMES[@]}" frames)
	same "$(babeltrace2 frames -c sink.ustack.report -p "$parameters" | jq -c "$filter")" "$expected"
	babeltrace2 frames -c filter.ustack.symbolize -c sink.ustack.report -p "$parameters,output=\"sink.json\""
	same "$(jq -c "$filter" sink.json)" "$expected"
	run ! babeltrace2 frames -c sink.ustack.report -p skip=1
	contains "$output" "need windows"
}
