# Records and checks the programs in tests/programs/suite.
# shellcheck shell=bash
# shellcheck disable=SC2154

# place MARK [FILE]: "FILE:LINE" of the line with that mark.
place() {
	local file=${2:-shelf.c}
	echo "$file:$(grep -n "@$1\\b" "$PROGRAMS/suite/$file" | cut -d: -f1)"
}

# record TRACE COMMAND...
record() {
	(ulimit -c 0 && ustack record -o "$1" -- "${@:2}" >"$1.log" 2>&1) || {
		cat "$1.log"
		return 1
	}
}

# errors: the place of each error in $output, on one line.
errors() {
	sed -n 's|^\(.*/\)\?\([^/ ]*\): error: .*|\2|p; s/^error: .*/nowhere/p' <<<"$output" |
		sort | paste -sd ' '
}

# figures TRACE KEY: each test's name and that figure, on one line.
figures() {
	ustack report --format json "$1" | jq -r "[.tests[] | \"\(.name)=\(.summary.$2)\"] | join(\" \")"
}
