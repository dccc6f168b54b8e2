#!/usr/bin/env bats
# Names from end to end: record a program, move or rebuild it, and report.
# shellcheck disable=SC2154

load ../common
load fixture

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	daemon_start
	compile objects gcc
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir work
	OBJECTS=$BATS_FILE_TMPDIR/objects
}

# planted TRACE [OPTION]...: the four innermost frames of the 701-byte block.
planted() {
	ustack report --format json "$@" >report.json
	jq -r '. as $r | .sites[] | select(.allocated_bytes == 701) | .stack[:4][] | $r.frames[.] |
		"\(.function) \(.file):\(.line)"' report.json
}

is_named() {
	same "$(planted "$@")" "basket_take $(marked orchard.h basket_take)
row_dig $(marked orchard.c row_dig)
orchard_plant $(marked orchard.c orchard_plant)
main $(marked orchard.c main)"
}

# is_unnamed KIND TRACE
is_unnamed() {
	same "$(planted "$2" | head -n 1)" 'null null:null'
	same "$(jq -r '.warnings[] | select(.message | contains("work/prog")) | .kind' report.json)" "$1"
}

@test "after a rebuild the old debug file gives the names, and a bundle keeps them" {
	link_objects work/prog "$OBJECTS" gcc
	ustack record --keep-size 0 -o trace -- work/prog
	is_named trace

	mkdir store
	objcopy --only-keep-debug work/prog store/old
	link_objects work/prog "$OBJECTS" gcc -Wl,--build-id=0x0123456789
	is_unnamed build-id-mismatch trace
	is_named trace --debug-dir store

	run -2 ustack bundle trace
	contains "$output" 'trace is not self-contained'
	ustack bundle --debug-dir store trace
	rm -r store work
	mv trace moved
	is_named moved
	run -0 ustack bundle moved
	contains "$output" 'moved needs no more files'
}

@test "a bundle keeps a program without a build ID, and its linked debug file" {
	link_objects work/prog "$OBJECTS" gcc -Wl,--build-id=none
	objcopy --only-keep-debug work/prog work/prog.dbg
	objcopy --strip-all --add-gnu-debuglink=work/prog.dbg work/prog
	ustack record --per-call --bundle -o trace -- work/prog
	touch -d tomorrow work/prog
	rm work/prog.dbg
	is_named trace
	rm -r trace/debug
	is_unnamed file-changed trace
}

@test "a bundle keeps split DWARF, loose or packed" {
	needs llvm-dwp
	build work gcc -gsplit-dwarf
	ustack record --keep-size 0 -o loose -- work/prog
	cp -r loose packed
	ustack bundle loose
	llvm-dwp -o work/prog.dwp work/*.dwo
	rm work/*.dwo
	ustack bundle packed
	rm -r work
	is_named loose
	is_named packed
}

@test "a bundle keeps dwz's shared file, and serves the filter too" {
	needs dwz
	link_objects work/prog "$OBJECTS" gcc
	cp work/prog work/twin
	dwz -m work/shared work/prog work/twin
	ustack record --bundle -o trace -- work/prog
	rm -r work
	is_named trace
	babeltrace2 trace -c filter.ustack.symbolize -p 'debug-dir="trace/debug"' >events
	grep -q 'func = "row_dig' events
}

@test "a warning counts only the allocations whose stacks have a flawed frame" {
	cat >halves.c <<-'END'
		#include <stdlib.h>
		void *volatile kept;
		static void nameless(void);
		int main(void) { kept = malloc(2); kept = malloc(3); nameless(); }
		static void nameless(void) { kept = malloc(1); }
	END
	gcc -o work/prog halves.c
	strip -N nameless work/prog
	ustack record --keep-size 0 -o trace -- work/prog
	contains "$(ustack report --format json trace | jq .warnings)" 'have no name, in the stacks of 1 allocation'
}

@test "bundle refuses what is no trace, and writes through no link" {
	run -2 ustack bundle
	run -2 ustack bundle work
	same "$(ls -A work)" ''

	link_objects work/prog "$OBJECTS" gcc
	ustack record --keep-size 0 -o trace -- work/prog
	mkdir elsewhere
	ln -s ../elsewhere trace/debug
	run -2 ustack bundle trace
	contains "$output" 'it is a symbolic link'
	same "$(ls -A elsewhere)" ''
}

@test "OpenMP regions have the name of the function in which they are written" {
	local build
	needs clang++
	needs_library libomp.so.5
	for build in 'g++ -O2' 'clang++ -O2' 'clang++ -O0'; do
		$build -g -fopenmp -o regions "$SOURCES/regions.cpp"
		rm -rf trace
		ustack record -o trace -- ./regions
		ustack report --format json trace >report.json
		same "$(jq -r '. as $r | [.sites[] | select($r.frames[.stack[0]].own) |
			$r.frames[.blamed] | "\(.function | sub("<.*"; "")):\(.line)"] | unique | join(" ")' report.json)" \
			"Loom::weave(int):$(marked regions.cpp weave | cut -d: -f2) spin:$(marked regions.cpp spin | cut -d: -f2)"
	done
}

@test "with link-time optimization, the main that rustc makes up is still not the user's" {
	needs rustc
	rustc -g -O -C lto -C symbol-mangling-version=v0 -o grove "$SOURCES/grove.rs"
	ustack record -o trace -- ./grove
	same "$(ustack report --format json trace |
		jq -c '[.frames[] | select(.function == "main") | .own] | unique')" '[false]'
	run -1 ustack check --forbid Tree::graft trace
}
