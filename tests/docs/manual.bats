#!/usr/bin/env bats
# The manual pages and the completion cover what the product offers.

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	# shellcheck source=../../.packaging/ustack.bash
	source "$USTACK_SOURCE/.packaging/ustack.bash"
	mapfile -t commands < <(ustack --help | awk '/^  [a-z]/ { print $1 }')
	contains "${commands[*]}" record
}

# page NAME: its source.
page() {
	cat "$USTACK_SOURCE/docs/man/$1.scd"
}

# section HEADING: that part of ustack(1).
section() {
	page ustack.1 | awk -v heading="$1" '/^#/ { inside = substr($0, index($0, " ") + 1) == heading }
		inside'
}

# options_of COMMAND: the short and long ones in its --help.
options_of() {
	ustack "$1" --help | sed -nE 's/^  ((-.), )?(--[a-z-]+).*/\2 \3/p' | grep -oE '[^ ]+' | sort
}

# offered WORD...: the completions of the last word.
offered() {
	COMP_WORDS=(ustack "$@")
	COMP_CWORD=$#
	_ustack ustack "${COMP_WORDS[-1]}" || true
	printf '%s\n' "${COMPREPLY[@]}" | sort | paste -sd ' '
}

@test "ustack(1) gives each command exactly the options of its --help" {
	for command in "${commands[@]}"; do
		text=$(section "$command")
		while read -r group; do
			text+=$'\n'$(section "$group")
		done < <(grep -oE '[A-Z]+ OPTIONS' <<<"$text")
		same "$({
			printf '%s\n' -h --help
			grep '^\*-' <<<"$text" | grep -oE '\*-[a-z-]+\*' | tr -d '*'
		} | sort)" "$(options_of "$command")"
	done
}

@test "--help hides no option but the one that top gives to record" {
	same "$(grep -rh G_OPTION_FLAG_HIDDEN "$USTACK_SOURCE/analyzer" --include='*.c' | cut -d'"' -f2)" for-top
}

@test "ustack(3) has each function and macro of the header" {
	names=$(sed -nE 's/^(USTACK_INLINE_ void|#define) ([a-zA-Z_]*[a-zA-Z])[ (].*/\2/p' \
		"$USTACK_SOURCE/provider/ustack/ustack.h")
	contains "$names" ustack_pool_clear
	for name in $names; do
		contains "$(page ustack.3)" "$name"
	done
}

@test "ustack-events(7) has each event of the provider" {
	events=$(nm "$PROVIDER" |
		sed -nE 's/.* lttng_ust_tracepoint_ustack(_packed)?___([a-z_]+)$/\2/p' | sort -u)
	contains "$events" watermark
	for event in $events; do
		contains "$(page ustack-events.7)" "*$event*"
	done
}

@test "ustack-events(7) has each field of those events" {
	fields=$(cat "$USTACK_SOURCE"/provider/lttng/{event_fields,packed_events,per_call_events}.h |
		grep -oE '(NUMBER\([a-z0-9_]+, |(ADDRESS|TEXT|WORDS|BYTES)\()[a-z_]+' | grep -oE '[a-z_]+$')
	contains "$fields" sample_bytes
	for field in $fields; do
		page ustack-events.7 | grep -qE "[ (_]${field}[,)_]" || same "no $field" ''
	done
}

@test "ustack-events(7) has each variable of the provider" {
	variables=$(grep -rhoE '"USTACK_[A-Z_]+"' "$USTACK_SOURCE/provider" --include='*.[ch]' | tr -d '"')
	contains "$variables" USTACK_SAMPLE
	for variable in $variables; do
		contains "$(page ustack-events.7)" "*$variable*"
	done
}

@test "the components' pages have each parameter" {
	parameters=$(babeltrace2 help filter.ustack.symbolize | sed -nE 's/^  ([a-z-]+)=.*/\1/p')
	contains "$parameters" full-path
	for parameter in $parameters; do
		contains "$(page babeltrace2-filter.ustack.symbolize.7)" "*$parameter*"
	done
	for parameter in $(options_of report | sed -n '/--help/d; s/^--//p'); do
		contains "$(page babeltrace2-sink.ustack.report.7)" "*$parameter*"
	done
}

@test "completion offers each command and each of its options" {
	for command in "${commands[@]}"; do
		contains " $(offered '') " " $command "
		same "$(offered "$command" --)" "$(options_of "$command" | grep '^--' | paste -sd ' ')"
	done
}

@test "completion offers what an option takes" {
	mkdir trace
	touch text
	same "$(offered report --format '')" 'folded html json massif pprof text'
	same "$(offered diff -f '')" 'html json text'
	same "$(offered report --by = pe)" peak
	same "$(offered top --by '')" 'churn gain held'
	same "$(offered check --blame '')" 'auto plain'
	same "$(offered check --baseline te)" text
	same "$(offered record -o t)" trace
	same "$(offered report --top t)" ''
	same "$(offered report --stacks t)" trace
	contains " $(offered record --pid '') " " $$ "
}

@test "--help, ustack(1) and completion have each format and measure that the command takes" {
	for option in --format --by; do
		# The refusal of a wrong value lists the right ones.
		values=$(ustack report "$option" '?' . 2>&1 | sed 's/.*\(use\|are\) //; s/,//g; s/ or / /') || true
		contains "$values" "$([ "$option" = --by ] && echo maybe-leaked || echo massif)"
		same "$(offered report "$option" '')" "$(tr ' ' '\n' <<<"$values" | sort | paste -sd ' ')"
		for value in $values; do
			contains "$(ustack report --help | grep -e "$option=")" " $value"
			contains "$(section 'OUTPUT OPTIONS')" "*$value*"
		done
	done
}

@test "completion leaves the recorded command's arguments to it" {
	touch text
	contains "$(offered record -- babeltr)" babeltrace2
	same "$(offered record -- cat te)" text
	same "$(offered record -- cat --s)" ''
}
