#!/usr/bin/env bats
# What a census finds in real processes, and when there is none.

load leaks

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	for name in graph roots family busy; do
		gcc -g -pthread -o "$name" "$PROGRAMS/leaks/$name.c"
	done
	gcc -g -shared -fPIC -o plugin.so "$PROGRAMS/leaks/plugin.c"
}

@test "random graphs get the classes and keepers that the definitions give" {
	needs python3
	for seed in 1 2 3 4; do
		python3 "$BATS_TEST_DIRNAME/random_graphs.py" ./graph "$seed"
	done
	python3 "$BATS_TEST_DIRNAME/random_graphs.py" ./graph 5 --per-call
}

@test "each kind of root keeps its block, and no stale pointer does, in either library" {
	for option in --linger=0 --per-call --event=none:none; do
		ustack record --leaks -o "roots$option" "$option" -- ./roots
		same "$(leaked_sizes "roots$option")" '[201,202,203,204,205,206]'
		same "$(query '[named | select(.name // "" | startswith("keep_")) | select(.unfreed_blocks > .runtime_blocks) |
			.kept_by[0] | "\(.bytes) \(.kind) \(.root // .description)"] | sort[]' "roots$option")" \
			"101 global global
102 global memo
103 thread-local per_thread
104 thread-local a thread's keys or its argument
105 mapping mapped memory
106 mapping mapped memory
107 mapping an epoll set
108 thread-local plugin_slot
109 stack keep_in_worker
110 thread-local a thread's keys or its argument
112 stack keep_in_exiting_frame"
	done
}

@test "a frame below a fiber's stack is live" {
	ustack record --leaks -o fiber -- ./roots fiber
	same "$(query '[.summary.leaked_blocks, (named | select(.name == "keep_below_fiber").reachable_bytes)]' fiber)" '[0,111]'
}

@test "the part that pvalloc adds to a block holds pointers, and can be pointed to" {
	gcc -g -o pages "$PROGRAMS/leaks/pages.c"
	ustack record --leaks -o whole-pages -- ./pages
	same "$(query '.summary | [.leaked_bytes, .maybe_leaked_bytes, .reachable_bytes - .runtime_bytes]' whole-pages)" '[7,30,110]'
}

# over LIBRARY
over() {
	needs_library "$1"
	ustack record --leaks -o "over-$1" -- env LD_PRELOAD="$USTACK_BUILD/provider/.libs/libustack-guest.so:$1" ./roots
	same "$(leaked_sizes "over-$1")" '[201,202,203,204,205,206]'
}

@test "the same blocks leak over jemalloc" {
	over libjemalloc.so.2
}

@test "the same blocks leak over tcmalloc" {
	over libtcmalloc_minimal.so.4
}

@test "the same blocks leak over mimalloc" {
	over libmimalloc.so
}

@test "inherited blocks are those of the moment of each fork" {
	for option in --linger=3s --per-call; do
		ustack record --leaks -o "family$option" "$option" -- ./family
		same "$(leaked_sizes "family$option")" '[302]'
		same "$(query 'named | select(.name == "grandchild_keeps").kept_by[0].root' "family$option")" first
	done
}

@test "blocks that a filter leaves out still keep others" {
	same "$(query '[.summary.reachable_bytes, .summary.leaked_bytes]' --function grandchild_keeps family--linger=3s)" '[301,0]'
}

@test "threads that are in the middle of realloc at exit make no false leak" {
	for run in 1 2 3; do
		ustack record --leaks -o "busy$run" -- ./busy
		same "$(leaked_sizes "busy$run")" '[77]'
		same "$(query 'any(.warnings[]; .kind == "lenient-census")' "busy$run")" false
	done
}

@test "a service gets its census when the recording ends, and notices nothing" {
	mkfifo input
	for option in --free-stacks --event=none:none; do
		ustack record --leaks -o "service$option" "$option" --linger=0 -- ./busy wait <input >told 3>&- &
		exec 5>input
		wait $!
		exec 5>&-
		wait_until test -s told
		same "$(<told)" undisturbed
		same "$(leaked_sizes "service$option")" '[77]'
		run -1 ustack check --max-leaked 0 "service$option"
		ustack check --max-leaked 77 "service$option"
		run -3 ustack check --max-leaked 77 --max-unfreed 1G "service$option"
	done
}

@test "a crashed process has no census, and the others keep theirs" {
	ustack record --leaks -o crash -- ./family crash
	same "$(query '[.processes[].summary.leaked_bytes]' crash)" '[0,0,302,null]'
	run -3 ustack check --max-leaked 1G crash
	contains "$output" 'has no census: SIGABRT ended it'
}

@test "a sampled trace, or one without --leaks, gives no verdict" {
	ustack record --leaks --sample 1 -o sampled -- ./family
	same "$(query '.summary | has("leaked_bytes")' sampled)" false
	run -3 ustack check --max-leaked 1G sampled
	contains "$output" 'leaks cannot be told: the trace is sampled'
	ustack record -o plain -- ./family
	run -3 ustack check --max-leaked 1G plain
	contains "$output" 'Record with --leaks.'
	run -2 ustack report --by leaked plain
	run -0 ustack report plain
	contains "$output" 'ustack record --leaks'
}

@test "an incomplete trace, or a damaged census, gives no verdict" {
	cp -r roots--linger=0 cut
	truncate -s -100 "$(find cut/ust -name '*_[0-9]*' ! -name '*.idx' -size +0 | head -n 1)"
	run -3 ustack check --max-leaked 1G cut
	same "$(query '.summary | has("leaked_bytes")' cut)" false

	cp -r roots--linger=0 flipped
	census=$(echo flipped/census/*)
	tail -c 20 "$census" | head -c 2 | LC_ALL=C tr '\0-\377' '\1-\377\0' |
		dd of="$census" bs=1 seek=$(($(stat -c%s "$census") - 20)) conv=notrunc
	run -3 ustack check --max-leaked 1G flipped
	contains "$output" 'it is damaged or cut short'
	: >"$census"
	run -3 ustack check --max-leaked 1G flipped
	contains "$output" 'it is no census'
}

@test "a process that cannot be stopped runs on, and the cause is told" {
	needs strace
	run -0 ustack record --leaks -o traced -- strace -o /dev/null ./graph <<<1
	contains "$output" 'A debugger may be attached'
	run -3 ustack check --max-leaked 1G traced
}

@test "a census waits for a long write to end, or else is not taken" {
	cat >writer.c <<-EOF
		#include <stdio.h>
		#include <stdlib.h>
		#include <unistd.h>
		int main(void) { fprintf(stderr, "wrote %zd\n", write(1, calloc(1, 1 << 20), 1 << 20)); }
	EOF
	cc -g -o writer writer.c
	mkfifo data end
	# shellcheck disable=SC2016
	ustack record --leaks -o writing --linger=0 -- \
		sh -c './writer >data & echo $! >writer.pid; read -r _ <end' 2>said 3>&- &
	exec 5<data 6>end
	same "$(head -c 1 <&5 | wc -c)" 1
	wait_until grep -q '^State:.S' "/proc/$(<writer.pid)/status"
	echo >&6
	wait $!
	contains "$(<said)" 'would cut short'
	same "$(wc -c <&5)" 1048575
	contains "$(<said)" 'wrote 1048576'
}
