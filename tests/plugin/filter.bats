#!/usr/bin/env bats
# filter.ustack.symbolize in real babeltrace2 pipelines.

load ../trace/helpers

setup_file() {
	programs_build
	tracepoints_build
	daemon_start
	local work=(keep=123 descend=50 churn=300 relay=500 "exec=$WORKER")
	traced per-call 'ustack:*' "$PROVIDER" "$WORKER" "${work[@]}"
	traced packed 'ustack_packed:*' "$PROVIDER" "$WORKER" "${work[@]}"
	traced own "own:*,$LTTNG_EVENTS" "" ./tracepoints
}

teardown_file() {
	daemon_stop
}

PER_CALL=$BATS_FILE_TMPDIR/per-call
PACKED=$BATS_FILE_TMPDIR/packed
OWN=$BATS_FILE_TMPDIR/own

# symbolized TRACE [OPTION]...
symbolized() {
	babeltrace2 "$1" -c filter.ustack.symbolize "${@:2}"
}

# written TRACE FOLDER
written() {
	symbolized "$1" -c sink.ctf.fs --params="path=\"$2\"" >/dev/null
}

@test "with only malloc, free and LTTng's own events, a stack resolves through a loaded library" {
	traced t "ustack:malloc,ustack:free,$LTTNG_EVENTS" "$PROVIDER liblttng-ust-dl.so.1" \
		"$WORKER" "open=$BATS_FILE_TMPDIR/libapple.so" call=apple_allocate
	symbolized t >out
	grep "size = 5000.* stack = \[ \[0\] = { bin = \"libapple.so+0x[0-9a-f]*\", func = \"apple_allocate\", src = \"library.c:$(line_of "library's line" library.c)\" }.*func = \"main\"" out
	grep 'size = 5001.*\[0\] = {[^}]*func = "apple_construct"' out
}

@test "everything else passes through unchanged" {
	# Babeltrace 2.0 alone can show an earlier event's text in place of an empty string.
	local trace blur='/"green"\|process_end/ s/\(text\|path\) = "[^"]*"//'
	for trace in "$OWN" "$PER_CALL"; do
		diff <(babeltrace2 "$trace" | sed "$blur") \
			<(symbolized "$trace" | sed "$blur" | sed 's/, stack = \[.*\] }$/ }/; s/{ stack = \[.*\] }$/{ }/')
	done
	lttng create bare --output="$PWD/bare"
	lttng enable-event -u '*'
	lttng start
	"$BATS_FILE_TMPDIR/tracepoints"
	session_end bare
	diff --minimal <(babeltrace2 bare -c sink.text.details) <(symbolized bare -c sink.text.details 2>/dev/null) >changes || true
	same "$(grep -v '^<  *text: ' changes | grep -c '^<')" 1
	contains "$(grep '^<' changes)" "Payload field class: Structure (2 members)"
}

@test "a program's own events get a stack from their frames or from ip" {
	symbolized "$OWN" >out
	grep 'own:stacked.*\[0\] = {[^}]*func = "emit_stacked".*\[1\] = {[^}]*func = "main"' out
	grep 'own:plain.*text = "", colour = ( "green"' out
	grep 'own:empty.*{ stack = \[ \[0\] = {' out
	grep 'own:plain.*before.*func = "main", src = "tracepoints.c:' out
}

@test "packed batches expand to the events of the per-call form" {
	local blur='s/^[^ ]* [^ ]* [^ ]* //; s/{ cpu_id[^}]*}, //; s/v\([pt]\)id = [0-9]*/v\1id/g; s/ip = [0-9A-Fx]*/ip/; s/, pid_ns = [0-9]*//; s/0x[0-9A-F]*\b//g'
	diff <(symbolized "$PER_CALL" | grep 'size = \(123\|777\|2\),' | sed "$blur") \
		<(symbolized "$PACKED" | grep 'size = \(123\|777\|2\),' | sed "$blur")
	symbolized "$PACKED" --clock-cycles >out
	same "$(grep -c 'size = 777,' out) $(grep -c 'ustack_packed:\(batch\|stacks\|watermark\)' out)" "300 0"
	cut -d' ' -f1 out | sort -c
	grep 'size = 123,' out | grep -E 'vpid = ([0-9]+), vtid = \1, ip = (0x[0-9A-F]+), pid_ns = [1-9].*frames = \[ \[0\] = \2,'
	same "$(grep 'size = 1000[0-9][0-9],\|size = 100[0-9]\{3\},' out | grep -o 'vtid = [0-9]*' | sort -u | wc -l)" 2
	same "$(grep 'size = 999,.*depth = 32, truncated = 1' out | grep -o 'func = "descend"' | wc -l)" 51
}

@test "its output can be written, read without the binaries, and filtered again" {
	local trace summary
	for trace in "$PER_CALL" "$PACKED"; do
		rm -rf once twice
		written "$trace" once
		written once twice
		summary=$(ask '[.complete, .summary, (.processes | length)]' "$trace")
		same "$(ask '[.complete, .summary, (.processes | length)]' once)" "$summary"
		same "$(ask '[.complete, .summary, (.processes | length)]' twice)" "$summary"
		same "$(allocations churn twice) $(kinds twice)" "300 [true]"
		same "$(babeltrace2 twice | grep 'size = 123,' | grep -o ' stack = \|func = "keep_block"' | wc -l)" 2
	done
}

@test "a trace of two channels can be written and read back" {
	lttng create t --output="$PWD/t"
	lttng enable-channel -u other
	lttng enable-event -u -c other 'lttng_ust_statedump:*'
	lttng enable-channel -u main
	session_finish t 'ustack:*'
	preloaded "$WORKER" churn=7
	session_end t
	written t out
	same "$(allocations churn out)" 7
	diff <(babeltrace2 t | cut -d' ' -f1) <(babeltrace2 out | cut -d' ' -f1)
}

@test "what the filter wrote reports and prints the same once the binaries are gone" {
	# shellcheck disable=SC2016
	local form stacks='[.frames as $f | .sites[] | [.allocations, [$f[.stack[]]]]] | sort'
	cc -g -O2 -o program "$PROGRAMS/trace/worker.c" -pthread
	for form in ustack ustack_packed; do
		cp program copy
		traced $form "$form:*" "$PROVIDER" ./copy keep=123 descend=3 descend=50 churn=5
		symbolized $form --params=full-path=yes -c sink.ctf.fs --params="path=\"$form-named\""
		ustack print $form-named >before
		ask "$stacks" $form-named >>before
		diff <(symbolized $form --params=full-path=yes | grep -o ' stack = .*') \
			<(babeltrace2 $form-named | grep -o ' stack = .*')
		rm copy
		diff before <(ustack print $form-named && ask "$stacks" $form-named)
		same "$(allocations churn $form-named) $(kinds $form-named)" "5 [true]"
		same "$(allocations churn $form)" 0
	done
}

# A loss shows in the packet after it, which the timer has then fetched.
loses_events() {
	tell churn=20000
	(($(cat t/ust/uid/*/*/main_* | wc -c) >= 4 * 8192))
}

@test "losses keep their place, so that the output can be written" {
	lttng create t --output="$PWD/t"
	lttng enable-channel -u --subbuf-size=8k --num-subbuf=2 --read-timer=100000 main
	session_finish t 'ustack_packed:*'
	worker_start
	wait_until loses_events
	worker_stop
	session_end t
	written t out
	same "$(ask '.summary.lost_events > 0' t)" true
	same "$(ask .summary out)" "$(ask .summary t)"
}

@test "a module that cannot be resolved gets one warning, and debug-dir finds it" {
	mkdir moved
	cp "$WORKER" copy
	traced t 'ustack:*' "$PROVIDER" ./copy keep=5 churn=5
	mv copy moved
	symbolized t >out 2>warnings
	same "$(grep -c '^ustack: warning: .*copy' warnings)" 1
	grep 'size = 5,.*{ bin = "copy+0x[0-9a-f]*", func = "-", src = "-" }' out
	symbolized t --params="debug-dir=[\"$PWD/moved\"],full-path=yes" |
		grep "size = 5,.*bin = \"$PWD/copy+.*src = \"/[^\"]*/worker.c:$(line_of "keep_block's line" worker.c)\""
}

@test "parameters are checked" {
	run -1 symbolized "$OWN" --params='debugdir="x"'
	contains "$(tr -s ' \n' ' ' <<<"$output")" '; the parameters are debug-dir,'
	run -1 symbolized "$OWN" --params='sysroot=5'
	contains "$(tr -s ' \n' ' ' <<<"$output")" 'takes a string'
	run -1 symbolized "$OWN" --params='debuginfod-timeout=-1'
	run -1 symbolized "$OWN" --params='kallsyms="/missing"'
	contains "$output" /missing
}

@test "packets without times, as the filter of the first release wrote them, are read" {
	mkdir t
	cat >t/metadata <<-'END'
		/* CTF 1.8 */
		trace { major = 1; minor = 8; byte_order = le; };
		clock { name = tick; freq = 1000; };
		stream {
			packet.context := struct { integer { size = 8; } packet_size, content_size; };
			event.header := struct { integer { size = 8; map = clock.tick.value; } timestamp; };
		};
		event { name = "own:step"; fields := struct { integer { size = 8; } number; }; };
	END
	printf '\x20\x20\1\7\x20\x20\2\x09' >t/stream
	same "$(ustack print t | grep -o 'own:step.*' | paste -sd' ')" 'own:step number=7 own:step number=9'
}
