#!/usr/bin/env bats
# Dependencies between folders point one way, as docs/architecture.md lists them.

bats_require_minimum_version 1.5.0

# uses_only FOLDER ALLOWED...: each is the start of a header's path, without `analyzer/`.
uses_only() {
	local folder=$1 includes allowed
	shift
	includes=$(cd "$USTACK_SOURCE" && grep -rE '^#include "(analyzer|plugins|provider)/' "$folder")
	allowed=$(IFS='|' && echo "$folder/|provider/compiler.h|$*")
	! grep -vE "#include \"(analyzer/)?($allowed)" <<<"$includes"
}

@test "each folder of the analyzer uses only those beneath it" {
	uses_only analyzer/base base/
	uses_only analyzer/symbols base/
	uses_only analyzer/trace base/ symbols/module.h symbols/module_map.h provider/wire/ provider/compiler.h
	uses_only analyzer/ctf base/ symbols/module.h trace/ provider/wire/
	uses_only analyzer/heap base/ trace/
	uses_only analyzer/report base/ symbols/ trace/ ctf/reader.h heap/
	uses_only analyzer/format base/ symbols/ trace/ ctf/reader.h heap/ report/
	uses_only analyzer/compare base/ symbols/ trace/ ctf/reader.h heap/ report/ format/
	uses_only analyzer/top base/ trace/ ctf/follower.h heap/ report/ format/
	uses_only analyzer/attach base/ provider/wire/
	uses_only analyzer/census base/ symbols/elf_file.h trace/census_file.h
	uses_only analyzer/record census/scanner.h attach/ base/ symbols/ trace/ ctf/ provider/wire/ collector/control.h
	uses_only analyzer/collector base/ trace/ provider/wire/
	uses_only plugins base/ symbols/ trace/ ctf/ report/ format/
}

@test "each folder of the provider uses only those beneath it" {
	cd "$USTACK_SOURCE/provider"
	beneath='compiler\.h'
	for folder in wire base loader unwind record lttng watch process hooks; do
		beneath+="|$folder/"
		grep -rq '^#include "' "$folder"
		run -1 grep -rP "^#include \"(?!$beneath|ustack/)" "$folder"
	done
	run -1 grep -rP '^#include "(?!(wire|base|loader|unwind|record|guest)/|compiler)' guest
}

@test "what both libraries are built from knows neither LTTng nor the guest" {
	cd "$USTACK_SOURCE/provider"
	run -1 grep -rE '^#include ["<](lttng|guest)/' wire base loader unwind record process hooks
}

@test "the provider's thread-local data is one struct, and its system calls bypass libc" {
	cd "$USTACK_SOURCE/provider"
	[ "$(grep -rlw __thread . | sort | xargs)" = './base/self.c ./base/self.h' ]
	run -1 grep -rP '[^\w.]syscall\(SYS_[a-z_]+,' --include='*.c' .
}

@test "the provider uses nothing of the analyzer" {
	run grep -rE '^#include "(analyzer|plugins)/' "$USTACK_SOURCE/provider"
	[ "$status" = 1 ]
}

# sources: those of the product, from the top of the tree.
sources() {
	cd "$USTACK_SOURCE" && find analyzer plugins provider -name '*.[ch]'
}

@test "only analyzer/ctf/ and the front ends know Babeltrace's API" {
	cd "$USTACK_SOURCE"
	run -1 grep -rlE --include='*.[ch]' 'babeltrace2/|\<bt_[a-z_]+\(' \
		analyzer/{base,symbols,trace,heap,report,format,compare}
}

@test "no files include each other in a circle, counting NAME.c and NAME.h as one" {
	sources >"$BATS_TEST_TMPDIR/sources"
	xargs grep '^#include "' <"$BATS_TEST_TMPDIR/sources" |
		sed -E 's/^([^:]*)\.[ch]:#include "(.*)\.h".*/\1 \2/
			s, (wire|base|loader|unwind|record|lttng|guest|watch|process|hooks)/, provider/\1/,' >"$BATS_TEST_TMPDIR/edges"
	grep -qx 'analyzer/ctf/reader analyzer/trace/lifetime' "$BATS_TEST_TMPDIR/edges"
	tsort "$BATS_TEST_TMPDIR/edges" >/dev/null
}

@test "no two structs share a name" {
	sources >"$BATS_TEST_TMPDIR/sources"
	xargs grep -hoE '^struct \w+ \{' <"$BATS_TEST_TMPDIR/sources" | sort >"$BATS_TEST_TMPDIR/names"
	grep -qx 'struct reader {' "$BATS_TEST_TMPDIR/names"
	uniq -d "$BATS_TEST_TMPDIR/names" | diff /dev/null -
}
