#!/usr/bin/env bats
# A report is exact, or it is incomplete and names the cause. `ustack record` and the gate agree.
# shellcheck disable=SC2016,SC2154

load helpers

# The collector, the provider's packed form, and its per-call form.
FORMS=(--free-stacks '--event=own:*' --per-call)

setup_file() {
	programs_build
	cc -g -O1 -D_GNU_SOURCE -o tree "$PROGRAMS/trace/tree.c"
	daemon_start
}

teardown_file() {
	daemon_stop
}

teardown() {
	:
}

# judged TRACE CAUSES: the figures are $truth, or it is incomplete by one of the warnings CAUSES.
# Sets $complete.
judged() {
	local figures kinds status=0
	ustack report --format json --function blocks_make "$1" >report.json 2>/dev/null || status=$?
	complete=false
	[[ $status == 2 && $2 == *damaged-trace* ]] && return
	same "$status" 0
	read -r complete figures kinds < <(jq -r '[.complete, (.summary | [.allocations,
		.allocated_bytes, .peak_bytes, .unfreed_bytes] | tojson), .warnings[].kind] | join(" ")' report.json)
	if [ "$complete" = true ]; then
		same "$figures" "$truth"
	else
		grep -qwE "$2" <<<"$kinds" || same "$kinds" "one of $2"
		run -3 ustack check --max-allocations 100000000 "$1"
	fi
}

# tree_check SEED FORM
tree_check() {
	local truth untraced abrupt causes=none
	rm -rf t
	ustack record -o t "$2" -- "$BATS_FILE_TMPDIR/tree" ledger "$1" $(($1 % 4 != 0)) >account 2>messages
	read -r truth untraced abrupt <account
	echo "seed $1, $2: $untraced untraced, $abrupt abrupt"
	((untraced == 0)) || causes+='|untraced-program'
	[[ $abrupt == 0 || $2 == "${FORMS[0]}" ]] || causes+='|unfinished-process'
	judged t "$causes"
	echo "$complete" >>verdicts
	same "$(grep -c 'no events lost' messages)" "$([ "$complete" = true ] && echo 1 || echo 0)"
	python3 "$USTACK_SOURCE/tests/trace/damage.py" anywhere "$1" t
	judged t "$causes|damaged-trace"
}

@test "trees of processes with random kills, execs and damage are exact, or say why not" {
	needs python3
	local seed
	for seed in $(seq "${USTACK_TREE_SEEDS:-9}"); do
		tree_check "$seed" "${FORMS[seed % 3]}"
	done
	same "$(sort -u verdicts | xargs)" "false true"
}

@test "a killed command ended by a signal, and gets no verdict" {
	local form
	for form in "${FORMS[@]}"; do
		rm -rf t
		run -137 ustack record -o t "$form" -- "$WORKER" churn=10 quiet signal=9
		same "$(ask '.processes[0].end' t)" '"signal"'
		run -3 ustack check --max-allocations 1000 t
		contains "$output" SIGKILL
	done
}

@test "each file of a recording is missed, and so is each bit" {
	needs python3
	local form file
	for form in --free-stacks --per-call; do
		rm -rf t
		ustack record -o t $form -- "$WORKER" churn=100
		for file in $(cd t && find . -type f ! -path './debug/*' -size +0 ! -name '*.idx' ! -name metadata); do
			rm -rf lost flipped
			cp -r t lost
			rm -rf "lost/$file" lost/ust/uid/*/*/index
			contains "$file $(kinds lost)" "$file [false,\"damaged-trace\""
			cp -r t flipped
			python3 "$USTACK_SOURCE/tests/trace/damage.py" flip "flipped/$file" -20
			contains "$file $(kinds flipped)" "$file [false,\"damaged-trace\""
		done
	done
}

@test "a copy through the filter is as complete as its original" {
	ustack record -o whole -- "$WORKER" churn=10
	cp -r whole bare
	rm bare/ustack-manifest
	local trace
	for trace in whole bare; do
		babeltrace2 $trace -c filter.ustack.symbolize -o ctf -w $trace-copy
	done
	same "$(kinds whole-copy) $(kinds bare-copy)" '[true] [false,"damaged-trace"]'
	contains "$(ask .warnings bare-copy)" "ustack-manifest is missing"
}

@test "a collector's marks and operations keep their order, thread and process in the filter" {
	cc -g -O1 -D_GNU_SOURCE -I"$USTACK_SOURCE/provider" -o family "$PROGRAMS/trace/family.c" -pthread
	ustack record -o t -- ./family
	babeltrace2 t -c filter.ustack.symbolize -o ctf -w copy
	local trace pid questions='[.complete, .summary, .threads, [.processes[] | .pid, .end], .windows.count]'
	pid=$(ask '.processes[0].pid' t)
	same "$(ask "$questions" copy)" "$(ask "$questions" t)"
	same "$(ask "$questions" --window frame copy)" "$(ask "$questions" --window frame t)"
	for trace in t copy; do
		same "$(ustack print $trace | sed -nE "s,.* $pid/$pid ustack:(window_(.).*\"$|malloc size=(100?) .*),\2\3,p" | xargs)" \
			"10 b 100 e 10 b 100 100 e 10 b 100 100 100 e"
	done
	same "$(babeltrace2 copy | grep 'window_begin\|malloc: .*size = 100,' | grep -c "vpid = $pid, vtid = $pid,")" 9
}

@test "two threads with one id stay apart" {
	local form apart=(unshare --pid --fork --kill-child --mount-proc)
	[ "$(id -u)" = 0 ] || apart+=(--map-current-user --keep-caps)
	"${apart[@]}" "$WORKER" namesake=1 || skip "no pid namespace in which to choose a thread's id"
	for form in "${FORMS[@]}"; do
		rm -rf t
		# With the provider's threads, unshare could not make a user namespace.
		# shellcheck disable=SC2016
		ustack record -o t "$form" -- sh -c 'LD_PRELOAD= $0 env LD_PRELOAD="$LD_PRELOAD" "$@"' \
			"${apart[*]}" "$WORKER" namesake=30 namesake=7
		same "$form $(ask '[.threads[] | select(.tid == 5000) | .name, .allocations]' t)" "$form "'["churns-30",30,"churns-7",7]'
	done
}

@test "a Go program, which exits past libc, is whole or says that it is not" {
	needs go
	cp "$PROGRAMS"/{trace/gopher.go,quiet.h} .
	GOCACHE=${GOCACHE:-$BATS_FILE_TMPDIR/go} CGO_ENABLED=1 go build -o gopher gopher.go
	local form
	for form in --free-stacks --per-call; do
		rm -rf t
		run -0 ustack record -o t $form -- ./gopher
		contains "$output" "no events lost"
		same "$(ask '[.complete, .processes[0].end]' t) $(allocations burrow t)" '[true,"exit"] 5'
	done
	run -0 ustack record -o u '--event=own:*' -- ./gopher
	contains "$output" "exited without warning"
	same "$(ask .complete u)" false
}
