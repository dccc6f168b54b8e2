#!/usr/bin/env bats
# The exports, read by the tools that they are for. Their totals are the JSON report's.
# shellcheck disable=SC2154

load fixture

setup_file() {
	fixture_start gallery
	ustack record -o exact -- ./gallery 100
	ustack record -o sampled --sample 2K -- ./gallery 100
	ustack record -o empty -- true
	# Newer versions of Go build pprof when it is first used.
	export GOCACHE=$BATS_FILE_TMPDIR/go
}

@test "folded stacks add up by every measure" {
	for trace in exact sampled; do
		for pair in peak:peak_bytes unfreed:unfreed_bytes allocations:allocations \
			bytes:allocated_bytes temporary:temporary; do
			same "$(ustack report -f folded --by "${pair%:*}" $trace |
				awk '{ sum += $NF } END { print sum }')" \
				"$(json $trace ".summary.${pair#*:}")"
		done
	done
	ustack report -f folded exact | grep -x '.*;main;hang_painting 100000'
}

@test "go tool pprof finds the same totals" {
	needs go
	for trace in exact sampled; do
		ustack report -f pprof -o $trace.pb.gz $trace
		for pair in peak_space:peak_bytes inuse_space:unfreed_bytes temporary_objects:temporary \
			inuse_objects:unfreed_blocks alloc_objects:allocations alloc_space:allocated_bytes; do
			same "$(go tool pprof -top -unit=B -sample_index="${pair%:*}" $trace.pb.gz |
				sed -n 's/.* of \([0-9]*\)B\? total$/\1/p')" \
				"$(json $trace ".summary.${pair#*:}")"
		done
	done
}

@test "go tool pprof has the lines and the threads" {
	needs go
	ustack report -f pprof -o lines.pb.gz exact
	run -0 go tool pprof -top -lines -unit=B -tagfocus=thread=guard lines.pb.gz
	grep -E '^ *21000B .* guard_rooms .*gallery.c:[0-9]+$' <<<"$output"
	[[ $output != *hang_painting* ]]
}

@test "ms_print finds the same peak, and what was left" {
	needs ms_print
	for trace in exact sampled; do
		ustack report -f massif -o $trace.massif $trace
		run -0 --separate-stderr ms_print $trace.massif
		same "$stderr" ''
		peak=$(grep -o '[0-9]* (peak)' <<<"$output")
		same "$(tr -d , <<<"$output" | awk -v peak="${peak% *}" '
			NF == 6 && /^[ 0-9]*$/ { if ($1 == peak) top = $3; last = $3 }
			END { print "[" top "," last "]" }')" \
			"$(json $trace '.summary | [.peak_bytes, .unfreed_bytes]')"
	done
	ms_print exact.massif | grep -E '\(100,000B\) 0x[0-9A-F]+: hang_painting \(gallery.c:[0-9]+\)'
}

@test "a trace with no allocations exports as nothing" {
	needs go ms_print
	same "$(ustack report -f folded empty)" ''
	ustack report -f massif -o empty.massif empty
	ms_print empty.massif
	ustack report -f pprof -o empty.pb.gz empty
	go tool pprof -raw empty.pb.gz
}
