#!/usr/bin/env bats
# The HTML report, in a real browser. page_*.js have the steps.

load fixture

setup_file() {
	local build=(gcc -g -O0 -pthread -I"$USTACK_SOURCE/provider" "$PROGRAMS/formats/bazaar.c")
	fixture_start cellar gallery thicket
	"${build[@]}" -DSTALL -shared -fPIC -o libstall.so
	"${build[@]}" -o bazaar "$PWD/libstall.so"
	ustack record -o few -- ./gallery 100
	ustack record -o market -- ./bazaar
	ustack report --format html -o few.html few
	ustack report --format html -o market.html market
	mkfifo requests replies
	if command -v node "${CHROMIUM:-chromium}" | awk 'END { exit NR < 2 }'; then
		node "$BATS_TEST_DIRNAME/page.js" >browser.log 2>&1 3>&- &
		export BROWSER_PID=$!
	fi
}

teardown_file() {
	if [ -n "${BROWSER_PID-}" ]; then
		timeout 20 cp /dev/null requests || kill "$BROWSER_PID"
		wait "$BROWSER_PID"
	fi
	daemon_stop
}

# play SCENARIO PAGE
play() {
	needs node "${CHROMIUM:-chromium}"
	cp "$2.html" "$1.html"
	timeout 100 tee requests <<<"$1" || cat browser.log
	same "$(timeout 200 cat replies)" ok
}

# visit SCENARIO COMMAND ARGUMENT...
visit() {
	ustack "$2" --format html -o page.html "${@:3}"
	play "$1" page
}

@test "the report answers clicks, fetches nothing, and keeps names as text" {
	play report few
}

@test "a search for a line gives that line's share, in every form of the flame graph" {
	play search few
}

@test "zooming into a deep frame keeps its children in view" {
	play deep few
}

@test "a function and a line show their callers, callees and lines, but no source text" {
	play code few
}

@test "--source puts the text beside the figures" {
	visit source report --source few
}

@test "a line with two callees is not given to one of them" {
	gcc -g -include stdlib.h -x c -o twofold - <<<'int main(void) { return !malloc(9) || !calloc(1, 1); }'
	ustack record -o two -- ./twofold
	visit callees report two
}

@test "functions of one name in two modules stay apart" {
	play namesakes market
}

@test "a dragged range names the owner of a spike, and survives a reload and the back button" {
	play spike market
}

@test "a process that missed the overall peak shows its own, and its name in a narrow window" {
	play child market
}

@test "sorting the table picks the measure, for the stacks beneath too" {
	play sorting market
}

@test "the keyboard reaches every part of the selection" {
	play keyboard market
}

@test "a URL that names nothing in the trace selects all of it" {
	play nonsense market
}

@test "the figures equal the JSON report's, over generated selections" {
	play figures market
}

@test "a report of windows opens on the lines that allocate in every one" {
	visit cycles report --window cycle market
}

@test "the page opens on failed calls, and has leaks, their keepers and resident memory" {
	ustack record -o spilt --leaks -- ./cellar
	visit census report spilt
}

@test "a diff is red where it grew and blue where it shrank, and finds lines" {
	ustack record -o many -- ./gallery 300
	visit diff diff few many
}

@test "missing symbols and sampling are told at the top" {
	strip -o stripped gallery
	ustack record -o sampled --sample 4K -- ./stripped 100 '</script><script>throw 1</script>'
	visit warnings report sampled
}

@test "a trace with no allocations makes a page that says so" {
	ustack record -o nothing -- true
	visit empty report nothing
}

@test "a page of 131,072 stacks folds some, says so, and keeps its lines exact" {
	ustack record -o large -- ./thicket
	visit large report large
	(($(stat -c %s page.html) < 2000000))
}
