#!/usr/bin/env bats
# Failed allocations, --at, and the parts of resident memory, on real recordings.

load ../common

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -o importer "$PROGRAMS/moments/importer.c"
	g++ -g -std=c++17 -o greedy "$PROGRAMS/moments/greedy.cpp"
	ustack record -o holes -- ./importer
	ustack record -o trimmed -- ./importer trim
	ustack record -o tidied -- ./importer tidy
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# query FILTER [OPTION]... TRACE. In FILTER, total(FUNC; KEY) sums KEY over FUNC's sites.
query() {
	ustack report --format json "${@:2}" | jq -c "def total(\$name; key): .frames as \$f |
		[.sites[] | select(\$f[.blamed].function == \$name) | key] | add; $1"
}

@test "each failed call counts once, in both forms and when sampled" {
	local option
	for option in --linger=0 --per-call --sample=1M; do
		ustack record -o "failed$option" "$option" -- ./greedy
		same "$(query '[.summary.failed_allocations, [.sites[].failed_allocations | select(. > 0)],
			([.sites[].largest_failed_bytes | values] | min == pow(2; 60))]' "failed$option")" \
			'[9,[1,1,1,1,1,1,1,1,1],true]'
	done
	run -0 ustack report --top 0 failed--per-call
	contains "$output" 'FAILED: 9 calls returned no memory'
	contains "$(grep plain_malloc <<<"$output")" 'greedy.cpp:45 '
	contains "$(grep plain_malloc <<<"$output")" '(for 1.00 EiB)'
	contains "$(grep overflowing_calloc <<<"$output")" '(for 16.0 EiB)'
	run -0 ustack check --forbid plain_malloc failed--per-call
}

@test "--at shows what was live then, and changes no other figure" {
	local peak
	peak=$(query .peak_ns holes)ns
	same "$(query '[total("read_record"; .live_bytes), total("keep_title"; .live_blocks),
		.summary.live_bytes == .summary.peak_bytes]' --at "$peak" holes)" '[64000000,1000,true]'
	same "$(query '.summary | .live_bytes == .unfreed_bytes' --at end holes)" true
	same "$(query '.summary | del(.live_bytes, .live_blocks, .pinned_bytes)' --at "$peak" holes)" \
		"$(query '.summary | del(.pinned_bytes)' holes)"
	run -0 ustack report --at "$peak" holes
	contains "$output" 'LIVE: 61.5 MiB in 2,000 blocks at '
	contains "$(ustack report --at end --format folded holes)" 'main;keep_title 500000'
	contains "$(babeltrace2 holes -c sink.ustack.report -p "at=\"$peak\"")" 'LIVE: 61.5 MiB'
}

@test "diff --at names the lines that grew and shrank between two times" {
	local peak
	peak=$(query .peak_ns holes)ns
	run -0 ustack diff --at 0 --at "$peak" holes
	contains "$(grep -A1 '^GREW: by 61.5 MiB' <<<"$output")" 'read_record  via malloc  (1,000 blocks)'
	run -0 ustack diff --at "$peak" --at end holes
	contains "$(grep -A1 '^SHRANK: by 61.0 MiB' <<<"$output")" read_record
	[[ $output != *keep_title* ]]
	same "$(ustack diff --format json --at "$peak" --at end holes |
		jq -c '.changes[0] | [.path, .before.live_bytes, .after.live_bytes]')" \
		'["main > read_record",64000000,0]'
}

@test "a time that makes no sense is refused" {
	run -2 ustack report --at 1h holes
	contains "$output" 'the trace ends after'
	run -2 ustack report --at 0 --at end holes
	contains "$output" 'only once'
	run -2 ustack report --at soon holes
	contains "$output" "--at: 'soon'"
	run -2 ustack report --by live holes
	contains "$output" 'add --at'
	run -2 ustack diff --at end --at 0 holes
	contains "$output" 'earlier time first'
	run -2 ustack diff --at 0 holes
	contains "$output" 'twice'
}

@test "the report leads with a fragmented heap, and names the line that pins it" {
	same "$(query "[(.processes[0].resident | .total_bytes / 67e6, .heap_free_bytes / 64e6),
		total(\"keep_title\"; .pinned_bytes) / 64e6] | map(. > 0.93 and . < 1.05)" holes)" \
		'[true,true,true]'
	run -0 ustack report holes
	contains "${lines[2]}" 'RESIDENT: '
	contains "${lines[3]}" 'free heap that the allocator holds'
	contains "$output" 'malloc_trim(0)'
	contains "$(grep -A1 '^PINNED' <<<"$output")" keep_title
}

@test "memory that was returned, or freed just before the exit, is no gap" {
	same "$(query '.processes[0].resident.heap_free_bytes < 8e6' trimmed)" true
	run -0 ustack report trimmed
	[[ $output != *RESIDENT:* ]]
	# It rests for 300 ms after its peak, and has 250 ms to tidy up.
	[ "$(query '.duration_ns - .peak_ns < 540e6' tidied)" != false ] || skip 'the machine stalled before the exit'
	run -0 ustack report tidied
	[[ $output != *RESIDENT:* ]]
}

@test "a filter that leaves blocks out leaves the parts unknown" {
	same "$(query '.processes[0].resident.total_bytes' --function keep_title holes)" 0
	same "$(query '.processes[0].resident.total_bytes > 64e6' --process importer holes)" true
}

@test "a mapping that was never touched makes the parts doubtful, and gets no remedy" {
	cat >sparse.c <<-EOF
		#include <string.h>
		#include <sys/mman.h>
		char table[48 << 20];
		int main(void)
		{
			mmap(0, 1 << 30, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
			memset(table, 1, sizeof(table));
		}
	EOF
	cc -g -o sparse sparse.c
	ustack record -o untouched -- ./sparse
	run -0 ustack report untouched
	contains "$output" 'These parts may be far off'
	[[ $output != *'maps this memory by itself'* ]]
}
