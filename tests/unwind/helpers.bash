# Records the programs in tests/programs/unwind, and spells their stacks.
# shellcheck shell=bash
# shellcheck disable=SC2034

UNWIND_SOURCES=$USTACK_SOURCE/tests/programs/unwind

# recorded [OPTION]... -- COMMAND...: writes ./report.json and ./output.
recorded() {
	rm -rf trace
	ustack record -o trace "$@" >output
	ustack report --format json trace >report.json
}

# stack_of BYTES: the functions up to main for blocks of that size, with "..." where they are cut.
stack_of() {
	jq -r --argjson size "$1" '. as $r | [.sites[] | select(.allocated_bytes == $size * .allocations) |
		[$r.frames[.stack[]] | .function // "?"] as $names | select($names[0] | test("^(take|on_signal)$")) |
		$names[:($names | index("main") // length) + 1] + [select(.truncated) | "..."] |
		join(" ")] | unique[]' report.json
}

# is_whole_through_relay: for through.c.
is_whole_through_relay() {
	same "$(stack_of 11)" 'take relay_inner relay_outer start main'
	[[ $(stack_of 12) == 'on_signal '*' interrupt relay_inner relay_outer start main' ]]
}
