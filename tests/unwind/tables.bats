#!/usr/bin/env bats
# Stacks through modules with unusual unwind data, or none.

load ../common
load helpers

NO_TABLES=(-fno-asynchronous-unwind-tables -fno-unwind-tables)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	daemon_start
	relay
	gcc -O2 -o through "$UNWIND_SOURCES/through.c" "$PWD/librelay.so"
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# relay FLAG...
relay() {
	gcc -O2 -fomit-frame-pointer -shared -fPIC -o librelay.so "$UNWIND_SOURCES/relay.c" "$@"
}

@test "a stack goes on through .eh_frame without its index" {
	relay -Wl,--no-eh-frame-hdr
	recorded -- ./through
	is_whole_through_relay
}

@test "and through .debug_frame" {
	relay -g "${NO_TABLES[@]}"
	recorded --per-call -- ./through
	is_whole_through_relay
}

@test "and through Clang's .debug_frame" {
	needs clang
	clang -O2 -g "${NO_TABLES[@]}" -Dnoipa=noinline -shared -fPIC -o librelay.so "$UNWIND_SOURCES/relay.c"
	recorded -- ./through
	is_whole_through_relay
}

@test "and by frame pointers, back into code that has tables and none" {
	relay "${NO_TABLES[@]}" -fno-omit-frame-pointer
	recorded -- ./through
	is_whole_through_relay
}

@test "with neither it is cut there, and the report says so" {
	relay "${NO_TABLES[@]}"
	recorded -- ./through
	same "$(stack_of 11)" 'take relay_inner ...'
	contains "$(jq -r '.warnings[].message' report.json)" "no unwind data in $PWD/librelay.so"
}

@test "a value in rbp that is not the function's own frame pointer adds no frame" {
	gcc -O2 -fno-omit-frame-pointer -o impostors "$UNWIND_SOURCES/impostors.c"
	recorded -- ./impostors
	same "$(stack_of 21)" 'take honest directly main'
	same "$(stack_of 23)" 'take honest indirectly main'
	same "$(stack_of 22)" 'take leaves_rbp ...'
	same "$(stack_of 24)" 'take sets_rbp ...'
}
