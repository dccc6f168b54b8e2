#!/usr/bin/env bats
# Attaching to a running process, and streaming to a relay daemon.
# shellcheck disable=SC2016,SC2154

load helpers

setup_file() {
	subject_build
}

# dormant STEP...: launches the subject with the provider and no session. Sets $job.
dormant() {
	background env LTTNG_UST_ALLOW_BLOCKING=1 LD_PRELOAD="$PROVIDER" subject "$@"
}

# attach TRACE ARGUMENT...: returns once the recording runs. Sets $job.
attach() {
	background ustack record -o "$@" 2>messages
	wait_until grep -q 'recording process' messages
}

# ports_pick: sets $control, $data and $live to free ports on loopback.
ports_pick() {
	read -r control data live < <(free_ports)
	url=net://127.0.0.1:$control:$data
}

relay_start() {
	ports_pick
	background lttng-relayd --output "$PWD/relayed" --control-port "tcp://127.0.0.1:$control" \
		--data-port "tcp://127.0.0.1:$data" --live-port "tcp://127.0.0.1:$live"
	wait_until eval ': >"/dev/tcp/127.0.0.1/$data"'
}

@test "--pid records that process alone, while attached, and can attach again" {
	dormant touch=other await=first allocate=7 await=go
	dormant allocate=1 touch=ready await=first allocate=20 touch=between await=second \
		allocate=300 touch=after await=third allocate=4000
	service=$job
	wait_until test -e ready -a -e other

	attach one --pid "$service"
	touch first
	wait_until test -e between
	wait_until eval 'same "$(churned one)" 20'
	kill -INT "$job"
	job_ends 0
	same "$(churned one)" 20
	same "$(report '.processes[].pid' one)" "$service"
	contains "$(<one/ustack-manifest)" attached=true

	touch second
	wait_until test -e after
	attach two --per-call --pid "$service" --duration 1h
	touch third
	job_ends 0
	same "$(churned two)" 4000
	job_ends 0 "$service"
	run ! lttng --no-sessiond list
}

@test "--duration ends the recording and leaves the process running" {
	dormant touch=ready await=go
	wait_until test -e ready
	run -0 ustack record -o trace --pid "$job" --duration 200ms
	contains "$output" 'next: ustack report trace'
	touch go
	job_ends 0
}

@test "--per-call on a pid without the provider, or a pid without a process, is an error" {
	background subject touch=ready await=go
	wait_until test -e ready
	fails 125 "process $job (subject) does not have the provider: launch it with LD_PRELOAD=/" \
		ustack record -o trace --per-call --pid "$job"
	fails 125 'there is no process 2147483647' ustack record -o trace --pid 2147483647
}

@test "--relay streams to a relay daemon, and says where the trace is" {
	relay_start
	run -0 ustack record --relay "${url#net://}" -- subject allocate=3000
	contains "${lines[0]}" "to $url, no events lost"
	same "$(find . -name 'ustack-subject*')" ''
	cd relayed
	# shellcheck disable=SC2086
	same "$(churned ${lines[1]##* })" 3000
}

@test "equal pids on two hosts stay apart" {
	needs_namespaces
	relay_start
	for host in alpha beta; do
		in_namespaces --uts -- "echo $host >/proc/sys/kernel/hostname || hostname $host
			ustack record --relay $url -- unshare --pid --fork subject allocate=50"
	done
	same "$(churned relayed)" 100
	same "$(report '.processes[] | select(.name == "subject") | "\(.host):\(.pid)"' relayed |
		sort | xargs)" 'alpha:1 beta:1'
}

@test "a relay daemon that is not listening is an error, before the program runs" {
	ports_pick
	fails 125 "cannot stream to $url: no relay daemon answers" \
		ustack record --relay "$url" -- touch ran
	fails 125 'expected net://HOST' ustack record --relay gopher://127.0.0.1 -- touch ran
	[ ! -e ran ]
	run ! lttng --no-sessiond list
}
