#!/usr/bin/env bats
# The commands that the README and the guides show, taken from the pages and run.
# shellcheck disable=SC2016,SC2154

load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cc -O2 -g -o service "$PROGRAMS/docs/service.c"
	sed -e "s|@includedir@|$USTACK_SOURCE/provider|" -e "s|@libdir@|${PROVIDER%/*}|" \
		"$USTACK_SOURCE/.packaging/ustack.pc.in" >ustack.pc
}

# As if ustack were installed, and this were a clone with the reader's programs in it.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR/service" .
	ln -s "$USTACK_SOURCE"/{docs,provider} .
	export LD_LIBRARY_PATH=${PROVIDER%/*} PKG_CONFIG_PATH=$BATS_FILE_TMPDIR RELAY=127.0.0.1
	export ASAN_RUNTIME
	export -f babeltrace2 wait_until relay_listens service_serves
	unset MAKEFLAGS MAKELEVEL MFLAGS
	# One for each recipe: they leave sessions behind, and end relay daemons that are in use.
	daemon_start
}

teardown() {
	daemon_stop
}

# blocks PAGE HEADING [LANGUAGE]: the code under that heading, but for what sets the machine up.
blocks() {
	awk -v heading="$2" -v opening="\`\`\`${3:-sh}" '
		$1 ~ /^```/ {
			if (is_wanted && text !~ /\.\/quickstart/) { printf "%s", text; is_found = 1 }
			is_code = !is_code
			is_wanted = is_code && $1 == opening && current == heading
			text = ""
			next
		}
		is_code { text = text $0 "\n" }
		!is_code && /^#/ { current = substr($0, index($0, " ") + 1) }
		END { if (!is_found) print "echo \"no code under " heading "\" >&2; exit 1" }
	' "$USTACK_SOURCE/$1"
}

# follow SCRIPT...: runs these in one shell, with free ports for the relay daemon's.
follow() {
	local control data live
	read -r control data live < <(free_ports)
	printf '%s\n' 'trap "kill \$(jobs -p) 2>/dev/null || true; wait" EXIT' "$@" |
		sed -E "s/:5342\b/:$control/; s/:5343\b/:$data/; s/:5344\b/:$live/" >recipe
	timeout 100 bash -e -o pipefail recipe >out 2>&1 3>&- || {
		cat recipe
		tail -n 40 out
		return 1
	}
}

# shows TEXT...: in what the recipe printed.
shows() {
	for text; do
		grep -qF -- "$text" out || contains "$(tail -n 60 out)" "$text"
	done
}

# shows_quoted PAGE: each source line that the page's sample output names is in the real output.
shows_quoted() {
	local places
	mapfile -t places < <(awk '$1 ~ /^```/ { is_code = !is_code; is_output = is_code && $1 == "```" }
		is_output' "$USTACK_SOURCE/$1" | grep -oE '[a-zA-Z_]+(\.c|\.cpp)?:[0-9]+( [a-z_]+)?')
	((${#places[@]}))
	shows "${places[@]}"
}

# awaiting COMMAND...: puts these in the places of a recipe's `sleep 1`, which a busy machine outlasts.
awaiting() {
	awk 'BEGIN { for (i = 1; i < ARGC; i++) commands[i] = ARGV[i]; ARGC = 1 }
		/^sleep 1( |$)/ { $0 = commands[++count] }
		{ print }
		END { if (count != i - 1) print "echo \"the recipe has other sleeps\" >&2; exit 1" }' "$@"
}

# relay_listens :PORT...
relay_listens() {
	local port
	for port; do
		wait_until grep -q "$(printf ':%04X 00000000:0000 0A' "${port#:}")" /proc/net/tcp || return
	done
}

# service_serves: waits for a second's worth of requests. The service sleeps once in each.
service_serves() {
	local status=/proc/$service/status
	wait_until awk -v first="$(awk '/^voluntary/ { print $2 }' "$status")" \
		'/^voluntary/ { exit $2 < first + 200 }' "$status"
}

service_start() {
	blocks docs/guides/lttng.md Services
	echo 'service=$!'
	echo 'wait_until sh -c "lttng --mi=xml list -u | grep -q \"<id>$!</id>\""'
}

@test "README: the first report, and the pipeline by hand" {
	needs_ptrace
	follow "$(blocks README.md ustack)" "$(blocks README.md 'Built on LTTng and Babeltrace')"
	shows_quoted README.md
	grep -q load_catalog report.html
	grep -q 'func = "write_receipt' events.txt
}

@test "find what uses memory" {
	follow "$(blocks docs/guides/memory.md 'Record a run')" \
		"$(blocks docs/guides/memory.md 'Read the report')" \
		"$(blocks docs/guides/memory.md 'Look closer')" \
		"$(blocks docs/guides/memory.md 'Fix it, and compare')"
	shows_quoted docs/guides/memory.md
	shows -35,000
	grep -q load_catalog report.html
}

@test "find a leak" {
	needs_ptrace
	follow "$(blocks docs/guides/leaks.md 'Record with a census')" \
		"$(blocks docs/guides/leaks.md 'Fail on a leak')"
	shows_quoted docs/guides/leaks.md
	shows '672 B leaked in 6 blocks' 'customers (shop.cpp:11) keeps' 'exit status 1' PASSED
}

@test "guard CI" {
	needs_ptrace
	pkg-config --exists gtest_main || skip 'GoogleTest is not installed'
	follow "$(blocks docs/guides/ci.md 'Mark the tests')" \
		"$(blocks docs/guides/ci.md 'Write a baseline')" \
		"$(blocks docs/guides/ci.md 'Catch a regression')"
	shows_quoted docs/guides/ci.md
	shows 'split makes 11 more allocations' 'exit status 1'
}

@test "the CI gate passes the same build, and names the line of a regression" {
	needs git
	printf 'robot:\n\t%s\n' \
		"cc -O2 -g \$(CHANGE) -I'$PROGRAMS/docs' -o robot '$PROGRAMS/docs/robot.c' -llttng-ust" >Makefile
	job=$(blocks docs/guides/ci.md 'A whole program, or its cycles' yaml | sed -n 's/^ *- //p')
	follow 'git init -q' make "$(blocks docs/guides/ci.md 'A whole program, or its cycles')" "$job"
	same "$(git ls-files)" heap.baseline
	grep -q '^path .*solve  allocations=100 ' heap.baseline
	grep -q 'failures="0"' heap.xml

	rm -r robot trace
	CHANGE=-DREGRESSED run -1 follow "$job"
	shows "robot.c:$(grep -n 'label = ' "$PROGRAMS/docs/robot.c" | cut -d: -f1): error: step"

	rm -r trace
	follow "$(blocks docs/reference/windows.md 'Windows: what happens inside a cycle')"
	shows '100 cycles (100 skipped)' 'EVERY CYCLE'
}

# A project whose tests regress while $CHANGE is `extra`.
suite_start() {
	cp "$PROGRAMS/suite/shelf.c" .
	regression="shelf.c:$(grep -n @extra shelf.c | cut -d: -f1): error: word_read"
}

@test "the gate in GitHub Actions and GitLab" {
	needs_ptrace
	suite_start
	cc -g -pthread -I"$USTACK_SOURCE/provider" shelf.c -o tests
	follow "$(blocks docs/guides/ci.md 'Write a baseline')"

	CHANGE=extra GITHUB_STEP_SUMMARY=summary GITHUB_WORKSPACE=$PWD run -1 \
		follow "$(blocks docs/guides/ci.md 'GitHub Actions' yaml | sed -n 's/^- run: //p')"
	shows '::error file=shelf.c,line=' "$regression"
	grep -q 'failed, with 1 error' summary

	rm -r trace
	CHANGE=extra run -1 follow "$(blocks docs/guides/ci.md GitLab yaml | sed -n 's/^ *- //p')"
	# A case for each test, and one for what is leaked outside them.
	grep -q 'tests="36" failures="33"' heap.xml
}

@test "the gate in CMake" {
	needs cmake
	suite_start
	mkdir package
	cp "$USTACK_SOURCE/.packaging/ustack-heap-check.cmake" package
	sed -e "s|@includedir@|$USTACK_SOURCE/provider|" -e "s|@bindir@|$USTACK_BUILD/bin|" \
		"$USTACK_SOURCE/.packaging/ustack-config.cmake.in" >package/ustack-config.cmake
	printf '%s\n' 'cmake_minimum_required(VERSION 3.16)' 'project(shelf C)' \
		'add_executable(tests shelf.c)' "$(blocks docs/guides/ci.md CMake cmake)" >CMakeLists.txt
	ustack_DIR=$PWD/package CFLAGS=-fno-builtin follow "$(blocks docs/guides/ci.md CMake)"
	shows '100% tests passed'
	grep -q 'tests="35" failures="0"' build/tests.heap.xml
	CHANGE=extra run ! ctest --test-dir build --output-on-failure
	contains "$output" "$regression"
	rm heap.baseline
	run ! ctest --test-dir build --output-on-failure
	contains "$output" tests.heap-baseline
	[ ! -e build/tests.heap.xml ]
}

@test "the gate in Meson" {
	needs meson ninja
	suite_start
	printf '%s\n' "project('shelf', 'c')" "sources = 'shelf.c'" \
		"test_framework = dependency('threads')" "$(blocks docs/guides/ci.md Meson meson)" >meson.build
	follow "$(blocks docs/guides/ci.md Meson)"
	grep -q '35 tests within the baseline' build/meson-logs/testlog.txt
	CHANGE=extra run ! meson test -C build --print-errorlogs
	contains "$output" "$regression"
}

@test "a session of your own, the filter, and a trace that keeps its names" {
	follow "$(blocks docs/guides/lttng.md 'A session of your own')" \
		"$(blocks docs/guides/lttng.md 'Name the frames')"
	shows_quoted docs/guides/lttng.md
	shows 'no events lost'
	grep -q take_order stacks.txt
	grep -q take_order heap.json
	rm shop
	babeltrace2 named-trace >named.txt
	grep -q 'func = "take_order' named.txt
}

@test "the provider by hand samples" {
	follow 'export USTACK_SAMPLE=64K' "$(service_start)" \
		"$(blocks docs/guides/lttng.md Rotation | awaiting service_serves)"
	shows session_open estimate
}

@test "the header's example has a pool and windows" {
	follow "$(blocks docs/reference/provider.md 'The header')"
	shows POOL '200 frames' draw
}

@test "a dormant provider is recorded by its pid" {
	follow "$(blocks docs/reference/attaching.md 'A dormant provider')"
	shows serve_request
}

@test "from a growing process to the line and the variable" {
	needs_ptrace
	follow "$(blocks docs/guides/service.md 'A process that grows')" \
		"{ $(blocks docs/guides/service.md 'Watch it'); } >look" \
		"{ $(blocks docs/guides/service.md 'Find the line'); } >line" \
		"{ $(blocks docs/guides/service.md 'Find the variable'); } >variable" 'kill -0 $pid'
	contains "$(<look)" session_open
	contains "$(grep -m 1 gateway.c: line)" session_open
	contains "$(<variable)" open_sessions
	cat look line variable >out
	shows_quoted docs/guides/service.md
}

@test "the flight recorder" {
	follow "$(service_start)" "$(blocks docs/guides/lttng.md 'Flight recorder' | awaiting service_serves)"
	shows 'session_open at '
}

@test "rotation" {
	follow "$(service_start)" "$(blocks docs/guides/lttng.md Rotation | awaiting service_serves)"
	shows session_open
}

@test "watching live" {
	follow "$(service_start)" "$(blocks docs/guides/lttng.md 'Watching live' |
		awaiting 'relay_listens :5342 :5343 :5344' 'wait_until grep -q " ustack:free: " out')" \
		'wait_until grep -q "func = .session_open" out' 'lttng destroy' 'wait $!'
	shows 'func = "session_open"'
}

@test "many hosts" {
	mkdir debug
	g++ -O2 -g -o shop docs/examples/shop.cpp
	follow "$(service_start)" "$(blocks docs/guides/lttng.md 'Many hosts' |
		awaiting 'relay_listens :5342 :5343' service_serves)"
	shows '2 processes' session_open take_order
}

@test "no recipe of these pages is left out, but for the kernel's tracer" {
	cd "$USTACK_SOURCE"
	for page in README.md docs/guides/*.md docs/reference/{attaching,babeltrace,provider}.md; do
		while read -r heading; do
			[ "$heading" = 'Kernel traces' ] ||
				contains "$(tr -d "'\"" <"$BATS_TEST_FILENAME")" "blocks $page ${heading//\'/}"
		done < <(awk '$1 ~ /^```/ { is_code = !is_code } $1 == "```sh" { print heading }
			!is_code && /^#/ { heading = substr($0, index($0, " ") + 1) }' "$USTACK_SOURCE/$page")
	done
}
