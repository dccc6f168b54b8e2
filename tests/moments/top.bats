#!/usr/bin/env bats
# `ustack top`, as text and on a real terminal.

load ../common

setup_file() {
	daemon_start
	cd "$BATS_FILE_TMPDIR" || return
	gcc -g -pthread -o mailer "$PROGRAMS/moments/mailer.c"
	cp mailer $'\e[2Jm\xff邮件'
}

teardown_file() {
	daemon_stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir tmp
	export TMPDIR=$PWD/tmp
	MAILER=$BATS_FILE_TMPDIR/mailer
}

teardown() {
	[ ! -S socket ] || terminal kill-server 2>/dev/null || true
	[ ! -e started.pid ] || kill "$(cat started.pid)"
}

terminal() {
	LC_ALL=C.UTF-8 tmux -f /dev/null -S "$BATS_TEST_TMPDIR/socket" "$@" 3>&-
}

# terminal_start ARGUMENT...: runs top with them, and then shows its status and the terminal's.
terminal_start() {
	needs tmux
	# shellcheck disable=SC2016
	terminal new-session -d -x 100 -y 20 bash -c \
		'ustack top "$@"; echo "status $? $(stty -a | grep -o -- "-\?icanon")"; read -r' bash "$@"
}

# shows PATTERN [ROW]
shows() {
	terminal capture-pane -p | sed -n "${2:-1,\$}p" | grep -E -- "$1"
}

# await PATTERN [ROW]
await() {
	wait_until shows "$@" || { terminal capture-pane -p && false; }
}

@test "a batch ends with exact figures, and the kept trace agrees" {
	ustack top --batch -o kept -- "$MAILER" 150 go >top.txt 3>&- &
	echo $! >started.pid
	wait_until grep -q 'queue_mail$' top.txt
	touch go
	wait $!
	rm started.pid
	output=$(<top.txt)
	[[ $output != *$'\e'* ]]
	[ "$(grep -c 'queue_mail$' <<<"$output")" -ge 2 ]
	contains "$(grep queue_mail <<<"$output" | tail -n 1 | xargs)" '146 KiB 150 +'
	contains "$(grep load_templates <<<"$output" | tail -n 1 | xargs)" '64.0 MiB 1 '
	contains "$(grep render_mail <<<"$output" | tail -n 1 | xargs)" '0 B 0 0 '
	[[ $output != *warning* ]]
	same "$(ustack report --format json kept | jq -c '[.complete, .summary.temporary]')" '[true,30000]'
	same "$(ls tmp)" ''
}

@test "without -o the trace takes no room for what has been read, and a duration ends the command" {
	ustack top --batch --duration 1h -- "$MAILER" >top.txt 3>&- &
	echo $! >started.pid
	is_sparse() {
		stat -c '%s %b %B' tmp/ustack-top-*/trace/ust/uid/*/*/ustack_* |
			awk '{ size += $1; room += $2 * $3 } END { exit !(size > 200000 && room < size / 2) }'
	}
	wait_until is_sparse
	kill $!
	wait $!
	rm started.pid
	same "$(ls tmp)" ''
	run -0 ustack top --duration 100ms --by churn --top 1 -- "$MAILER"
	contains "$(grep -A1 '\*CALLS/s' <<<"$output" | tail -n 1)" render_mail
}

@test "a process that has ended holds nothing" {
	# shellcheck disable=SC2016
	run -0 ustack top -- sh -c '"$0" 3 && "$0" 4 && exec "$0" 5' "$MAILER"
	contains "$(grep queue_mail <<<"$output" | tail -n 1 | xargs)" '4.88 KiB 5 +'
	contains "$(grep load_templates <<<"$output" | tail -n 1 | xargs)" '64.0 MiB 1 '
}

@test "a running process is watched, and runs on" {
	"$MAILER" 2>serving.txt 3>&- &
	echo $! >started.pid
	wait_until test -s serving.txt
	run -0 ustack top --batch --duration 1s --pid $!
	contains "$output" queue_mail
	contains "$output" 'since attaching'
	[[ $output != *load_templates* && $output != *warning* ]]
	kill -0 $!
}

@test "what cannot be watched is refused" {
	run -2 ustack top
	contains "$output" 'nothing to watch'
	run -2 ustack top --by size -- true
	contains "$output" 'held, gain or churn'
	run -2 ustack top -- ./absent
	contains "$output" absent
	run -2 ustack top -o "$BATS_FILE_TMPDIR" -- true
	contains "$output" 'not empty'
	same "$(ls tmp)" ''
}

@test "the screen sorts, pauses, shows stacks, follows a resize, and gives the terminal back" {
	local paused
	terminal_start -- "$MAILER"
	await '64.0 MiB .*load_templates' 4
	await '^heap 64.* MiB, peak .*, resident ' 2
	await '^serving \\x1b\[31mnow' 19
	terminal send-keys c
	await render_mail 4
	terminal send-keys h p
	await PAUSED 1
	paused=$(shows queue_mail)

	terminal send-keys Down Enter
	await '\* serve at .*mailer.c:[0-9]+'
	terminal resize-window -x 40 -y 10
	await '^q quit  Esc back' 10
	terminal resize-window -x 120 -y 30
	terminal send-keys Escape
	await '^q quit  Enter stacks.*c churn$' 30
	same "$(shows queue_mail)" "$paused"

	terminal send-keys p
	has_moved() { [ "$(shows queue_mail)" != "$paused" ]; }
	wait_until has_moved
	terminal send-keys q
	await '^status 0 icanon'
	same "$(ls tmp)" ''
}

@test "names are text, and the screen stays when the command has ended" {
	terminal_start -- "$BATS_FILE_TMPDIR/"$'\e[2Jm\xff邮件' 5
	await '^The recording has ended'
	shows '^\\x1b\[2Jm\\xff邮件 \(pid' 1
	shows '4.88 KiB +5 .*queue_mail'
	terminal send-keys C-c
	await '^status 0 icanon'
}
