#!/usr/bin/env bats
# One fixture in every form of debug data. Each call in it must resolve as other tools say.
# shellcheck disable=SC2154,SC2030,SC2031

load ../common
load fixture

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	build gcc5 gcc -gdwarf-5
	build gcc4 gcc -gdwarf-4
	! command -v clang >/dev/null || build clang5 clang -gdwarf-5
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# agrees REFERENCE [FILE [OPTION]...]: LLVM's reader is the one that knows every form and name.
agrees() {
	needs llvm-addr2line /usr/bin/python3
	"$BATS_TEST_DIRNAME/compare-lines" llvm-addr2line "$1" "${2:-$1}" "${@:3}" 2>problems
	same "$(cat problems)" ''
}

agrees_with_gnu() {
	"$BATS_TEST_DIRNAME/compare-lines" addr2line "$1" "$1"
}

@test "gcc, DWARF 4 and 5" {
	for folder in gcc4 gcc5; do
		agrees $folder/prog
		agrees_with_gnu $folder/prog
		resolves_fully "$(malloc_return $folder/prog)" $folder/prog
	done
}

@test "clang, DWARF 4 and 5, which has no .debug_aranges" {
	needs clang
	build clang4 clang -gdwarf-4
	agrees clang4/prog
	agrees_with_gnu clang4/prog
	agrees clang5/prog
}

@test "objects of both compilers in one program" {
	needs clang
	gcc -o mixed gcc5/orchard.o clang5/cellar.o -lstdc++
	agrees mixed
}

@test "bfd, gold and lld, with and without PIE" {
	needs ld.gold ld.lld
	for linker in bfd gold lld; do
		for layout in -pie -no-pie; do
			link_objects linked gcc5 gcc -fuse-ld=$linker $layout
			agrees linked
		done
	done
}

@test "compressed sections" {
	for packing in zlib-gabi zlib-gnu zstd; do
		objcopy --compress-debug-sections=$packing gcc5/prog packed
		[ "$(stat -c %s packed)" -lt "$(stat -c %s gcc5/prog)" ]
		agrees gcc5/prog packed
	done
}

@test "sections that are too large to copy, plain and compressed" {
	seq -f 'int variable_with_a_long_name_%g;' 12000 >filler.c
	gcc -g -c filler.c
	gcc -o large filler.o gcc5/orchard.o gcc5/cellar.o -lstdc++
	objcopy --compress-debug-sections large large-packed
	for file in large large-packed; do
		resolves_fully "$(malloc_return large)" $file
	done
}

@test "a file of another word size and byte order" {
	needs clang ld.lld
	echo 'int _start(void) { return 1; }' >alien.c
	clang --target=powerpc-linux-gnu -g -nostdlib -static -fuse-ld=lld -o alien alien.c
	look "$(address_of alien _start 4)" alien
	same "$names $places" "_start $PWD/alien.c:1"
}

@test "link-time optimization, and types in units of their own" {
	build lto gcc -flto
	agrees lto/prog
	build types gcc -gdwarf-4 -fdebug-types-section
	agrees types/prog
	contains "$("$LOOKUP" functions types/prog)" 'cellar::wrap(std::vector<int, std::allocator<int> > const&,'
}

@test "split DWARF, loose and in a package" {
	needs clang dwp llvm-dwp
	for form in gcc:4:dwp gcc:5:llvm-dwp clang:5:llvm-dwp; do
		IFS=: read -r compiler version packer <<<"$form"
		folder=split-$compiler$version
		build "$folder" "$compiler" -gdwarf-"$version" -gsplit-dwarf
		agrees "$compiler$version/prog" "$folder/prog"

		"$packer" -o "$folder/prog.dwp" "$folder"/*.dwo
		rm "$folder"/*.dwo
		agrees "$compiler$version/prog" "$folder/prog"
	done
}

@test "split DWARF whose ranges count from the unit's start" {
	needs clang
	for compiler in gcc clang; do
		for version in 4 5; do
			flags=(-O1 -g "-gdwarf-$version" "$SOURCES/orchard.c" -Dcellar_fill=abs)
			$compiler "${flags[@]}" -o whole
			$compiler "${flags[@]}" -gsplit-dwarf -o parted
			agrees whole parted
		done
	done
}

@test "dwz, in GNU's form and in DWARF 5's" {
	needs dwz
	for form in '' --dwarf-5; do
		cp gcc5/prog one
		cp gcc5/prog two
		dwz $form -m shared.debug -M shared.debug one two
		agrees gcc5/prog one
		same "$("$LOOKUP" functions one | sort -u)" "$("$LOOKUP" functions gcc5/prog | sort -u)"
	done
}

@test "Rust, with both manglings" {
	needs rustc llvm-addr2line /usr/bin/python3
	for mangling in '' -Csymbol-mangling-version=v0; do
		rustc -O -g $mangling -Cprefer-dynamic -o grove "$SOURCES/grove.rs"
		# Some builds of the standard library add code without debug data, which is rightly reported.
		LINES_ONLY=1 "$BATS_TEST_DIRNAME/compare-lines" llvm-addr2line grove grove
		names=$("$LOOKUP" functions grove)
		grep -x 'grove::grove::grow' <<<"$names"
		grep -E '^<?grove::grove::Tree<.*>::graft$' <<<"$names"
		run ! grep -E '^_[ZR]|::h[0-9a-f]{16}' <<<"$names"
	done
}

@test "C++ names without a linkage name are spelled as the demangler would" {
	needs clang
	for folder in gcc5 clang5; do
		names=$("$LOOKUP" functions $folder/prog)
		grep -Fx 'cellar::(anonymous namespace)::Crate::stack(char const*, unsigned long) const' <<<"$names"
		grep -Fx 'cellar::wrap(std::vector<int, std::allocator<int> > const&, int (*)(int), short (&) [2])' <<<"$names"
		grep -Fx 'cellar_fill' <<<"$names"
	done
	"$LOOKUP" functions gcc5/prog | grep -Fx 'cellar::press(int)::{lambda(long)}::operator()(long) const'
}

@test "debug data of lines alone invents no parameter list" {
	needs clang
	for form in gcc:-g1 clang:-gline-tables-only; do
		"${form%:*}" -O2 "${form#*:}" -shared -fPIC -o lines.so "$SOURCES/cellar.cpp"
		names=$("$LOOKUP" functions lines.so)
		grep -Fx wrap <<<"$names"
		run ! grep -E '(wrap|stack|lambda)\(\)' <<<"$names"
	done
	echo 'volatile int sink; static void sweep() { sink = 1; } int main() { sweep(); }' >empty.cpp
	g++ -O2 -g -o empty empty.cpp
	"$LOOKUP" functions empty | grep -Fx 'sweep()'
}

@test "a very long name is whole, by the debug data where the demangler gives up" {
	for case in 800:-g0 2000:-g; do
		arguments=$(seq -f 'Leaf<%g>' "${case%:*}" | paste -sd, | sed 's/,/, /g')
		cat >long.cpp <<-END
			template <int> struct Leaf {};
			template <class...> int tree() { return 0; }
			int main() { return tree<$arguments>(); }
		END
		g++ "${case#*:}" -o long long.cpp
		look "$(address_of long "$(nm long | grep -o '_Z4tree.*')" 1)" long
		same "$names" "tree<$arguments >()"
	done
}

@test "a function that the linker dropped lends no lines or names to real code" {
	needs ld.lld
	{
		echo 'volatile int sink; void dropped(void) {'
		seq -f 'sink = %g;' 2000
		echo '}'
		echo "#include \"$SOURCES/orchard.c\""
	} >dropped.c
	for linker in bfd lld; do
		gcc -O2 -g -ffunction-sections -Wl,--gc-sections -fuse-ld=$linker -Dcellar_fill=abs \
			-o dropped dropped.c
		resolves_fully "$(malloc_return dropped)" dropped
	done
}

@test "the C library's functions go by their public names" {
	libc=$(realpath "$(gcc -print-file-name=libc.so.6)")
	id=$(build_id_of "$libc")
	[ -e "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" ] || skip 'libc6-dbg is not installed'
	for function in malloc strdup fopen free; do
		start=$(nm -D "$libc" | awk -v name="$function@@" 'index($3, name) == 1 { print $1 }')
		look "$(printf %x $((0x$start + 1)))" "$libc"
		same "${names##* }" $function
		contains "$places" .c:
	done
}
