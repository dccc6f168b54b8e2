#!/usr/bin/env bats
# Each call counts once, whichever allocator and libraries are there.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir parts
	build allocators allocators.cpp
	build own_operators own_operators.cpp -Wno-sized-deallocation
	build own_malloc own_malloc.c
	build parts/libown.so own_operators.cpp -shared -fPIC
	build parts/libeven.so part.c -shared -fPIC -DWORK=part_is_0
	build parts/libodd.so part.c -shared -fPIC -DWORK=part_is_1
	for i in {0..39}; do cp parts/libeven.so "parts/libcopy$i.so"; done
	# shellcheck disable=SC2016
	build libraries libraries.c -Wl,--enable-new-dtags,-rpath,'$ORIGIN/parts'
	daemon_start
}

entry_points_count_once() {
	record "$1" -- ./allocators entry_points
	same "$status" 0
	same "$(under c_calls) / $(under cxx_calls)" "12 78 8 / 12 66 0"
	same "$(query '[sites("c_calls", "cxx_calls") | names[0]] | unique')" '["c_calls","cxx_calls"]'
	is_complete
}

@test "every entry point counts once, at its caller and at the size requested" {
	for form in "${FORMS[@]}"; do entry_points_count_once "$form"; done
}

@test "so it does over jemalloc, tcmalloc and mimalloc" {
	for library in libjemalloc.so.2 libtcmalloc_minimal.so.4 libmimalloc.so; do
		needs_library $library
		for form in "${FORMS[@]}"; do LD_PRELOAD=$library entry_points_count_once "$form"; done
	done
}

@test "the ip context is the first frame, and frees have stacks too" {
	record per-call -- ./allocators entry_points
	babeltrace2 trace | sed -En \
		's/.*(ustack:[a-z_]+):.* ip = ([0-9A-Fx]+) .*frames = \[ \[0\] = (0x[0-9A-F]+).*/\1 \2 \3/p' >ips
	while read -r _ ip frame; do
		same "$((ip))" "$((frame))"
		[ "$((ip))" != 0 ]
	done <ips
	same "$(cut -d' ' -f1 ips | sort -u | xargs)" "$(printf 'ustack:%s\n' aligned_alloc calloc \
		free malloc memalign posix_memalign realloc | xargs)"
}

@test "a failing new calls its handler and throws, and tracing goes on" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./allocators out_of_memory
		same "$(under reserve_take) / $(under afterwards)" "1 5000 0 / 1 900 900"
		same "$(query 'sum("new_fails"; .unfreed_blocks)')" 0
	done
}

@test "the program's own operators stay in use, and their blocks pair up" {
	record_unchanged packed ./own_operators
	same "$(query '[sites("operator new") | .allocated_bytes, .unfreed_bytes] | sort')" '[0,0,26,36]'
}

@test "so do those of a C++ library that a C program loads" {
	record_unchanged packed ./libraries cxx_part
	same "${lines[0]}" "2 news, 2 deletes"
	same "$(under part_work)" "2 62 0"
}

@test "an allocator inside the executable is reported" {
	record_unchanged packed ./own_malloc
	has_warning allocator-not-traced
	same "$(query .complete)" false
}

@test "dlerror has nothing to say at the start of main" {
	preloaded ./libraries asks_for_error
}

@test "a library opened with RTLD_DEEPBIND is traced, and one from dlmopen is named, closed or not" {
	record_unchanged packed ./libraries bypassing
	same "$(query '[.warnings[] | select(.kind == "allocator-not-traced").message
		| [scan("libcopy.|DEEPBIND|dlmopen")] | join(" ")] | sort | join(", ")')" \
		"libcopy1 dlmopen, libcopy4 dlmopen"
	same "$(under part_is_0) / $(query .complete)" "3 90 90 / false"
}

@test "one opened with RTLD_DEEPBIND keeps the C library's malloc under another, and is named" {
	needs_library libjemalloc.so.2
	LD_PRELOAD=libjemalloc.so.2 record_unchanged packed ./libraries bypassing
	same "$(query '[.warnings[].message | select(test("DEEPBIND")) | scan("libcopy.")] | sort')" \
		'["libcopy0","libcopy3"]'
}

@test "libraries that take each other's addresses keep their own names" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./libraries one_after_another
		same "$(under part_is_0) / $(under part_is_1)" "3 90 90 / 2 60 60"
		same "$(under part_begins)" "5 600 0"
	done
}

@test "an event does not ask the loader for thread-local data, which could take its lock" {
	build tls_spy tls_spy.c -rdynamic
	for form in "${FORMS[@]}"; do
		record "$form" -- ./tls_spy
		same "$output" 0
		is_complete
	done
}

@test "loaded libraries keep their names while threads race to load, unload and allocate under the loader's lock" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./libraries racing
		same "$(under part_is_0) / $(under part_is_1)" "100 3000 3000 / 100 3000 3000"
		same "$(under churn) / $(under part_begins)" "5000 440000 0 / 200 24000 0"
		is_complete
	done
}

@test "dlclose reads nothing of a library that another thread is unmapping" {
	record_unchanged packed ./libraries closes_beside_unmapped
	same "$status / $(under part_is_0) / $(under part_is_1)" "0 / 1 30 30 / 1 30 30"
}

@test "many libraries with thread-local data, never closed, leak nothing of their destructors'" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./libraries many_left_open
		same "$(under part_begins)" "40 4800 0"
	done
}

@test "the constructors and destructors of direct and indirect dependencies are seen" {
	build parts/libmiddle.so part.c -shared -fPIC -Wl,--no-as-needed "$PWD/parts/libodd.so"
	build linked libraries.c -Wl,--no-as-needed "$PWD/parts/libmiddle.so"
	for form in "${FORMS[@]}"; do
		record "$form" -- ./linked
		same "$(under part_begins)" "2 240 0"
		same "$(query .summary.allocations)" 2
	done
}

@test "a program that links the provider needs no preload" {
	build linked allocators.cpp -L"$(dirname "$PROVIDER")" -lustack -Wl,-rpath,"$(dirname "$PROVIDER")"
	rm -rf linked-trace
	session_start linked-trace 'ustack_packed:*'
	./linked entry_points
	session_end linked-trace
	ustack report --format json linked-trace >report.json
	same "$(under cxx_calls)" "12 66 0"
}

@test "only the hooks and the header's entry point are exported" {
	nm -D --defined-only "$PROVIDER" | awk '{ print $3 }' | LC_ALL=C sort >exported
	# Only x86-64 can watch functions.
	[ "$(uname -m)" = x86_64 ] || echo ustack_calls_start | LC_ALL=C sort -o exported - exported
	diff "$BATS_TEST_DIRNAME/exported-symbols" exported
}
