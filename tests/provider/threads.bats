#!/usr/bin/env bats

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build threads threads.c
	daemon_start
}

@test "hundreds of short threads lose nothing, their destructors' frees included" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./threads many_short
		same "$(under leak)" "600 38400 38400"
		same "$(query 'sum("short_thread"; .unfreed_blocks)')" 600
		is_complete
	done
}

@test "the smallest thread stack is enough" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./threads small_stacks
		same "$(under churn)" "6000 240000 0"
	done
}

@test "64 threads that trade blocks and addresses leave no false leak" {
	export GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./threads trade
		same "$(under trader)" "192000 43008000 0"
		is_complete
	done
}

@test "a writer that is preempted in an event is not lapped by other threads or processes" {
	# shellcheck disable=SC2016
	record provider --buffer-size 256K -- sh -c 'for i in $(seq 8); do ./threads crowd & done; wait'
	is_complete
	same "$(under churn)" "3200000 128000000 0"
}

@test "the allocator stays no cancellation point, and leaves errno alone" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./threads cancelled
		same "$output" "40000 rounds kept errno, cancelled 1"
		same "$(under churn)" "40000 1600000 0"
	done
}

@test "a process whose main thread ends first still ends" {
	for form in "${FORMS[@]}"; do
		record_unchanged "$form" ./threads main_ends_first
		same "$(under leak) / $(under in_exit_handler)" "1 64 64 / 1 77 77"
		is_complete
	done
	run timeout 20 env LD_PRELOAD="$PROVIDER" ./threads main_ends_first
	same "$status: ${lines[1]}" "0: exit handler ran"
}

@test "a garbage collector can suspend every thread" {
	for form in packed provider; do
		record_unchanged "$form" ./threads stops_the_world
		is_complete
	done
}
