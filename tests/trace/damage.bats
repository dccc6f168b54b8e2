#!/usr/bin/env bats
# Input that is no trace gets one line. A damaged trace gives what can be read, and a warning.

load helpers

setup_file() {
	programs_build
	daemon_start
	# On one CPU, so that the largest stream has all of the operations.
	taskset -pc "$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)" $BASHPID
	local form
	for form in ustack ustack_packed; do
		lttng create $form --output="$PWD/$form"
		lttng enable-channel -u --subbuf-size=16k --num-subbuf=128 main
		session_finish $form "$form:*"
		preloaded "$WORKER" "churn=$([ $form = ustack ] && echo 1000 || echo 50000)"
		session_end $form
	done
	daemon_stop
}

teardown() {
	:
}

# Babeltrace leaks the event that it is decoding when a stream fails.
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0

# copy FORM: sets STREAM, INDEX and METADATA to the files of a fresh copy in ./t.
copy() {
	rm -rf t
	cp -r "$BATS_FILE_TMPDIR/$1" t
	STREAM=$(find t -name 'main_*' ! -name '*.idx' -printf '%s %p\n' | sort -n | tail -1 | cut -d' ' -f2)
	INDEX=${STREAM%/*}/index/${STREAM##*/}.idx
	METADATA=${STREAM%/*}/metadata
}

# overwrite FILE OFFSET COUNT: with bytes that are all ones.
overwrite() {
	head -c "$3" /dev/zero | tr '\0' '\377' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# refused PART PATH
refused() {
	run -2 ustack print "$2"
	same "${#lines[@]}" 1
	contains "$output" "$1"
}

# between VALUE LOW HIGH
between() {
	(($1 >= $2 && $1 <= $3)) || same "$1" "$2 to $3"
}

@test "what is no trace gets one line" {
	mkdir empty other text
	touch file other/file
	echo hello >text/metadata
	ln -s .. other/loop
	refused "No such file" missing
	refused "is a folder, and this is a file" file
	refused "the folder is empty" empty
	refused "is not CTF" text
	rm -r text
	refused "no folder below it has a CTF" other
}

@test "metadata that is missing, empty, cut or CTF 2 is explained" {
	copy ustack
	truncate -s 2000 "$METADATA"
	refused "is damaged or cut short" t
	printf '\036{"type": "preamble", "version": 2}\n\036{"type": "tra' >"$METADATA"
	if pkg-config --atleast-version=2.1 babeltrace2; then
		refused "is damaged or cut short" t
	else
		refused "--trace-format=ctf-1.8" t
	fi
	: >"$METADATA"
	refused "is empty" t
	rm "$METADATA"
	refused "is missing" t
	same "$(allocations churn t "$BATS_FILE_TMPDIR/ustack")" 1000
	same "$(kinds t "$BATS_FILE_TMPDIR/ustack")" '[false,"damaged-trace"]'
}

@test "a stream that is cut anywhere gives the events before the cut" {
	local size
	for size in 330000 $((20 * 16384)); do
		copy ustack
		truncate -s $size "$STREAM"
		between "$(allocations churn t)" 500 600
		same "$(kinds t)" '[false,"damaged-trace","unfinished-process"]'
		rm "$INDEX"
		between "$(allocations churn t)" 500 600
		contains "$(kinds t)" 'false,'
		((size % 16384 == 0)) || contains "$(kinds t)" damaged-trace
	done
	copy ustack
	truncate -s 10000 "$STREAM"
	between "$(allocations churn t)" 5 17
	same "$(ask '.summary.allocated_bytes < 100000' t)" true
	copy ustack_packed
	truncate -s $(($(stat -c %s "$STREAM") / 2 + 1)) "$STREAM"
	between "$(allocations churn t)" 15000 35000
}

@test "a missing stream file is noticed" {
	copy ustack
	rm "$STREAM"
	contains "$(ask .warnings t)" "has 0 of its"
}

@test "damage inside a stream keeps what precedes it, and leaves no file behind" {
	mkdir tmp
	copy ustack
	overwrite "$STREAM" 330000 2000
	between "$(allocations churn t)" 500 600
	contains "$(kinds t)" 'false,"damaged-trace"'

	copy ustack
	overwrite "$STREAM" 0 100
	TMPDIR=$PWD/tmp run -0 ustack report --format json t
	between "$(jq .summary.allocations <<<"$output")" 950 999
	same "$(ls tmp)" ""
}

@test "a packet header that would make Babeltrace abort or hang costs that packet alone" {
	copy ustack
	overwrite "$STREAM" $((3 * 16384 + 32)) 8
	dd if=/dev/zero of="$STREAM" bs=1 seek=$((9 * 16384 + 48)) count=16 conv=notrunc status=none
	between "$(allocations churn t)" 930 960
	contains "$(ask .warnings t)" "32768 of its"
	rm -r "${INDEX%/*}"
	between "$(allocations churn t)" 930 960
	contains "$(ask .warnings t)" "32768 of its"
}

@test "without an index, damage to any word of a packet header is noticed" {
	local offset
	for offset in 0 32 40 48 56 64 72; do
		copy ustack
		rm -r "${INDEX%/*}"
		overwrite "$STREAM" $((5 * 16384 + offset)) 8
		between "$(allocations churn t)" 960 990
		contains "$(kinds t)" 'false,"damaged-trace"'
	done
}

@test "a header that only Babeltrace finds fault with costs that packet alone" {
	copy ustack
	rm -r "${INDEX%/*}"
	# The class of the packet's stream.
	overwrite "$STREAM" $((5 * 16384 + 20)) 2
	between "$(allocations churn t)" 960 990
	contains "$(ask .warnings t)" "16384 of its"
}

@test "a sequence of absurd length is refused at once" {
	cp -r "$USTACK_SOURCE/tests/trace/kernel/module-stack" t
	chmod -R u+w t
	# The length of the first event's kernel stack precedes the tracer's frame.
	overwrite t/channel0_0 \
		$(($(LC_ALL=C grep -obUaP '\x9f\x12\x5f\xc0' t/channel0_0 | head -1 | cut -d: -f1) - 4)) 4
	run -0 ustack print t
	contains "$output" "A sequence claims more than"
	contains "$output" do_waker
}

@test "a damaged index costs nothing" {
	copy ustack
	overwrite "$INDEX" $((16 + 3 * 72 + 4)) 2
	same "$(allocations churn t) $(kinds t)" '1000 [true,"damaged-index"]'
}

@test "a flipped bit in a batch costs that batch, and is named" {
	needs python3
	copy ustack_packed
	python3 "$USTACK_SOURCE/tests/trace/damage.py" flip-batch "$STREAM" "$(ask '.processes[0].pid' t)"
	between "$(allocations churn t)" 47000 49999
	contains "$(ask .warnings t)" "1 of its packed events are damaged"
}

@test "a version that is unknown is refused by name" {
	needs python3
	copy ustack_packed
	python3 "$USTACK_SOURCE/tests/trace/damage.py" rename "$METADATA" _version _release
	refused "version 0 of ustack's" t
}

@test "seeded random damage never crashes the reader or changes a batch unseen, and Babeltrace stays quiet" {
	needs python3
	local seed form truth figures='[.summary | .allocations, .frees, .allocated_bytes, .unfreed_bytes]'
	truth=$(ask "$figures" "$BATS_FILE_TMPDIR/ustack_packed")
	for seed in $(seq "${USTACK_DAMAGE_SEEDS:-15}"); do
		for form in ustack ustack_packed; do
			copy $form
			python3 "$USTACK_SOURCE/tests/trace/damage.py" random "$seed" "$STREAM" "$INDEX" "$METADATA"
			((seed % 2)) || rm -r "${INDEX%/*}"
			run --separate-stderr ustack report --format json t
			# shellcheck disable=SC2154
			[[ $status == [02] ]] || same "$form $seed: $status $stderr" "0 or 2"
			same "$(grep -v '^ustack: \|^  ' <<<"$stderr")" ""
			# Per-call events have no checksum but the manifest's.
			[[ $status == 2 || $form == ustack ]] ||
				same "$seed $(jq -c "if .complete then $figures else $truth end" <<<"$output")" "$seed $truth"
		done
	done
}
