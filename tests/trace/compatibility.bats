#!/usr/bin/env bats
# Traces that the first release wrote give the figures that it gave. They are of family.c, and were
# made with `ustack record -o packed -- ./family` and the same with --per-call.

load helpers

SAMPLES=$USTACK_SOURCE/tests/trace/release-1

teardown() {
	:
}

# figures_check TRACE
figures_check() {
	ustack report --format json "$1" >report.json
	same "$(jq -c '[.complete, (.summary | .allocations, .frees, .allocated_bytes, .peak_bytes,
		.unfreed_bytes, .unfreed_blocks, .temporary)]' report.json)" \
		'[true,23,11,29966,10000,12000,3,10]'
	same "$(jq -c '[.processes[] | .end, .summary.allocations, .summary.unfreed_bytes]' report.json)" \
		'["exec",16,0,"exit",3,3000,"exit",2,4000,"exit",2,5000]'
	same "$(jq -c '[.threads[] | .name, .allocated_bytes]' report.json)" \
		'["family",1266,"helper",1700,"family",9000,"family",8000,"family",10000]'
	same "$(ask '[.windows.count, (.windows.lines[0] | .allocations, .min, .max)]' --window frame "$1")" \
		'[3,6,1,3]'
}

@test "the first release's traces keep their figures, in both forms" {
	figures_check "$SAMPLES/packed"
	figures_check "$SAMPLES/per-call"
}

@test "and so do their copies through the filter" {
	local form
	for form in packed per-call; do
		babeltrace2 "$SAMPLES/$form" -c filter.ustack.symbolize -o ctf -w $form >/dev/null 2>&1
		figures_check $form
	done
}
