#!/usr/bin/env bats
# The headers for GoogleTest, Catch2 and doctest, with the real frameworks.

load ../common
load helpers

setup_file() {
	daemon_start
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# build FRAMEWORK FLAG...
build() {
	g++ -g -Wall -Wextra -Werror -pthread -I"$USTACK_SOURCE/provider" \
		"$PROGRAMS/suite/with_$1.cpp" "${@:2}" -o tests
}

@test "GoogleTest: the framework, local statics, call_once and death tests do not count" {
	pkg-config --exists gtest_main || skip 'GoogleTest is not installed'
	build gtest -lgtest_main -lgtest
	./tests
	record good ./tests
	# The task of std::async counts, though call_once runs it.
	own='AbortDeathTest.Dies=5 Fixture.Traces=4 Lazy.First=3 Lazy.Second=3 Lazy.Throws=6 Thread.Async=100'
	contains "$(figures good allocations)" "$own"
	ustack baseline -o baseline good

	record shuffled ./tests --gtest_filter='Lazy.Second:*Death*' --gtest_death_test_style=threadsafe
	run -0 ustack check --baseline baseline --tolerance 0 shuffled
	same "$output" $'ok    2 tests within the baseline; 4 of its tests did not run\nPASSED'

	REGRESS=1 ustack record --per-call -o regressed -- ./tests --gtest_shuffle --gtest_random_seed=2
	run -1 ustack check --baseline baseline regressed
	same "$(errors)" "$(place regress with_gtest.cpp)"
}

@test "doctest: a test case with its subcases is one test" {
	[ -e /usr/include/doctest ] || skip 'doctest is not installed'
	build doctest
	./tests
	record trace ./tests
	same "$(figures trace allocated_bytes)" 'only checks=0 shelf.has two parts=200'
}

@test "Catch2: a test case with its sections is one test" {
	pkg-config --exists catch2 || skip 'Catch2 is not installed'
	if pkg-config --atleast-version 3 catch2; then
		read -ra flags < <(pkg-config --cflags --libs catch2-with-main)
	elif [ -e /usr/lib/libCatch2WithMain.a ]; then
		# Its main takes long to compile.
		flags=(-lCatch2WithMain)
	else
		flags=(-DCATCH_CONFIG_MAIN)
	fi
	build catch2 "${flags[@]}"
	./tests
	record trace ./tests
	same "$(figures trace allocated_bytes)" 'only checks=0 shelf.has two parts=200'
}

@test "a C test program may load C++ that has local statics" {
	echo 'int next(); extern "C" int count() { static int first = next(); return first; }
		int next() { static int n; return ++n; }' | g++ -x c++ -g -shared -fPIC -o libcount.so -
	printf '%s\n' '#include <dlfcn.h>' '#include <ustack/ustack.h>' 'int main(void) {' \
		'ustack_test_begin("loads");' \
		'int (*count)(void) = dlsym(dlopen("./libcount.so", RTLD_LAZY), "count");' \
		'int sum = count() + count(); ustack_test_end(); return sum != 2; }' |
		cc -x c -g -I"$USTACK_SOURCE/provider" -o tests -
	record trace ./tests
	same "$(figures trace allocations)" loads=0
}
