#!/usr/bin/env bats
# Finding a module's files, refusing the wrong ones, and saying what is lacking.
# shellcheck disable=SC2154,SC2030,SC2031

load ../common
load fixture

# make_small OUTPUT [FLAG]...: the C half alone.
make_small() {
	gcc -O2 -g -Wl,--build-id -Dcellar_fill=abs "${@:2}" -o "$1" "$SOURCES/orchard.c"
}

# split_off PROGRAM DEBUG_FILE: leaves PROGRAM stripped, with a link.
split_off() {
	mkdir -p "$(dirname "$2")"
	objcopy --only-keep-debug "$1" "$2"
	objcopy --strip-all --add-gnu-debuglink="$2" "$1"
}

setup_file() {
	make_small "$BATS_FILE_TMPDIR/prog"
	make_small "$BATS_FILE_TMPDIR/other" -Dorchard_plant=impostor
	make_small "$BATS_FILE_TMPDIR/anonymous" -Wl,--build-id=none
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$BATS_FILE_TMPDIR"/{prog,other,anonymous} .
	at=$(malloc_return prog)
	id=$(build_id_of prog)
	export DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
}

teardown() {
	[ -z "${server:-}" ] || kill "$server"
	[ -z "${server:-}" ] || wait "$server" || true
}

@test "without debug data there are names, and that is told apart" {
	strip --strip-debug prog
	look "$at" prog
	has_problem no-debug-info orchard_plant
	same "$places" '??:0'
	contains "$problem" "tried /usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug: not there"
	contains "$problem" 'build it with -g'
}

@test "an address outside every symbol's size has no name" {
	make_small exported -rdynamic
	size=$(nm -S exported | awk '$4 == "orchard_plant" { print $2 }')
	last=$(address_of exported orchard_plant $((0x$size)))
	past=$(address_of exported orchard_plant $((0x$size + 1)))
	strip exported
	look "$last" exported
	has_problem no-debug-info orchard_plant
	look "$past" exported
	has_problem no-symbols '??'
}

@test "the toolchain's stubs raise no warning" {
	look "$(address_of prog _start 8)" prog
	has_problem '' _start
	look "$(address_of prog __do_global_dtors_aux 8)" prog
	has_problem '' '??'
	loader=$(readelf -l prog | sed -n 's/.*interpreter: \(.*\)]/\1/p')
	id=$(build_id_of "$loader")
	look "$(address_of "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" _dl_start_user 8)" "$loader"
	has_problem '' '??'
}

@test "symbols lose their versions and the compiler's suffixes" {
	cat >lib.c <<-'END'
		int __seed(int n) { return n * 3; }
		__asm__(".symver __seed, seed@@V2");
		__asm__(".symver __seed, old@V1");
		int sprout(int n) __asm__("sprout.part.0.cold");
		int sprout(int n) { return n + 1; }
	END
	echo 'V1 { }; V2 { } V1;' >versions
	gcc -shared -fPIC -Wl,--version-script=versions -o lib.so lib.c
	look "$(address_of lib.so __seed 1)" lib.so
	same "$names" seed
	look "$(address_of lib.so sprout.part.0.cold 1)" lib.so
	same "$names" sprout
}

@test "MiniDebugInfo" {
	needs xz
	objcopy --only-keep-debug prog mini
	strip --strip-debug mini
	xz mini
	objcopy --strip-all --add-section .gnu_debugdata=mini.xz prog
	look "$at" prog
	has_problem no-debug-info orchard_plant
}

@test "a debug link is followed beside the file, into .debug and into --debug-dir" {
	at=$(malloc_return anonymous)
	split_off anonymous linked.dbg
	resolves_fully "$at" anonymous
	mkdir -p .debug far/below
	ln -s ../anonymous far/alias
	resolves_fully "$at" "$PWD/far/alias"
	mv linked.dbg .debug
	resolves_fully "$at" anonymous
	mv .debug/linked.dbg far/below
	resolves_fully "$at" anonymous --debug-dir far
}

@test "a debug link's checksum or build ID must match" {
	split_off anonymous a.dbg
	split_off prog b.dbg
	echo >>a.dbg
	cp other b.dbg
	look "$at" anonymous
	has_problem no-symbols '??'
	contains "$problem" 'a.dbg: not the checksum in the debug link'
	look "$at" prog
	has_problem no-symbols '??'
	contains "$problem" 'b.dbg: another build ID'
}

@test "a debug file alone is enough, in any layout" {
	split_off prog 'store/x y/symbols 一'
	mv prog store/stripped
	cp other store
	mkfifo store/pipe
	ln -s .. 'store/x y/loop'
	resolves_fully "$at" /gone/prog --build-id "$id" --debug-dir store
}

@test "a file of another build is never used" {
	look "$at" other --build-id "$id"
	has_problem build-id-mismatch '??'
	contains "$problem" "its build ID is $(build_id_of other), but $id was traced"
	look "$at" anonymous --build-id "$id"
	has_problem build-id-mismatch '??'

	mkdir -p "store/.build-id/${id:0:2}"
	cp other "store/.build-id/${id:0:2}/${id:2}.debug"
	look "$at" other --build-id "$id" --debug-dir store
	has_problem build-id-mismatch '??'
	cp prog store
	resolves_fully "$at" other --build-id "$id" --debug-dir store
}

@test "size and time stand in for a build ID" {
	at=$(malloc_return anonymous)
	size=$(stat -c %s anonymous)
	touch -d @1000.5 anonymous
	resolves_fully "$at" anonymous --bytes "$size" --mtime 1000500000000
	look "$at" anonymous --bytes $((size + 1)) --mtime 1000500000000
	has_problem file-changed '??'
	look "$at" anonymous --bytes "$size" --mtime 1000600000000
	has_problem file-changed '??'
	look "$at" anonymous --debug-link absent --crc 7
	has_problem file-changed '??'
}

@test "--sysroot maps the binary and the system's debug folder" {
	split_off prog "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
	mkdir -p root/opt
	mv prog root/opt
	resolves_fully "$at" /opt/prog --sysroot root
	mkdir root/lib
	ln -s /lib/../opt root/lib/absolute
	ln -s loop root/loop
	resolves_fully "$at" /lib/absolute/prog --sysroot root
	look "$at" /loop/prog --sysroot root
	has_problem missing-file '??'
	look "$at" "$PWD/anonymous" --sysroot root
	has_problem missing-file '??'
}

@test "addresses may count from the first segment" {
	make_small based -no-pie
	at=$(malloc_return based)
	first=$(readelf -lW based | awk '$1 == "LOAD" { print $3; exit }')
	resolves_fully "$(printf %x $((0x$at - first)))" based --from-first-load
}

@test "what is no ELF file is named as such, without waiting" {
	mkfifo pipe
	mkdir folder
	echo text >text
	: >empty
	head -c 3000 prog >short
	for case in 'pipe:not a regular file' 'folder:not a regular file' 'text:not an ELF file' \
		'/dev/null:not a regular file' 'empty:not an ELF file' 'short:truncated' \
		'absent:No such file'; do
		look "$at" "${case%%:*}"
		has_problem missing-file '??'
		contains "$problem" "${case#*:}"
	done
}

@test "a folder that is not there is an error" {
	run -2 "$LOOKUP" --debug-dir absent resolve prog </dev/null
	same "$output" '--debug-dir absent: no such folder'
	run -2 "$LOOKUP" --sysroot prog resolve prog </dev/null
	same "$output" '--sysroot prog: not a folder'
}

@test "a .dwo file that is moved is found, and one that is stale or a pipe is not used" {
	gcc -O2 -g -gsplit-dwarf -Dcellar_fill=abs -c "$SOURCES/orchard.c"
	gcc -o parted orchard.o
	at=$(malloc_return parted)
	mkdir store
	mv orchard.dwo store
	mkfifo orchard.dwo
	look "$at" parted
	has_problem no-debug-info orchard_plant
	contains "$problem" 'lacks split debug data'
	resolves_fully "$at" parted --debug-dir store

	rm orchard.dwo
	gcc -O2 -g -gsplit-dwarf -Drow_dig=impostor -c "$SOURCES/orchard.c"
	look "$at" parted
	has_problem no-debug-info orchard_plant
	contains "$problem" 'orchard.dwo: from another build'
}

@test "dwz's shared file is found by build ID, and must be the right one" {
	needs dwz
	cp prog twin
	cp other twin2
	dwz -m shared prog twin
	mkdir store
	mv shared store/renamed
	dwz -m shared other twin2
	look "$at" prog
	has_problem no-debug-info orchard_plant
	contains "$problem" 'shared: another build ID'
	resolves_fully "$at" prog --debug-dir store
}

@test "the vDSO has names only if it is this machine's" {
	needs python3
	python3 - >vdso <<-'END'
		import ctypes, sys
		line = next(line for line in open("/proc/self/maps") if "[vdso]" in line)
		start, end = (int(word, 16) for word in line.split()[0].split("-"))
		sys.stdout.buffer.write(ctypes.string_at(start, end - start))
	END
	at=$(nm -D vdso | awk '/clock_getres@/ { print $1; exit }')
	at=$(printf %x $((0x$at + 1)))
	look "$at" '[vdso]' --build-id "$(build_id_of vdso)"
	contains "$names" clock_getres
	look "$at" '[vdso]' --build-id "$id"
	has_problem no-symbols '??'
	look "$at" '[linux-vdso.so.1]'
	has_problem no-symbols '??'
}

# serve COMMAND...: starts a server that prints its port on loopback.
serve() {
	"$@" >port 2>server.log 3>&- &
	server=$!
	wait_until test -s port
	DEBUGINFOD_URLS=http://127.0.0.1:$(cat port)
	export DEBUGINFOD_URLS
}

@test "debuginfod is asked only on request" {
	needs debuginfod python3
	PATH=$PATH:/usr/sbin needs ip
	unshare --map-root-user --net true || skip 'this machine gives no private namespaces'
	split_off prog served/prog.debug
	run -0 "$BATS_TEST_DIRNAME/with-debuginfod" served bash -c "
		'$LOOKUP' resolve prog <<<$at 2>&1
		[ ! -e cache ] || exit 1
		'$LOOKUP' --debuginfod --build-id $id resolve /gone/prog <<<$at
		'$LOOKUP' --debuginfod --build-id 0123456789 resolve /gone/prog <<<$at 2>&1"
	contains "$output" 'no-symbols: prog is stripped'
	contains "$output" "row_dig	$(marked orchard.c row_dig)"
	contains "$output" 'tried debuginfod: no server has it'

	DEBUGINFOD_URLS='' run -2 "$LOOKUP" --debuginfod resolve prog </dev/null
	contains "$output" 'DEBUGINFOD_URLS names no server'
}

@test "a silent debuginfod server is given up on" {
	needs debuginfod python3
	strip prog
	serve python3 -uc 'import socket, time
listener = socket.create_server(("127.0.0.1", 0))
print(listener.getsockname()[1])
time.sleep(300)'
	# libdebuginfod 0.188 leaks a buffer of its own when it runs out of time.
	ASAN_OPTIONS=detect_leaks=0 look "$at" prog --debuginfod --timeout 1
	has_problem no-symbols '??'
	contains "$problem" 'not done within 1 s'
}

@test "damage anywhere in a file does no harm" {
	needs python3
	# The same bytes in any folder, so that each run meets the same damage.
	local fixed=(-ffile-prefix-map="$PWD=." -ffile-prefix-map="$SOURCES=.")
	make_small prog "${fixed[@]}"
	make_small packed -gz "${fixed[@]}"
	python3 - <<-'END'
		import random
		random.seed(1)
		for number in range(150):
		    data = bytearray(open("packed" if number % 10 == 0 else "prog", "rb").read())
		    for _ in range(random.choice([1, 5, 40])):
		        data[random.choice([random.randrange(64)] + [-random.randrange(9000)] * 30)] = \
		            random.choice([0, 255, random.randrange(256)])
		    open(f"damaged{number}", "wb").write(data)
	END
	for file in damaged*; do
		"$LOOKUP" resolve "$file" <<<"$at" >frames 2>problem
		[ -s frames ]
		"$LOOKUP" functions "$file" >frames
	done
}
