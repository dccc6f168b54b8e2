# Builds the fixture in tests/programs/symbols, and asks the symbolizer about it.
# shellcheck shell=bash
# shellcheck disable=SC2034

SOURCES=$USTACK_SOURCE/tests/programs/symbols
LOOKUP=$USTACK_BUILD/tests/symbols/lookup
PLANT_FRAMES='basket_take row_dig orchard_plant'

# compile FOLDER COMPILER [FLAG]...: makes FOLDER/orchard.o and FOLDER/cellar.o.
compile() {
	mkdir -p "$1"
	(cd "$1" && "$2" -O2 -g "${@:3}" -c "$SOURCES/orchard.c" "$SOURCES/cellar.cpp")
}

# link_objects OUTPUT FOLDER COMPILER [FLAG]...
link_objects() {
	"$3" -O2 -g -Wl,--build-id "${@:4}" -o "$1" "$2/orchard.o" "$2/cellar.o" -lstdc++
}

# build FOLDER COMPILER [FLAG]...: makes FOLDER/prog.
build() {
	compile "$@"
	link_objects "$1/prog" "$@"
}

build_id_of() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# address_of FILE SYMBOL [OFFSET]
address_of() {
	local start
	start=$(nm "$1" | awk -v name="$2" '$3 == name { print $1; exit }')
	[ -n "$start" ] && printf '%x\n' $((0x$start + ${3:-0}))
}

# malloc_return FILE: the address that malloc returns to in orchard_plant.
malloc_return() {
	objdump -d --disassemble=orchard_plant "$1" |
		awk 'found { print substr($1, 1, length($1) - 1); exit } /call.*malloc/ { found = 1 }'
}

# look ADDRESS FILE [OPTION]...: sets $names and $places of the frames, and $problem.
look() {
	local frames
	frames=$("$LOOKUP" "${@:3}" resolve "$2" <<<"$1" 2>"$BATS_TEST_TMPDIR/problem")
	names=$(cut -f2 <<<"$frames" | paste -sd' ')
	places=$(cut -f3 <<<"$frames" | paste -sd' ')
	problem=$(<"$BATS_TEST_TMPDIR/problem")
}

# marked FILE MARK: the place of an `at:` mark.
marked() {
	echo "$(realpath -s "$SOURCES/$1"):$(grep -n "at: $2 " "$SOURCES/$1" | cut -d: -f1)"
}

# resolves_fully ADDRESS FILE [OPTION]...: for the address from malloc_return.
resolves_fully() {
	look "$@"
	same "$problem" ''
	same "$names" "$PLANT_FRAMES"
	same "$places" "$(marked orchard.h basket_take) $(marked orchard.c row_dig) $(marked \
		orchard.c orchard_plant)"
}

# has_problem KIND NAMES: checks the last look.
has_problem() {
	same "${problem%%:*}" "$1"
	same "$names" "$2"
}
