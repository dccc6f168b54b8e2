#!/usr/bin/env bats
# `ustack baseline` and `check` on a test suite whose figures are known.
# shellcheck disable=SC2016

load ../common
load helpers

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	local build=(cc -g -pthread -I"$USTACK_SOURCE/provider" "$PROGRAMS/suite/shelf.c")
	"${build[@]}" -O0 -o shelf
	"${build[@]}" -O2 -fno-builtin -fno-optimize-sibling-calls -o renamed \
		-Dword_read=token_take -Dbook_read=volume_scan -Dtables_need=tables_want
	record good ./shelf
	ustack baseline -o baseline good
	CHANGE=extra record extra ./shelf
	CHANGE=leak record leak ./shelf
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# gate STATUS COMMAND...: records the command, and checks it against the baseline.
gate() {
	rm -rf trace
	record trace "${@:2}"
	run "-$1" ustack check --baseline "${BASELINE:-baseline}" trace
}

@test "the report has each test's own figures, and --test selects them" {
	json=$(ustack report --format json good)
	same "$(jq -c '[.complete, .warnings, (.tests | length)]' <<<"$json")" '[true,[],35]'
	own='[.allocations, .allocated_bytes, .peak_bytes, .unfreed_bytes]'
	same "$(jq -c ".tests[] | select(.name == \"words-02\").summary | $own" <<<"$json")" '[6,99,87,0]'
	same "$(jq -c ".tests[] | select(.name == \"thread\").summary | $own" <<<"$json")" '[9,124,87,0]'
	same "$(jq -c ".tests[] | select(.name == \"death\").summary | $own" <<<"$json")" '[0,0,0,0]'
	same "$(ustack report --format json --test 'words-?2' good | jq -c '[.summary.allocations, [.tests[].name]]')" \
		'[60,["words-02","words-12","words-22"]]'
	run -0 ustack report --top 1 good
	contains "$output" $'46  531 B  87 B      0 B  words-30\n  34 more tests'
	contains "$(ustack report --test 'word' good)" "--test 'word' matches no test"
}

@test "the baseline has a line for each test and each function" {
	same "$(grep -c '^test ' baseline) $(grep -c '^share ' baseline)" '35 7'
	grep -x 'test words-02  allocations=6 bytes=99 peak=87 unfreed=0' baseline
	grep -x 'test thread  allocations=9 bytes=124 unfreed=0' baseline
	grep -x 'once tables_need  allocations=10 bytes=5000 unfreed=500 unfreed-blocks=1' baseline
	(($(wc -l <baseline) <= 55))
}

@test "another order, a subset, repeats and parallel processes pass in silence" {
	gate 0 ./shelf death thread words-07 lazy-b lazy-a words-07
	same "$output" $'ok    5 tests within the baseline; 30 of its tests did not run\nPASSED'
	gate 0 sh -c 'for test in lazy-a lazy-b move death words-30; do ./shelf $test & done; wait'
	same "${lines[1]}" PASSED
	ustack baseline -o parallel trace
	BASELINE=parallel gate 0 ./shelf words-30 lazy-b move lazy-a death
	same "$output" $'ok    5 tests within the baseline\nPASSED'
}

@test "renaming and inlining pass, even of set-up that moves" {
	gate 0 ./renamed
	same "$output" $'ok    35 tests within the baseline\nPASSED'
	gate 0 ./renamed lazy-b lazy-a
}

@test "a new line is one error, with its tests largest first" {
	run -1 ustack check --baseline baseline extra
	same "$(errors)" "$(place extra)"
	contains "$output" 'word_read makes 471 more allocations (18.4 KiB), in 33 tests'
	contains "$output" $'+30 allocations (baseline: 46)  words-30\n      |   +29 allocations'
	contains "$output" 'and 23 more'
	[[ $output != *'fits it best'* ]]
	CHANGE=extra gate 1 ./renamed words-05 lazy-b
	same "$(errors)" "$(place extra)"
}

@test "a larger buffer, a longer loop and blocks held longer each fail at their line" {
	CHANGE=buffer gate 1 ./shelf
	same "$(errors)" "$(place buffer)"
	CHANGE=loop gate 1 ./shelf
	same "$(errors)" "$(place loop)"
	contains "$output" 'fits it best'
	CHANGE=hold gate 1 ./shelf
	same "$(errors)" "$(place held)"
	contains "$output" '+6.84 KiB at the peak (baseline: 1000 B)  move'
}

@test "three causes at once are three errors" {
	CHANGE='extra leak hold' gate 1 ./renamed
	same "$(errors)" "$(printf '%s\n' "$(place extra)" "$(place title)" "$(place held)" | sort | paste -sd ' ')"
}

@test "a test with several errors is one case in JUnit, which has them all" {
	CHANGE='extra leak hold' record several ./renamed
	run -1 ustack check --baseline baseline --junit several.xml several
	same "$(grep -o '<testcase [^>]*' several.xml | sort | uniq -d)" ''
	same "$(grep -c '<failure' several.xml)" "$(grep -oP 'failures="\K\d+' several.xml)"
	for mark in extra title held; do
		contains "$(<several.xml)" "$(place $mark)"
	done
}

@test "a leak of one byte fails whatever the percentage, and a leaked structure is one error" {
	run -1 ustack check --baseline baseline --tolerance 1000% leak
	same "$(errors)" "$(place title)"
	contains "$output" 'book_read leaves 31 B more unfreed, in 31 tests'
	echo leak:book_read >accepted
	run -0 ustack check --baseline baseline --suppressions accepted leak
	CHANGE=structure gate 1 ./shelf
	same "$(errors)" "$(place book)"
	contains "$output" "with blocks from $(place title)"
}

@test "a known leak passes, and hides no new one" {
	ustack baseline -o leaky leak
	run -0 ustack check --baseline leaky leak
	BASELINE=leaky CHANGE='leak structure' gate 1 ./shelf words-04
	same "$(errors)" "$(place book)"
}

@test "a new test and a cheaper one pass with a note" {
	CHANGE='fewer tidy' gate 0 ./shelf words-20 words-01 lazy-a words-99
	contains "$output" 'note: 1 new test passed unchecked'
	contains "$output" 'note: 2 tests got cheaper'
	contains "$output" '-10 allocations (baseline: 24)  words-20'
}

@test "there is no verdict without the baseline's tests, or if one never ends" {
	gate 3 ./shelf other
	contains "$output" "none of the baseline's 35 tests ran"
	gate 3 ./shelf words-01 exit
	contains "$output" "1 test never ended, first 'exit'"
	run -2 ustack baseline trace
}

@test "--test picks among the baseline's tests, and limits hold for each test" {
	run -0 ustack check --baseline baseline --test move --test death extra
	run -1 ustack check --baseline baseline --test 'words-0*' extra
	ustack baseline --test 'mov*' -o picked good
	grep -x 'only-test mov\*' picked
	run -0 ustack check --baseline picked extra
	same "$output" $'ok    1 test within the baseline\nPASSED'
	run -0 ustack check --max-allocations 46 good
	run -1 ustack check --max-allocations 45 good
	contains "$output" 'over the limit of 45 in 1 test'
}

@test "without marks in the baseline, one line is one error over all its call paths" {
	sed 's/ustack_test_[a-z]*(.*);//' "$PROGRAMS/suite/shelf.c" >shelf.c
	build=(cc -g -pthread -I"$USTACK_SOURCE/provider" shelf.c)
	"${build[@]}" -o unmarked
	record unmarked.trace ./unmarked words-03 lazy thread other
	ustack baseline -o whole unmarked.trace
	BASELINE=whole gate 0 ./renamed words-03 lazy thread other
	contains "$output" 'the baseline has no tests'
	BASELINE=whole CHANGE=extra gate 1 ./renamed words-03 lazy thread other
	same "$(errors)" "$(place extra)"
	contains "$output" 'on 5 call paths'
	BASELINE=whole CHANGE=leak gate 1 ./unmarked words-03 lazy thread other
	same "$(errors)" "$(place title)"
}

@test "a test's name is text in every output" {
	needs python3
	names=('a "b" \ # c allocations=1' $'line\n::error::x%0A' '<i>&amp;</i> `|` *@me*' $'\xff\xc2\xa0é\xef\xbf\xbf' '' ':x'
		"$(printf '%0900d' 1)" "$(printf '%0900d' 2)")
	record named ./shelf "${names[@]}"
	ustack baseline -o named.baseline named
	same "$(grep -c '^test "' named.baseline)" 6
	BASELINE=named.baseline gate 0 ./shelf "${names[@]}"
	same "$output" $'ok    8 tests within the baseline\nPASSED'
	BASELINE=named.baseline CHANGE=extra gate 1 ./shelf "${names[@]}"
	GITHUB_WORKSPACE=$USTACK_SOURCE run -1 ustack check --baseline named.baseline --format github \
		--junit junit.xml --markdown summary.md trace
	same "$(grep -c '^ *::' <<<"$output")" 1
	contains "$output" "::error file=tests/programs/suite/$(place extra | sed 's/:/,line=/'),title=ustack check::"
	contains "$output" 'line\x0a::error::x%250A%0A'
	grep -xF -- '- `` <i>&amp;</i> `|` *@me* ``: +1 allocation (baseline: 1)' summary.md
	same "$(ustack check --baseline named.baseline --format markdown trace)" "$(cat summary.md)"
	python3 - <<-'END'
		import xml.etree.ElementTree as tree
		suite = tree.parse("junit.xml").getroot()
		names = [case.get("name") for case in suite if case.find("failure") is not None]
		assert len(names) == int(suite.get("tests")) == int(suite.get("failures")) == 8
		assert '<i>&amp;</i> `|` *@me*' in names and 'a "b" \\ # c allocations=1' in names
	END
	run -3 ustack check --baseline baseline --format github named
	contains "$output" '::error title=ustack check::no verdict: none of'
	run -2 ustack check --baseline baseline --format gitlab named
}

@test "a test's line may be edited, and an unclear one is refused" {
	sed -E '/^test/s/ (allocations|bytes|peak)=[0-9]+//g' baseline >lenient
	run -0 ustack check --baseline lenient extra
	run -1 ustack check --baseline lenient leak
	sed '/^test/s/unfreed=0/Unfreed = 1 B/; s/$/\r/' baseline >lenient
	run -0 ustack check --baseline lenient leak
	number=$(($(wc -l <baseline) + 1))
	for line in 'test move allocations=1' 'test two words bytes=1' 'test "open bytes=1' \
		'test allocations=1' 'test new byts=1' 'once f times=many'; do
		cat baseline - <<<"$line" >broken
		run -2 ustack check --baseline broken good
		contains "$output" "ustack: broken:$number: "
	done
}
