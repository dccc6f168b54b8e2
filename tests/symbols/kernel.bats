#!/usr/bin/env bats
# Kernel frames, by a small kallsyms that has each oddity of a real one.

load ../common
load fixture

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cat >symbols <<-'END'
		0000000000001000 A per_cpu_thing
		ffffffff81000000 T _stext
		ffffffff81000000 T startup_64
		ffffffff81000100 T ret_from_fork
		ffffffff81000200 t kthread
		ffffffff81000300 t kprobe_ftrace_handler
		ffffffff81000400 T _etext
		ffffffff82000000 D some_data
		ffffffff83000000 T start_kernel
		ffffffff83000080 T entry_SYSCALL_64
		ffffffff83000100 T _einittext
		ffffffffc0002100 t next_waker	[pool]
		ffffffffc0002000 t do_waker	[pool]
		ffffffffc0001000 t lttng_callstack_sequence_get_size	[lttng_tracer]
		ffffffffc0001100 t syscall_entry_event_probe.part.0	[lttng_tracer]
		ffffffffc0001200 r table	[lttng_tracer]
		ffffffffc0009000 t ftrace_trampoline	[__builtin__ftrace]
	END
	TRACER=(ffffffffc0001010 ffffffffc0001110 ffffffff81000310 ffffffffc0009010)
	WORK=(ffffffffc0002005 ffffffff81000300 ffffffff81000122)
	NAMED='do_waker+0x5 [pool]
kthread+0x100 [kernel]
ret_from_fork+0x22 [kernel]'
}

# stack OPTION ADDRESS...
stack() {
	printf '%s\n' "${@:2}" | "$LOOKUP" "$1" resolve '[kernel]' 2>problem
}

@test "the tracer's frames are dropped, from plain and compressed symbols" {
	needs xz
	xz -k symbols
	gzip -k symbols
	for file in symbols symbols.xz symbols.gz; do
		same "$(stack --kallsyms=$file "${TRACER[@]}" "${WORK[@]}")" "$NAMED"
		mkdir "trace-$file"
		cp $file "trace-$file/${file/symbols/kallsyms}"
		same "$(stack --trace="trace-$file" "${TRACER[@]}" "${WORK[@]}")" "$NAMED"
		same "$(cat problem)" ''
	done
}

@test "a stack stops at garbage" {
	for garbage in 0 ffffffffffffffff 700000027 ffffffff81000410 ffffffff82000010 ffffffffc000b000 \
		ffffffffc0003010; do
		same "$(stack --kallsyms=symbols "${TRACER[@]}" "${WORK[@]}" $garbage $garbage \
			"${WORK[@]}")" "$NAMED
cut"
	done
}

@test "one unknown frame amid known ones stays, without a name" {
	same "$(stack --kallsyms=symbols "${TRACER[@]}" ffffffff83000010 ffffffffc0005000 "${WORK[@]}")" \
		"start_kernel+0x10 [kernel]
??+0x0 [kernel]
$NAMED"
	contains "$(cat problem)" 'no-kernel-symbols: '
}

@test "symbols of another boot name nothing, even where they would fit" {
	sed 's/^ffffffff81000\([1-3]\)00/ffffffff81000\180/; s/^ffffffffc0001/ffffffffc0004/' symbols >moved
	same "$(stack --kallsyms=moved "${TRACER[@]}" "${WORK[@]}" | sort -u)" '??+0x0 [kernel]'
	contains "$(cat problem)" 'kallsyms-mismatch: '
	contains "$(cat problem)" 'another boot'
}

@test "symbols of another boot name nothing where only the tracer's modules lie as they did" {
	sed 's/^ffffffff81000\([1-3]\)00/ffffffff81000\180/' symbols >moved
	same "$(stack --kallsyms=moved "${TRACER[@]}" "${WORK[@]}" | sort -u)" '??+0x0 [kernel]'
	contains "$(cat problem)" 'another boot'
}

@test "modules that were loaded again name nothing, and the kernel itself still does" {
	sed 's/^ffffffffc0001/ffffffffc0004/' symbols >moved
	frames=$(stack --kallsyms=moved "${TRACER[@]}" "${WORK[@]}")
	contains "$frames" "??+0x0 [kernel]
${NAMED#*$'\n'}"
	contains "$(cat problem)" 'modules were loaded again'
}

@test "absent and zeroed symbols are told apart" {
	same "$(stack --trace=. "${WORK[@]}" | sort -u)" '??+0x0 [kernel]'
	contains "$(cat problem)" 'the trace holds no kernel symbols'
	sed 's/^[0-9a-f]*/0000000000000000/' symbols >kallsyms
	same "$(stack --trace=. "${WORK[@]}" | sort -u)" '??+0x0 [kernel]'
	contains "$(cat problem)" 'kptr_restrict zeroed every address'
	run -2 "$LOOKUP" --kallsyms kallsyms save saved </dev/null
}

@test "a file that is no kallsyms is refused" {
	needs xz
	echo words >text
	xz <symbols | head -c 100 >short
	mkfifo pipe
	echo '0000000000000000 ? ustack_kallsyms_v2' >future
	for case in 'text:no line like' short:damaged 'pipe:not a regular file' future:newer \
		'absent:No such file'; do
		run -2 "$LOOKUP" --kallsyms "${case%%:*}" resolve '[kernel]' </dev/null
		contains "$output" "${case#*:}"
	done
}

@test "a saved subset keeps each function's bounds" {
	printf '%s\n' "${WORK[@]}" ffffffffc0009010 | "$LOOKUP" --kallsyms symbols save saved
	run ! grep -E 'next_waker|startup_64' saved
	same "$(stack --kallsyms=saved "${WORK[@]}")" "$NAMED"
	same "$(stack --kallsyms=saved ffffffffc0002100)" 'do_waker+0x100 [pool]'
	for outside in ffffffffc0002101 ffffffff81000401 ffffffffc000a001; do
		same "$(stack --kallsyms=saved $outside)" '??+0x0 [kernel]'
	done
}
