#!/usr/bin/env bats
# Mapped memory, from the program's calls to the reports.

load fixture

setup_file() {
	fixture_start atlas
	ustack record -o packed -- ./atlas
	ustack record -o per-call --per-call -- ./atlas
	ustack record -o sampled --sample 1M -- ./atlas
}

@test "mappings are exact in both forms, and when the heap is sampled" {
	for trace in packed per-call sampled; do
		same "$(json $trace '.mappings | map_values(.summary |
			[.allocations, .frees, .peak_bytes / 1048576, .unfreed_bytes / 1048576])')" \
			'{"anonymous":[1,0,64,60],"files":[2,1,3,3],"reserved":[1,0,100,36]}'
		same "$(json $trace '[.frames[.mappings[].sites[].stack[0]].function]')" \
			'["commit","map_file","grow","reserve"]'
		same "$(json $trace .summary.allocated_bytes)" 0
	done
}

@test "the reports show why resident memory grew while the heap did not" {
	run -0 ustack report packed
	contains "$output" 'MAPPED, ANONYMOUS: peak 64.0 MiB'
	contains "$output" 'while the heap held at most 0 B'
	contains "$output" 'Anonymous mappings can explain it'
	# A reading holds until the next, so later slices with less mapped may show as much resident.
	same "$(json packed '[.timeline[] | select(.anonymous_bytes > 0 and
		.resident_bytes >= .anonymous_bytes).anonymous_bytes] | max / 1048576')" 64
}

@test "a filter selects mappings too, and a remapping keeps its kind" {
	same "$(json packed '.mappings | map_values(.summary.allocations)' --function grow)" \
		'{"files":1}'
}
