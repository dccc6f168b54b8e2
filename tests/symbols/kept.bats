#!/usr/bin/env bats
# Names from the copies that `record` keeps, of files that are gone or changed when it is read.
# shellcheck disable=SC2154

load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	daemon_start
	gcc -D_GNU_SOURCE -O2 -g -o loader "$PROGRAMS/symbols/loader.c"
	library part
	echo 'void part(void); int main(void) { part(); }' |
		gcc -xc -o caller - -L. -lpart -Wl,--enable-new-dtags
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{loader,caller,libpart.so} .
}

# library FUNCTION [FLAG]...: makes libpart.so, with FUNCTION as the one that allocates.
library() {
	gcc -O2 -g -shared -fPIC -DNAME="$1" -DBYTES=601 -o libpart.so "$PROGRAMS/blame/part.c" "${@:2}"
}

# Prints the function and the source file of the library's block, and the kinds of its warnings.
named() {
	ustack report --format json trace | jq -r '. as $r | [(.sites[] | select(.allocated_bytes == 601) |
		$r.frames[.stack[0]] | .function, (.file // "" | sub(".*/"; ""))),
		(.warnings[] | select(.message | test("part|unpacked")) | .kind)] | join(" ")'
}

@test "a library that is deleted once loaded, or that is a memfd, has names in both forms" {
	for form in --no-block --per-call; do
		for way in deleted memfd; do
			rm -rf trace
			ustack record -o trace "$form" -- ./loader "$way" libpart.so
			same "$form $way $(named)" "$form $way part part.c"
		done
	done
}

@test "so has one that only the process's mount namespace had, even at a system's path" {
	unshare --mount true || skip 'mounting is not allowed'
	# shellcheck disable=SC2016
	ustack record -o trace -- unshare --mount sh -ec 'mount -t tmpfs tmpfs /usr/libexec
		mv libpart.so /usr/libexec; LD_LIBRARY_PATH=/usr/libexec exec ./caller'
	same "$(named)" 'part part.c'
}

@test "after a rebuild the copy gives the old names, and a note says so" {
	LD_LIBRARY_PATH=$PWD ustack record -o trace -- ./caller
	library port
	same "$(named)" 'part part.c build-id-mismatch'
	rm libpart.so
	same "$(named)" 'part part.c'
}

@test "without a build ID, the copy tells a file of the same size and time from the traced one" {
	library part -Wl,--build-id=none
	touch -d 2001-01-01 libpart.so
	LD_LIBRARY_PATH=$PWD ustack record -o trace -- ./caller
	same "$(named)" 'part part.c'
	library port -Wl,--build-id=none
	touch -d 2001-01-01 libpart.so
	same "$(named)" 'part part.c file-changed'
}

@test "the system's files are not kept, and the others only within --keep-size" {
	ustack record -o system -- /bin/true
	[ ! -e system/debug ]
	run -0 ustack record -o trace --keep-size "$(stat -c %s loader)" -- ./loader deleted libpart.so
	contains "$output" 'unpacked.so is gone and was not kept'
	same "$(find trace/debug -type f -exec cmp {} loader \; -printf kept)" kept
	same "$(named)" '  missing-file'
	run -0 ustack record -o none --keep-size 0 -- ./loader deleted libpart.so
	[ ! -e none/debug ]
}

@test "a process whose seccomp filter forbids sockets offers nothing, and lives" {
	ustack record -o trace -- ./loader filtered libpart.so
	same "$(named)" '  missing-file'
}
