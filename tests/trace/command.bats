#!/usr/bin/env bats
# The commands that read a trace, where their surroundings are awkward.

load helpers

TRACE=$USTACK_SOURCE/tests/trace/release-1/packed

teardown() {
	:
}

@test "output to an open descriptor goes between what else is written to it" {
	local name
	ln -s /dev/fd/7 link
	for name in /dev/stderr /dev/fd/2 /proc/self/fd/7 link log; do
		{
			echo before >&2
			ustack report --format json -o $name "$TRACE" 7>&2
			echo after >&2
		} 2>log
		same "$name $(head -1 log) $(tail -1 log)" "$name before after"
		grep -q '"allocated_bytes": *29966' log
	done
}

@test "output to a file with two names changes both, and leaves no draft" {
	mkdir out
	seq 100000 >out/one
	ln out/one out/two
	ustack report --format json -o out/one "$TRACE"
	same "$(jq .summary.allocations out/two) $(find out -type f | wc -l)" "23 2"
}

@test "an endless baseline or suppression file is refused by its size" {
	run -2 ustack check --baseline /dev/zero "$TRACE"
	contains "$output" "/dev/zero: it is over 64 MiB"
	run -2 ustack report --suppressions <(yes 'leak:x') "$TRACE"
	contains "$output" "it is over 64 MiB"
}

@test "running out of memory gives a message and status 2, at any limit" {
	[ -z "$ASAN_RUNTIME" ] || skip "a sanitizer needs terabytes of address space"
	programs_build
	ustack record -o t -- "$WORKER" hoard=1000000
	local mib refused=0
	for ((mib = 40; mib < 400; mib += 6)); do
		# shellcheck disable=SC2016
		run --separate-stderr bash -c 'ulimit -c 0 -v $(($1 * 1024)); ustack --version || exit 99
			exec ustack report --format json -o out t' - $mib
		# shellcheck disable=SC2154
		case $status in
		0) break ;;
		2) [[ $stderr != *"out of memory"* ]] || refused=$((refused + 1)) ;;
		*) same "$mib MiB: $status" "$mib MiB: 99" ;;
		esac
		same "$(grep -c damaged <<<"$stderr")" 0
		same "$(find . -name out -o -name '.ustack-*')" ""
	done
	same "$(jq -c '[.complete, .summary.unfreed_blocks >= 1000000]' out) $((refused > 0))" "[true,true] 1"
}

@test "streams that may not be read are unreadable input, and one of them is damage" {
	local user=() drop=-dac_override,-dac_read_search
	[ "$(id -u)" != 0 ] || user=(setpriv "--bounding-set=$drop" "--inh-caps=$drop")
	"${user[@]}" true || skip "root cannot give up its right to read any file"
	cp -r "$TRACE" t
	chmod 0 t/ust/uid/0/64-bit/ustack_0
	same "$("${user[@]}" ustack report --format json t | jq .complete)" false
	chmod 0 t/ust/uid/0/64-bit/ustack_1
	run -2 "${user[@]}" ustack report t
	contains "$output" "none of its stream files can be opened"
}

@test "a stream that is cut inside its first events is incomplete" {
	local size
	for size in 3 84 92 200 1000 3000; do
		rm -rf t
		cp -r "$TRACE" t
		chmod -R u+w t
		truncate -s $size t/ust/uid/0/64-bit/ustack_1
		# On another system the sample's libraries differ, which adds warnings.
		same "$size $(kinds t | jq -c '[.[0], any(. == "damaged-trace")]')" "$size [false,true]"
	done
}
