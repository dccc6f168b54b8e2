#!/usr/bin/env bats
# Reports against independent accounts: the program's own, the other form's, and valgrind's.

load helpers

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build random random.c
	build sampled sampled.cpp
	daemon_start
}

# Each stack's figures, with stacks cut to the 32 addresses that the per-call form has.
cut_sites() {
	# shellcheck disable=SC2016
	query '[.sites[] | .key = ([$report.frames[.stack[]] | select(.inlined | not) | .address][:32])]
		| group_by(.key)[]
		| [.[0].key, (map([.allocations, .allocated_bytes, .peak_bytes, .unfreed_bytes,
			.temporary]) | transpose | map(add))]'
}

@test "random programs give their own totals in both forms, and the same sites" {
	for seed in 1 2 3; do
		for form in "${FORMS[@]}"; do
			record "$form" -- ./random "$seed" 6000
			same "$(query '.summary | [.allocations, .frees, .allocated_bytes, .peak_bytes,
				.unfreed_bytes, .unfreed_blocks, .temporary]')" "$output"
			cut_sites >"$form.sites"
		done
		diff packed.sites per-call.sites
		[ "$(wc -l <packed.sites)" -gt 100 ]
	done
}

# near FUNCTION KEY TRUTH: within 10%. With 4,000 samples or more, that is over six sigma.
near() {
	local estimate
	estimate=$(query "sum(\"$1\"; .$2)")
	((estimate * 10 >= $3 * 9 && estimate * 10 <= $3 * 11)) || same "$1 $2 $estimate" "about $3"
}

@test "sampling gives unbiased estimates, of temporaries too" {
	for form in "${FORMS[@]}"; do
		record "$form" --sample 1K -- ./sampled mixed
		same "$(query .sample_bytes)" 1024
		near small_temporary allocations 200000
		near small_temporary temporary 200000
		near small_leak unfreed_bytes 20000000
		near overlapping allocated_bytes 80000000
		near growing allocated_bytes 80000000
		same "$(query '[sum("overlapping"; .temporary), sum("overlapping", "growing"; .unfreed_bytes)]')" \
			'[0,0,0]'
		same "$(under large_leak)" "1 1000000 1000000"
		is_complete
	done
}

@test "USTACK_SAMPLE takes sizes as people type them, and owns up to others" {
	rm -rf sizes
	session_start sizes 'ustack_packed:*'
	for size in 4096 2K 3kb '1.5 MiB' 1g 12x; do
		USTACK_SAMPLE=$size preloaded ./random 1 10 >/dev/null
	done
	session_end sizes
	babeltrace2 sizes >events
	same "$(grep -o 'sample_bytes = [0-9]*' events | cut -d' ' -f3 | uniq | xargs)" \
		"4096 2048 3072 1572864 1073741824 0"
	contains "$(grep notice events)" "the value of USTACK_SAMPLE could not be read"
}

# agrees_with_valgrind COMMAND...
agrees_with_valgrind() {
	needs valgrind "$1"
	valgrind --run-libc-freeres=no --run-cxx-freeres=no "$@" 2>&1 >/dev/null | tr -d , >valgrind.log
	local truth
	truth=$(awk '/in use at exit/ { unfreed = $6 " " $9 } /total heap usage/ { print $5, $7, $9, unfreed }' \
		valgrind.log)
	for form in "${FORMS[@]}"; do
		record "$form" -- "$@"
		same "$(query '.summary | [.allocations, .frees, .allocated_bytes, .unfreed_bytes,
			.unfreed_blocks] | join(" ")')" "$truth"
	done
}

@test "jq's totals agree with valgrind's" {
	agrees_with_valgrind jq -n '[range(2000) | {key: tostring, value: [.]}] | from_entries | length'
}

@test "sqlite3's totals agree with valgrind's" {
	agrees_with_valgrind sqlite3 :memory: 'CREATE TABLE t(a);
		WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
		INSERT INTO t SELECT hex(i) FROM n; SELECT count(DISTINCT upper(a)) FROM t;'
}
