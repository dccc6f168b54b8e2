#!/usr/bin/env bats
# `ustack baseline`, `check` and `diff`, on changed builds of one program.

load ../common
load mixer

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	mixer_build good
	SHIFT=9 mixer_build moved -fno-inline &
	mixer_build caller -DNEW_CALLER
	wait $!
	mixer_build renamed -Daudio=sound -Dannounce=proclaim -Dtitle=caption &
	mixer_build three -DSECOND_CALL -DBUFFER=300 -DLEAK
	wait $!
	local name
	for name in good moved caller renamed three; do
		mixer_record "$name" "$name.trace"
	done
	mixer_record good again.trace --per-call
	mixer_record good sampled.trace --sample 1K
	ustack baseline "${FRAMES[@]}" -o baseline good.trace
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "a baseline is sorted, the same each time, and free of lines and paths" {
	same "$(ustack baseline "${FRAMES[@]}" again.trace)" "$(cat baseline)"
	grep '^path' baseline | LC_ALL=C sort -c
	contains "$(cat baseline)" "path main > audio::Mixer::render > audio::Mixer::announce > audio::title  allocations=190 bytes=7790 window-allocations=1 window-bytes=41"
	run ! grep -E '/|0x|\.cpp|#[0-9]' baseline
}

@test "shifted lines, another folder and other inlining pass with no tolerance" {
	run -0 ustack check --baseline baseline --tolerance 0 "${FRAMES[@]}" again.trace
	run -0 ustack check --baseline baseline --tolerance 0 moved.trace
	same "${lines[-1]}" PASSED
	run -0 ustack diff "${FRAMES[@]}" good.trace moved.trace
	contains "$output" "No call path changed."
}

@test "renamed functions and namespaces pass with no tolerance" {
	run -0 ustack check --baseline baseline --tolerance 0 renamed.trace
	contains "$output" "6 call paths within the baseline"
}

@test "the first release's baselines give the verdicts that they gave, but pass a rename" {
	local name released=$USTACK_SOURCE/tests/heap/released
	for name in frames whole; do
		run -0 ustack check --baseline "$released/$name.baseline" good.trace
		run -0 ustack check --baseline "$released/$name.baseline" moved.trace
		run -0 ustack check --baseline "$released/$name.baseline" renamed.trace
		run -1 ustack check --baseline "$released/$name.baseline" caller.trace
		contains "$output" "mixer.cpp:$(line_of new_caller): error:"
		run -1 ustack check --baseline "$released/$name.baseline" three.trace
		run -0 ustack check --baseline "$released/$name.baseline" --tolerance 2000% three.trace
	done
	run -1 ustack check --baseline "$released/frames.baseline" three.trace
	contains "$output" "error: unfreed memory is now 1.86 KiB (baseline: 300 B, limit: 315 B)"
	run -3 ustack check --baseline "$released/frames.baseline" --blame auto good.trace
	contains "$output" "the baseline was made with --blame plain"
	run -3 ustack check --baseline baseline --blame plain good.trace
}

@test "a new caller of an old helper is blamed, and nothing else" {
	needs python3
	run -1 ustack check --baseline baseline --junit junit.xml caller.trace
	same "$(grep error: <<<"$output")" "caller/mixer.cpp:$(line_of new_caller): error: Mixer::render now allocates 1 time a frame (baseline: 0)"
	contains "$output" "title('n');"
	python3 - <<-'END'
		import xml.etree.ElementTree as tree
		suite = tree.parse("junit.xml").getroot()
		failures = suite.findall("testcase/failure")
		assert int(suite.get("tests")) == len(suite) > 5
		assert int(suite.get("failures")) == len(failures) == 1
		assert "mixer.cpp" in failures[0].get("message")
	END
}

@test "a saving on a longer path does not pay for a new one" {
	local saving
	for saving in 'allocations=2000 bytes=82000 window-allocations=500' \
		'allocations=690 bytes=28290 window-allocations=690'; do
		sed "/reload/s/allocations=500 bytes=20500 window-allocations=500/$saving/" baseline >richer
		run ! cmp -s baseline richer
		run -1 ustack check --baseline richer caller.trace
		contains "$output" "mixer.cpp:$(line_of new_caller): error:"
	done
}

@test "a second call, a larger buffer and a lost free each fail at their line" {
	run -1 ustack check --baseline baseline three.trace
	matches "$output" "mixer.cpp:$(line_of second_call): error: Mixer::announce now allocates 2 times a frame .baseline: 1"
	matches "$output" "mixer.cpp:$(line_of buffer): error: .* 1.17 KiB a frame .baseline: 64 B"
	matches "$output" "error: unfreed memory is now 1.86 KiB .baseline: 300 B"
	contains "$output" "1.86 KiB from mixer.cpp:$(line_of clip)"
}

@test "tolerances are relative and absolute" {
	run -1 ustack check --baseline baseline --tolerance 1000% caller.trace
	run -1 ustack check --baseline baseline --tolerance-allocations 189 --tolerance-bytes 1M caller.trace
	run -0 ustack check --baseline baseline --tolerance-allocations 190 --tolerance-bytes '8 KiB' caller.trace
	run -1 ustack check --baseline baseline --tolerance 2000% three.trace
	same "$(grep error: <<<"$output" | cut -d' ' -f1-3)" "three/mixer.cpp:$(line_of clip): error: unfreed"
	run -0 ustack check --baseline baseline --tolerance 2000% --tolerance-bytes 2K three.trace
	run -2 ustack check --baseline baseline --tolerance 5 three.trace
}

@test "a run with more windows may allocate as much more, but no more in each" {
	sed -e 's/^windows 190/windows 95/' -e '/announce/s/allocations=190 bytes=7790/allocations=95 bytes=3895/' baseline >shorter
	run -0 ustack check --baseline shorter good.trace
	sed '/reload/s/window-allocations=500/window-allocations=400/' baseline >flatter
	run -1 ustack check --baseline flatter good.trace
	contains "$output" "500 times in one frame (baseline: 400)"
}

@test "a run with fewer windows can fail, but not pass" {
	sed 's/^windows 190/windows 380/' baseline >longer
	run -3 ustack check --baseline longer good.trace
	contains "$output" "the trace has 190 windows and the baseline 380"
	run -1 ustack check --baseline longer caller.trace
	sed '/^windows/d' baseline >any
	run -0 ustack check --baseline any good.trace
}

@test "a crash gives a warning, and no verdict" {
	run -139 ustack record -o crash.trace -- sh -c 'ulimit -c 0; kill -SEGV $$'
	run -0 ustack report crash.trace
	matches "$output" "warning: (da)?sh .pid [0-9]+. crashed with SIGSEGV$"
	run -3 ustack check --max-peak 1G crash.trace
	run -2 ustack baseline crash.trace
}

@test "plain limits" {
	run -0 ustack check "${FRAMES[@]}" --max-allocations 1,093 --max-unfreed 300 --max-peak 1.5m good.trace
	run -1 ustack check "${FRAMES[@]}" --max-allocations 1092 good.trace
	run -1 ustack check "${FRAMES[@]}" --max-peak 1K good.trace
	run -1 ustack check "${FRAMES[@]}" --max-unfreed 299 good.trace
	contains "$output" "mixer.cpp:$(line_of clip): error: unfreed memory is 300 B, over the limit of 299 B"
	run -2 ustack check good.trace
}

@test "forbidden functions, inlined ones too" {
	run -1 ustack check --forbid Mixer::announce good.trace
	contains "$output" "mixer.cpp:$(line_of title): error: 200 allocations"
	run -0 ustack check --forbid rest good.trace
	run -0 ustack check --forbid lttng_ust_tracepoint_module_unregister "${FRAMES[@]}" good.trace
	run -3 ustack check --forbid reset_all good.trace
	run -3 ustack check --forbid 'Mixer::rest()' good.trace
	contains "$output" "leave out its parameters"
	run -3 ustack check --forbid 'operator new' good.trace
	contains "$output" "names the allocator"
}

@test "what the toolchain adds, names or merges does not mislead the gate" {
	local build=(g++ -O2 -g -static-libstdc++ "$PROGRAMS/heap/toolchain.cpp")
	mkdir helped
	"${build[@]}" -o plain
	"${build[@]}" -DHELPER -o helped/plain
	ustack record -o plain.trace -- ./plain
	ustack record -o helped.trace -- helped/plain
	ustack baseline -o plain.baseline plain.trace
	grep -F 'path {initializer}  allocations=1 bytes=4000' plain.baseline
	grep -F 'path main > handle::operator-> > handle::operator>>  allocations=1 ' plain.baseline
	run -0 ustack check --baseline plain.baseline helped.trace
	[[ $output != *warning* ]]

	run ustack check --forbid first_twin plain.trace
	local first=$status
	run ustack check --forbid second_twin plain.trace
	same $((first + status)) $((1 + 3))
}

@test "a Rust debug build gets a baseline, without rustc's own main" {
	needs rustc
	echo 'fn main() { let v = vec![0u8; 77]; std::thread::spawn(move || drop(v)).join().unwrap() }' >tiny.rs
	rustc -g tiny.rs
	ustack record -o tiny.trace -- ./tiny
	contains "$(ustack baseline tiny.trace)" "path tiny::main  allocations="
}

@test "suppressions take blocks out of the unfreed total" {
	local rule
	for rule in 'leak:clip' 'leak:^audio::*::clip' 'leak:mixer.cpp$' $'\xef\xbb\xbf# known\r\n\r\n  leak: clip  # why\r'; do
		echo "$rule" >accepted
		run -0 ustack check "${FRAMES[@]}" --suppressions accepted --max-unfreed 0 good.trace
	done
	echo 'leak:^clip' >accepted
	run -1 ustack check "${FRAMES[@]}" --suppressions accepted --max-unfreed 0 good.trace
	printf '\nrace:clip\n' >accepted
	run -2 ustack check --suppressions accepted --max-unfreed 0 good.trace
	contains "$output" "accepted:2: 'race:clip' is no suppression"
}

@test "a baseline edited by hand still reads" {
	{
		printf '\xef\xbb\xbf'
		sed -e 's/^peak.*/  Peak = 1.5 MiB  # plenty/' -e 's/ > /  >\t/g' -e 's/bytes=7790/bytes = 7.7 kb/' -e 's/$/ \r\n/' baseline
	} >edited
	run -0 ustack check --baseline edited good.trace
	contains "$output" "baseline: 1.50 MiB"
	sed 's/ > />/g' baseline >tight
	run -0 ustack check --baseline tight good.trace
	iconv -t UTF-16 baseline >wide
	run -1 ustack check --baseline wide caller.trace
}

@test "an ambiguous baseline names the file, line and cause" {
	local line number
	number=$(($(wc -l <baseline) + 1))
	for line in 'peak 2M' 'path a allocations=1' 'path a allocations=1 bytes=1,5M' 'peek 1' \
		'path a allocations=1 byts=1' '<<<<<<< HEAD' "$(tail -n 1 baseline)"; do
		cat baseline - <<<"$line" >broken
		run -2 ustack check --baseline broken good.trace
		contains "$output" "ustack: broken:$number: "
	done
	sed 's/^ustack-baseline 2/ustack-baseline 3/' baseline >broken
	run -2 ustack check --baseline broken good.trace
	contains "$output" "up to version 2, not 3"
	run -2 ustack check --baseline /dev/null good.trace
}

@test "missing evidence gives no verdict" {
	run -3 ustack check --baseline baseline --junit none.xml sampled.trace
	contains "$output" "the trace is sampled"
	contains "$(cat none.xml)" '<error message="the trace is sampled'
	run -3 ustack check --max-peak 1G --within mixer:begin,mixer:end good.trace
	contains "$output" "the trace has the events: mixer:frame_begin"
	run -3 ustack check --max-peak 1G --within mixer:frame_begin,mixer:end good.trace
	run -3 ustack check --max-peak 1G "${FRAMES[@]:0:2}" --skip 200 good.trace
	run -3 ustack check --max-peak 1G "${FRAMES[@]}" --also-thread echo good.trace
	run -0 ustack check --max-peak 1G "${FRAMES[@]}" --thread reverb good.trace
	run -3 ustack check --max-peak 1G "${FRAMES[@]:0:2}" --also-thread mix --thread reverb good.trace
	contains "$output" "--thread leaves nothing to count"
	run -3 ustack check --baseline baseline --skip 11 good.trace
	contains "$output" "the baseline was made with --skip 10"
	ustack record -o empty.trace -- /bin/true
	run -3 ustack check --max-peak 1G empty.trace
	run -2 ustack baseline -o never empty.trace
	[ ! -e never ]
}

@test "a damaged trace gives no verdict" {
	cp -r again.trace damaged.trace
	truncate -s -3000 "$(find damaged.trace/ust -type f -printf '%s %p\n' | sort -n | tail -n 1 | cut -d' ' -f2)"
	run -3 ustack check --max-peak 1G damaged.trace
}

@test "the user's code without symbols gives no verdict" {
	cp -r good stripped
	strip stripped/mixer
	mixer_record stripped stripped.trace
	run -3 ustack check --baseline baseline stripped.trace
	contains "$output" "your code cannot be named"
	run -0 ustack check --baseline baseline --debug-dir good stripped.trace
}

@test "without stacks on frees, the report says how to get them" {
	run -0 ustack report "${FRAMES[@]}" good.trace
	contains "$output" "frees, record with --free-stacks."
	[[ $output != *"FREES ONLY"* ]]
}

@test "diff shows only what changed" {
	run -0 ustack diff "${FRAMES[@]}" good.trace caller.trace
	matches "${lines[-1]}" "^ +\+190 +\+7.61 KiB +0 +mixer.cpp:$(line_of new_caller) +new: main > audio::Mixer::render > audio::title$"
	same "$(ustack diff --format json "${FRAMES[@]}" caller.trace good.trace | jq -c '[.changes[] | .before.allocations, .after.allocations]')" "[190,0]"
	run -2 ustack diff good.trace
}

@test "diff names no line for a path that shrank" {
	cd "$BATS_TEST_TMPDIR"
	sed '21i item.prices.reserve(100);' "$USTACK_SOURCE/docs/examples/inventory.cpp" >fixed.cpp
	g++ -O2 -g -o fixed fixed.cpp
	g++ -O2 -g -o wasteful "$USTACK_SOURCE/docs/examples/inventory.cpp"
	ustack record -o before -- ./wasteful
	ustack record -o after -- ./fixed
	matches "$(ustack diff before after | tail -n 1)" '^ +-35,000 [-. 0-9MiB]+ main > load_catalog$'
	matches "$(ustack diff after before | tail -n 1)" 'inventory.cpp:22 +main > load_catalog$'
}
