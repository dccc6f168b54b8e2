#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	programs_build
	c++ -O2 -g -o thrower "$PROGRAMS/calls/thrower.cpp"
	daemon_start
}

@test "a stack across an executable and a library equals GDB's, in both forms" {
	needs gdb
	gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' \
		-ex 'break object_ref' -ex run -ex bt --args ./caller deep 2>&1 |
		sed -En 's/^#[0-9]+ +(0x[^ ]+ in )?([^ ]+) .*\/([^/]+:[0-9]+)$/\2 \3/p' |
		sed -n '/^object_ref/,$p' | sed '1s/ .*//' >expected
	[ "$(wc -l <expected)" -ge 9 ]
	for form in --free-stacks --per-call; do
		record 0 "$form" --probe libcounted.so:object_ref -- ./caller deep
		report '.probes[].stack[] | $frames[.] | "\(.function) \(.file // "" | sub(".*/"; "")):\(.line)"' |
			sed '1s/ .*//; /^main /q' | diff expected -
	done
}

@test "print, the text report and the filter show each call" {
	record 0 --probe mark --probe-return object_touch -- ./caller 3 ticks deep
	same "$(call_warnings)" ''
	run -0 ustack print "$TRACE"
	same "$(grep -c 'ustack:probe name="mark" args=\[0x1 0x2 0x3 0x4 0x5 0x6\]$' <<<"$output")" 3
	contains "$output" '#0  mark at '
	same "$(returned)" object_touch=0x2
	run -0 ustack report "$TRACE"
	contains "$output" 'PROBE mark: 3 calls from 1 stack'
	same "$(report '[.probes[].name] | join(" ")' --function outer)" object_touch
	babeltrace2 "$TRACE" -c filter.ustack.symbolize |
		grep 'probe_return.*stack = \[ \[0\] = {[^}]*func = "object_touch".*func = "main"'
}

@test "a function that is never called is reported as such" {
	record 0 --probe mark --slow write:1min -- ./caller writes
	run -0 ustack report "$TRACE"
	contains "$output" 'PROBE mark: no calls'
	contains "$output" 'SLOW CALLS: none'
}

@test "every thread counts, though it blocks all signals" {
	record 0 --probe-return mark --probe pthread_sigmask -- ./caller 50 threads
	same "$(report '[.probes[] | select((.stack | names[:2]) == ["pthread_sigmask", "ticker_run"]).hits] | add')" 80
	same "$(hits mark) $(returned | wc -w) $(call_warnings)" '2000 2000 '
}

@test "probes follow forks, execs and shells, and survive the closing of descriptors" {
	record 0 --probe mark -- sh -c './caller family; ./caller closing ticks'
	same "$(hits mark) $(call_warnings)" '5 '
}

@test "calls in a library's constructor, and in its threads, are seen" {
	record 0 --probe library_greet -- ./caller
	same "$(report '[.probes[].stack | names[1]] | sort | join(" ")')" 'greeter_run library_start'
	same "$(ustack print --event ustack:probe "$TRACE" | grep -o '/[0-9]* ustack' | sort -u | wc -l)" 2
}

@test "a library is probed each time it is loaded, and its successor is not" {
	for name in first_step libfirst:first_step ./libfirst.so:first_step; do
		record 0 --probe "$name" -- ./caller plugins
		same "$(hits first_step) $(call_warnings)" '4 '
	done
	same "$(report '[.probes[].stack | names[0]] | unique | join(" ")')" first_step
}

@test "all four breakpoints can be probes, and a fifth is refused" {
	local three=(--probe mark --probe outer --probe object_ref)
	record 0 "${three[@]}" --probe first_step -- ./caller ticks deep plugins
	same "$(hits mark) $(hits outer) $(hits object_ref) $(hits first_step)" '1 1 1 4'
	record 125 "${three[@]}" --probe deep --probe ticks -- ./caller
	contains "$output" 'they need 5 hardware breakpoints'
	record 125 "${three[@]}" --probe-return deep -- ./caller
	contains "$output" 'and one for returns'
	[ ! -e "$TRACE" ]
}

@test "returns are seen through recursion, longjmp and exceptions" {
	record 0 --probe-return factorial --probe-return leap -- ./caller recurse jump
	same "$(returned)" 'factorial=0x1 factorial=0x2 factorial=0x6 factorial=0x18 leap=0x77 leap=0x77'
	contains "$output" 'saw no return from 3 calls of leap'
	record 0 --probe-return price --probe-return shop::quote -- ./thrower
	same "$(returned)" 'shop::quote=0x55 price=0x8 shop::quote=0x9'
	same "$(call_warnings)" returns-missed
}

@test "a loop through a function's first instruction is one call, or the doubt is told" {
	record 0 --probe count_down --probe mark --probe first_step -- ./caller 3 loops plugins
	same "$(hits count_down) $(hits mark) $(hits first_step) $(call_warnings)" '6 3 4 '
	record 0 --probe-return count_down --slow count_down:0 -- ./caller 3 loops
	same "$(hits count_down) $(returned | wc -w) $(report '.slow_calls | length')" '6 6 6'
	contains "$output" 'include the cost of 15 breakpoint hits'
	[[ $(call_warnings) != *missed* ]]
	record 0 --probe count_down --probe mark --probe outer --probe deep -- ./caller loops
	same "$(hits count_down) $(call_warnings)" '7 probe-loops'
	contains "$output" '5 recorded calls of count_down may be no more than a loop'
}

@test "the program's own SIGTRAP works as it would untraced" {
	./caller trap
	record 0 --probe mark -- ./caller trap
	same "$(hits mark) $(call_warnings)" '4 '
	ulimit -c 0
	record 133 --probe mark -- ./caller ticks crash
	same "$(hits mark) $(report '.processes[0].end')" '1 signal'
}

@test "a handler that ends a masked wait is probed, and its signal frame is named" {
	./caller waits
	record 0 --probe mark -- ./caller waits
	same "$(hits mark) $(report '[.warnings[].kind | select(test("missed|symbols"))] | length')" '6 0'
	same "$(report '[.probes[].stack | names | any(. == "<signal handler called>")] | all')" true
}

@test "missed hits are counted" {
	record 0 --probe mark -- ./caller 7 hidden ticks
	contains "$output" 'missed 7 calls of mark'
	same "$(hits mark) $(call_warnings)" '7 calls-missed'
}

@test "a call from a handler that interrupts the provider is recorded, or counted as missed" {
	record 0 --probe mark --probe write -- ./caller alarms
	local calls=${lines[0]} missed_marks missed_writes
	missed_marks=$(sed -n 's/.*missed \([0-9]*\) calls\? of mark/\1/p' <<<"$output")
	missed_writes=$(sed -n 's/.*missed \([0-9]*\) calls\? of write/\1/p' <<<"$output")
	same "$(($(hits mark) + missed_marks)) $(($(hits write) + missed_writes))" "$calls $((calls + 1))"
}

@test "a thread with a small stack can be probed" {
	record 0 --probe-return mark --slow mark:0 -- ./caller small-stack
	same "$(hits mark) $(returned) $(report '.slow_calls | length')" '1 mark=0x15 1'
}

@test "the tracer's own calls of libc are left out" {
	record 0 --probe-return malloc --probe write --probe clock_gettime -- ./caller 3000 allocate writes
	same "$(report '[.probes[] | select(.name == "malloc" and (.stack | names[1]) == "allocate").hits] | add')" 3000
	same "$(hits write) $(hits clock_gettime)" '3000 6'
	same "$(report '.summary.allocations - ([.probes[] | select(.name == "malloc").hits] | add) | . >= 0')" true
	same "$(report '[.warnings[].kind | select(test("missed"))] | length')" 0
}

@test "a whole name wins over a member's, and a bad one gets candidates" {
	record 0 --probe write -- ./thrower
	same "$(report '[.probes[].stack[0] | $frames[.].module | sub(".*/"; "")] | join(" ")')" libc.so.6
	record 125 --probe shop::weigh -- ./thrower
	contains "$output" 'shop::weigh(char const*)'
	record 125 --probe ./libcounted.so:object_rfe -- ./caller
	contains "$output" '  object_ref'
	record 125 --probe object_rfe -- ./caller
	contains "$output" '  object_ref'
	same "$(call_warnings)" probe-not-armed
	record 125 --probe melted -- ./caller
	contains "$output" 'inlined at every call'
	contains "$output" '  called_back'
	record 125 --probe memcpy -- ./caller
	contains "$output" '(IFUNC)'
	record 125 --probe sigaction -- ./caller
	contains "$output" "libc's sigaction cannot be watched"
	record 125 --probe libnone.so:mark -- ./caller
	contains "$output" 'no traced process has loaded libnone.so'
	record 125 --probe ./none:mark -- ./caller
	contains "$output" 'there is no file ./none'
	record 125 --probe caller: -- ./caller
	contains "$output" 'is not [FILE:]FUNC'
	record 125 --probe mark --pid $$
	contains "$output" 'need a command'
}

@test "without perf events the options fail with the reason, and all else works" {
	for option in --probe=mark --slow=write:1ms --slow=malloc:1ms; do
		run -125 ./no_perf ustack record -o "$TRACE" "$option" -- ./caller
		contains "$output" 'perf events are unavailable (perf_event_open: Operation not permitted)'
	done
	./no_perf ustack record -o "$TRACE" -- ./caller 10 allocate
	same "$(report '.summary.allocations >= 10')" true
	record 0 --probe mark -- ./no_perf ./caller ticks
	contains "$output" 'a process could not set a breakpoint (Operation not permitted)'
}
