#!/usr/bin/env bats
# Allocators beside malloc are traced, or else named in a warning that makes the trace incomplete.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir parts
	build own_calls own_calls.c -fno-builtin -fPIC
	# shellcheck disable=SC2016
	build libraries libraries.c -Wl,--enable-new-dtags,-rpath,'$ORIGIN/parts'
	daemon_start
}

is_unseen() {
	contains "$(query '[.warnings[] | select(.kind == "allocator-not-traced").message]')" "$1"
	same "$(query .complete)" false
}

@test "a program that tests for an allocator's own functions finds none of ours" {
	record_unchanged packed ./own_calls uses_what_is_there
	same "$output" '0 0 0'
}

@test "the own functions of jemalloc, tcmalloc and mimalloc count once, and pair up with malloc's" {
	for library in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so; do
		needs_library $library
		for form in "${FORMS[@]}"; do
			LD_PRELOAD=$library record_unchanged "$form" ./own_calls uses_what_is_there
			name=${library#lib}
			same "$(under "with_${name%%[._]*}")" '3 111 100'
			is_complete
		done
	done
}

@test "so do TBB's, where it is opened later" {
	needs_library libtbbmalloc.so.2
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./own_calls opens_tbb
		same "$(query '[.sites[] | select(names[0] == "opens_tbb") | .allocated_bytes, .unfreed_bytes]
			| sort')" '[0,7000,7000,7000]'
		is_complete
	done
}

@test "mimalloc's heaps are said not to be traced" {
	needs_library libmimalloc.so
	build heaps own_calls.c -fPIC -DUSES_HEAPS
	LD_PRELOAD=libmimalloc.so record packed -- ./heaps uses_what_is_there
	is_unseen 'the executable were not all seen'
}

@test "what libnuma allocates for the program is the program's" {
	for form in "${FORMS[@]}"; do
		record "$form" -- ./own_calls opens_libnuma
		same "$(query 'sum("make_mask"; .allocations)')" 2
	done
}

@test "an operator new over an arena is named, in the executable or in a library" {
	[ "$(uname -m)" = x86_64 ] || skip 'only x86-64 code is read'
	build arena arena.cpp -Wno-sized-deallocation
	record_unchanged packed ./arena
	is_unseen 'the executable were not all seen: its operator new'
	build parts/libown.so arena.cpp -shared -fPIC -Wno-sized-deallocation
	record_unchanged packed ./libraries cxx_part
	is_unseen 'libown.so were not all seen: its operator new'
}

@test "an operator new that gets to malloc is no gap, however it is built" {
	for flags in -O0 '-O2 -fno-plt' '-O2 -fcf-protection -Wl,-z,ibtplt'; do
		# shellcheck disable=SC2086
		build helped arena.cpp -DTHROUGH_HELPER -Wno-sized-deallocation $flags
		record packed -- ./helped
		same "$(query 'sum("part_work"; .allocations)')" 2
		is_complete
	done
}

@test "a placement new is no allocator" {
	cat >placed.cpp <<-EOF
		#include <new>
		extern "C" int part_work() { static int room; return *new (&room) int(0); }
	EOF
	g++ -O0 -shared -fPIC -o parts/libown.so placed.cpp
	contains "$(nm -D parts/libown.so)" _ZnwmPv
	record_unchanged packed ./libraries cxx_part
	is_complete
}

@test "glibc's checking allocator still checks" {
	needs_library libc_malloc_debug.so.0
	# The guard byte comes from the address. Any other value is a distance at which glibc looks for
	# it again, so the block holds nothing that could pass for it.
	cat >overrun.c <<-EOF
		#include <stdlib.h>
		int main(void) { char *block = calloc(1, 10); block[10] ^= 0xff; free(block); }
	EOF
	gcc -O0 -g -o overrun overrun.c
	ulimit -c 0
	for form in "${FORMS[@]}"; do
		LD_PRELOAD=libc_malloc_debug.so.0 MALLOC_CHECK_=3 record "$form" -- ./overrun
		same "$status / $(under main)" "134 / 1 10 0"
	done
}

@test "a jemalloc that is linked into a stripped library is named" {
	archive=$(gcc -print-file-name=libjemalloc_pic.a)
	[ -e "$archive" ] || skip 'libjemalloc-dev is not installed'
	build parts/libown.so part.c -shared -fPIC -s "$archive" -Wl,--exclude-libs,ALL -lstdc++ -lm \
		-Wl,-z,nodelete
	GLIBC_TUNABLES=glibc.rtld.optional_static_tls=16384 record packed -- ./libraries cxx_part
	same "$status" 0
	is_unseen 'jemalloc is linked into it'
}

@test "a library that is closed under an allocator in the executable is forgotten" {
	build parts/libeven.so part.c -shared -fPIC -DWORK=part_is_0 -DMAPS
	build parts/libodd.so part.c -shared -fPIC -DWORK=part_is_1 -DMAPS
	gcc -c -Dmain=unused_main -o own_malloc.o "$SOURCES/own_malloc.c"
	# shellcheck disable=SC2016
	build with_malloc libraries.c own_malloc.o -Wl,--enable-new-dtags,-rpath,'$ORIGIN/parts'
	record_unchanged packed ./with_malloc one_after_another
	same "$(babeltrace2 trace | grep -c module_unload)" 5
	is_unseen 'a malloc of its own'
}
