#!/usr/bin/env bats
# Awkward homes, groups, disks and shared memory. As root, the tests of homes run as nobody.
# shellcheck disable=SC2016,SC2154

load helpers

NOBODY=65534

# A copy of the product where any user can run it.
setup_file() {
	subject_build
	OPEN=$(mktemp -d /tmp/ustack-test.XXXXXX)
	export OPEN
	mkdir -p "$OPEN/bin" "$OPEN/provider/.libs"
	cp "$USTACK_BUILD"/bin/ustack{,-collector} "$BATS_FILE_TMPDIR/subject" "$OPEN/bin"
	cp "$PROVIDER" "$GUEST" "$OPEN/provider/.libs"
	chmod -R a+rX "$OPEN"
}

teardown_file() {
	chmod -R u+w "$OPEN"
	rm -r "$OPEN"
}

setup() {
	mkdir -m 777 "$OPEN/$BATS_TEST_NUMBER"
	cd "$OPEN/$BATS_TEST_NUMBER" || return
	groups=--clear-groups
}

# unprivileged [NAME=VALUE]... COMMAND...: with neither HOME nor LTTNG_HOME unless given.
unprivileged() {
	local switch=()
	[ "$(id -u)" != 0 ] || switch=(setpriv --reuid="$NOBODY" --regid="$NOBODY" "$groups")
	"${switch[@]}" env -u HOME -u LTTNG_HOME TMPDIR="$PWD" PATH="$OPEN/bin:/usr/bin:/bin" "$@"
}

# records_with [NAME=VALUE]...: even a child that changes HOME is recorded, and no daemon stays.
records_with() {
	run -0 --separate-stderr unprivileged "$@" ustack record -o trace -- \
		sh -c 'HOME=/ subject allocate=25; cat "$LTTNG_HOME/.lttng/lttng-sessiond.pid"'
	daemon_is_gone "$output"
	is_whole trace 25
}

# go_when_described TRACE: lets the subject flood the trace once it can be read.
go_when_described() {
	wait_until is_described "$1"
	touch go
}

needs_root() {
	[ "$(id -u)" = 0 ] || skip "$1 takes root"
}

@test "an ordinary home" {
	records_with HOME="$PWD"
	[ -d .lttng ]
}

@test "a home too long for a socket" {
	mkdir -m 777 "$(printf '%0120d' 0)"
	records_with HOME="$PWD/$(printf '%0120d' 0)"
}

@test "a read-only home" {
	mkdir -m 555 home
	records_with HOME="$PWD/home"
}

@test "a home that does not exist is not made" {
	records_with HOME="$PWD/home"
	[ ! -e home ]
}

@test "no home" {
	records_with
}

@test "two recordings at once without privilege" {
	background unprivileged ustack record -o first -- subject touch=ready await=go allocate=30
	wait_until test -e ready
	unprivileged ustack record -o second -- subject touch=go allocate=400
	job_ends 0
	is_whole first 30
	is_whole second 400
}

@test "a member of the tracing group uses root's daemon, and cleans up there" {
	needs_root 'joining a group'
	groups=--groups=$(getent group tracing | cut -d: -f3)
	background lttng-sessiond --no-kernel --quiet
	wait_until unprivileged lttng --no-sessiond list
	run -137 unprivileged ustack record -o killed -- sh -c 'kill -KILL $PPID'
	contains "$(sessions)" ustack-
	unprivileged ustack record -o trace -- subject allocate=25
	is_whole trace 25
	same "$(sessions)" ''
	same "$(find trace ! -uid $NOBODY)" ''
}

@test "a member of the tracing group is not led astray when root starts a daemon" {
	needs_root 'joining a group'
	groups=--groups=$(getent group tracing | cut -d: -f3)
	background unprivileged ustack record -o trace -- subject touch=ready await=go allocate=25
	member=$job
	wait_until test -e ready
	background lttng-sessiond --no-kernel --quiet
	wait_until lttng --no-sessiond list
	touch go
	job_ends 0 "$member"
	is_whole trace 25
}

@test "root attaches to another user's process, but not the other way round" {
	needs_root 'changing user'
	background unprivileged LD_PRELOAD="$OPEN/provider/.libs/libustack.so" \
		subject touch=ready await=go allocate=60
	wait_until test -e ready
	fails 125 "no permission: it runs as another user or group; run the same command with sudo" \
		unprivileged ustack record -o trace --pid $$
	background ustack record -o trace --pid "$(<ready)" 2>messages
	wait_until grep -q 'recording process' messages
	touch go
	job_ends 0
	contains "$(<messages)" 'launched without LTTNG_UST_ALLOW_BLOCKING'
	same "$(churned trace)" 60
}

@test "a setuid program is named as such" {
	needs_root 'making a setuid program'
	[[ $(findmnt -no OPTIONS -T .) != *nosuid* ]] || skip '/tmp is mounted nosuid'
	install -m 4755 -o $((NOBODY - 1)) /bin/true elevated
	run -0 ustack record -o trace -- ./elevated
	contains "$output" './elevated is setuid'
	contains "$(<trace/ustack-manifest)" kind=not-traceable
}

@test "a 64 MB /dev/shm is enough, and a buffer that does not fit is refused" {
	needs_namespaces
	small='mount -t tmpfs -o size=64m tmpfs /dev/shm; ustack record --per-call'
	fails 125 'lower --buffer-size or enlarge /dev/shm' \
		in_namespaces --mount -- "$small -o trace --buffer-size 64M -- true"
	in_namespaces --mount -- "$small -o trace -- subject allocate=5000"
	is_whole trace 5000
}

@test "a disk that fills up ends the recording, not the program" {
	needs_namespaces
	mkdir disk
	background go_when_described inside/first
	run -0 in_namespaces --mount -- 'mount -t tmpfs -o size=2m tmpfs disk
		ln -s "/proc/$$/root$PWD/disk" inside
		ustack record -o disk/first --per-call -- subject await=go allocate=100000 signals || echo "=$?"
		ustack record -o disk/second -- touch ran || echo "=$?"
		cp -r disk kept'
	[[ $output == *'the disk is full'*'=125'*'disk/second: No space left on device'*'=125' ]]
	contains "$output" 'signals: 0'
	same "$(ls kept)" first
	[ ! -e ran ]
	warns kept/first disk-full
}

@test "a disk that was full only for a moment is named too" {
	needs_namespaces
	mkdir disk
	run -0 in_namespaces --mount -- 'mount -t tmpfs -o size=8m tmpfs disk
		head -c 7500K /dev/zero >disk/filler
		ustack record -o disk/trace --per-call -- \
			sh -c "subject allocate=20000; until stat -f -c %a disk | grep -qx 0; do :; done; rm disk/filler" || echo "=$?"'
	[[ $output == *'full or over quota'*'=125' && $output != *'no events lost'* ]]
}

@test "a limit on the size of files is named" {
	fails 125 '`ulimit -f` limits files to 64 KiB' prlimit --fsize=65536 ustack record -o trace -- true
	background go_when_described trace
	run -125 prlimit --core=0 --fsize=1048576 ustack record -o trace --per-call -- \
		subject await=go allocate=50000 signals
	contains "$output" 'signals: 0'
	contains "$output" 'was `ulimit -f` reached?'
	warns trace recording-failed
}
