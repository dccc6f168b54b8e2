#!/usr/bin/env bats
# From a name that a user typed to entry points.

load ../common
load fixture

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build . gcc
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "a function's cold part is no entry" {
	address_of prog orchard_plant.cold
	same "$("$LOOKUP" find prog orchard_plant)" "orchard_plant, 0 inlined
$(address_of prog orchard_plant)"
}

@test "a static function's clone is found in the separate debug file" {
	clone=$(nm prog | awk '$3 ~ /^tree_prune\.(constprop|isra)/ && $3 !~ /cold/ { print $3 }')
	objcopy --only-keep-debug prog prog.debug
	objcopy --strip-all --add-gnu-debuglink=prog.debug prog stripped
	same "$("$LOOKUP" find stripped tree_prune)" "tree_prune, 0 inlined
$(address_of prog "$clone") clone"
	rm prog.debug
	contains "$("$LOOKUP" find stripped tree_prune)" 'the file is stripped'
}

@test "a C++ name may leave out scopes and spaces, or be mangled" {
	for name in 'cellar::press(int)' 'press( int )' '::cellar::press(int)' _ZN6cellar5pressEi; do
		same "$("$LOOKUP" find prog "$name")" "cellar::press(int), 0 inlined
$(address_of prog _ZN6cellar5pressEi)"
	done
	contains "$("$LOOKUP" find prog _Rb_tree::_M_get_insert_unique_pos)" ' inlined'
	contains "$("$LOOKUP" find prog 'ar::press(int)')" 'is not a function of'
}

@test "overloads are ambiguous" {
	run -0 "$LOOKUP" find prog press
	same "${lines[0]}" "'press' fits several functions of prog"
	same "${lines[2]}" '  cellar::press(int)'
	contains "${lines[3]}" '  cellar::press(std::'
}

@test "a wholly inlined function comes with those that hold its code" {
	same "$("$LOOKUP" find prog row_dig)" "'row_dig' was inlined at every call in prog
mark it noinline, or pick a function that holds its code:
  orchard_plant
  tree_prune"
}

@test "an unknown name comes with similar ones" {
	for name in orchard_palnt Orchard_plan; do
		same "$("$LOOKUP" find prog $name)" "'$name' is not a function of prog
similar names:
  orchard_plant"
	done
}

@test "calls that pass no entry are counted, and a tail counts only on its own" {
	cat >tails.c <<-'END'
		int sow(int n) { return n * 3; }
		int sow_tail(int n) __asm__("sow.part.0");
		int sow_tail(int n) { return n * 5; }
		int reap_tail(int n) __asm__("reap.part.0");
		int reap_tail(int n) { return n * 7; }
		int main(int argc, char **argv) { return sow(argc); }
	END
	gcc -O2 -g -o tails tails.c
	same "$("$LOOKUP" find tails sow)" "sow, 1 inlined
$(address_of tails sow)"
	same "$("$LOOKUP" find tails reap)" "reap, 0 inlined
$(address_of tails reap.part.0) clone"
}

@test "an entry that its own function jumps back to is marked" {
	[ "$(uname -m)" = x86_64 ] || skip 'probes need x86-64'
	gcc -no-pie -o jumps "$SOURCES/jumps.s"
	for name in near far unsized parted by_offsets by_addresses; do
		same "$("$LOOKUP" find jumps $name | tail -n 1)" "$(address_of jumps $name) loop"
	done
	for name in lookalike recursive mutual main; do
		same "$("$LOOKUP" find jumps $name | tail -n 1)" "$(address_of jumps $name)"
	done
}

@test "the decoder reads all of the C library as objdump does" {
	[ "$(uname -m)" = x86_64 ] || skip 'probes need x86-64'
	run -0 "$USTACK_BUILD/tests/symbols/decode" \
		< <(objdump -d --insn-width=15 "$(gcc -print-file-name=libc.so.6)")
	same "$output" "${lines[-1]}"
	((output > 100000))
}

@test "an IFUNC is not passed off as the function" {
	run -0 "$LOOKUP" find "$(gcc -print-file-name=libc.so.6)" strlen
	contains "$output" '(IFUNC)'
	same "${#lines[@]} ${lines[2]:0:11}" '3   __strlen_'
	[ "$(uname -m)" = x86_64 ] || return 0
	run -0 "$LOOKUP" find "$(gcc -print-file-name=libc.so.6)" time
	same "${#lines[@]}" 2
	contains "$output" vDSO
}

@test "an IFUNC that is not loaded here comes with what its resolver refers to" {
	[ "$(uname -m)" = x86_64 ] || skip 'probes need x86-64'
	cat >picks.c <<-'END'
		volatile int is_dry;
		static int by_hand(void) { return 1; }
		static int by_hose(void) { return 2; }
		static void *choose(void) { return is_dry ? by_hose : by_hand; }
		int water(void) __attribute__((ifunc("choose")));
		int water_bill(void) { return 3; }
		int main(void) { return water(); }
	END
	for layout in '-fpie -pie' '-fno-pie -no-pie'; do
		# shellcheck disable=SC2086
		gcc -O2 $layout -o picks picks.c
		same "$("$LOOKUP" find picks water | tail -n +3 | xargs)" 'by_hand by_hose'
	done
}

@test "a file that cannot be read is an error" {
	run -2 "$LOOKUP" find absent main
	same "$output" 'cannot read absent: No such file or directory'
}
