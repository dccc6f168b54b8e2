#!/usr/bin/env bats
# Whose line is blamed with no options: thin wrappers, and dependencies in and around the tree.
# shellcheck disable=SC2154

load ../common

# part FUNCTION BYTES PATH: compiles a copy of part.c at PATH into FUNCTION.o.
part() {
	install -D "$PROGRAMS/blame/part.c" "$3"
	gcc -O2 -g -fPIC -DNAME="$1" -DBYTES="$2" -c -o "$1.o" "$3"
}

# The project itself lies under the name of a folder for dependencies, and is built elsewhere.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	daemon_start
	install -D "$PROGRAMS/blame/shop.cpp" vendor/shop/app/shop.cpp
	g++ -O2 -g -c vendor/shop/app/shop.cpp
	part part_in_tree 201 vendor/shop/Third-Party/zip/zip.c
	part part_in_library 202 toolbox/include/box.c
	part part_beside 203 vendor/shop/lib/beside.c
	mkdir toolbox/conda-meta
	gcc -shared -o libbox.so part_in_library.o
	g++ -o shop part_in_tree.o shop.o part_beside.o "$PWD/libbox.so"
	ustack record -o trace -- ./shop
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# blamed 'BYTES...' [OPTION]... TRACE: the function that is blamed for the block of each size.
blamed() {
	ustack report --format json "${@:2}" | jq -r --arg sizes "$1" '. as $r |
		[$sizes | splits(" ") | tonumber as $size | $r.sites[] |
		select(.allocated_bytes == $size) | $r.frames[.blamed].function | sub("\\(.*"; "")] | join(" ")'
}

@test "thin wrappers pass the blame on, and functions with a purpose of their own keep it" {
	same "$(blamed '101 102 103 13' trace)" 'stock stock stock stock'
	same "$(blamed '104 105 106' trace)" 'crate_alloc shelf_open slot_at'
}

@test "the report names the wrappers, and options undo each or all" {
	run -0 ustack report trace
	contains "$output" 'thin wrappers grab, must_grab, Crate::operator new, shop_strdup; --not-wrapper'
	same "$(ustack report --format json --not-wrapper '*grab' trace | jq -c .wrappers)" \
		'["Crate::operator new","shop_strdup"]'
	same "$(blamed '101 103' --not-wrapper grab trace)" 'grab stock'
	same "$(blamed '101 201 202' --blame plain trace)" 'grab part_in_tree part_in_library'
	run -2 ustack report --blame none trace
	contains "$output" 'neither auto nor plain'
}

@test "without types in the debug data, a wrapper goes by its name" {
	g++ -O2 -g1 -o brief vendor/shop/app/shop.cpp part_*.o
	ustack record -o brief-trace -- ./brief
	same "$(blamed '101 103 13 104' brief-trace)" 'grab stock stock crate_alloc'
}

@test "dependencies are judged from the program's own sources" {
	same "$(blamed '201 202 203' trace)" 'main main part_beside'
}

@test "a test framework's main does not make its folder the user's" {
	install -D vendor/shop/app/shop.cpp build/_deps/frame-src/gtest_main.cc
	part part_in_tree 201 build/_deps/zip-src/zip.c
	g++ -O2 -g -o tests part_beside.o build/_deps/frame-src/gtest_main.cc part_in_{tree,library}.o
	ustack record -o tests-trace -- ./tests
	same "$(ustack report --format json tests-trace | jq -c '[.frames[] | select(.own and .file) | .function]')" \
		'["part_beside"]'
}

@test "--not-own wins over --own, and warns where it matches nothing" {
	same "$(blamed '201 203' --own shop --not-own shop/lib trace)" 'part_in_tree main'
	same "$(blamed 202 --own shop --own box.c --not-own libbox trace)" main
	run -0 ustack report --not-own nowhere trace
	contains "$output" "--not-own 'nowhere' matches no"
}

@test "a line that calls two functions gives each its share" {
	run -0 ustack report --by allocations --function mixed trace
	[[ $output =~ mixed\ +via\ grab\ 75%,\ _*strndup\ 25% ]]
}

@test "unnamed code is shown with its module" {
	strip --strip-debug --strip-symbol=_Z4grabm -o bare shop
	ustack record -o bare-trace -- ./bare
	run -0 ustack report --top 0 --by allocations --own none bare-trace
	contains "$output" 'stock  via bare+0x'
}
