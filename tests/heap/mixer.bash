# Builds and records the programs in tests/programs/heap.
# shellcheck shell=bash
# shellcheck disable=SC2034

FRAMES=(--within 'mixer:frame_begin,mixer:frame_end' --skip 10 --also-thread reverb)

# line_of MARK [FILE]: the number of the line with that mark.
line_of() {
	grep -n "@$1\\b" "$PROGRAMS/heap/${2:-mixer.cpp}" | cut -d: -f1
}

# mixer_build NAME [FLAG]...: builds NAME/mixer from NAME/mixer.cpp, after $SHIFT blank lines.
mixer_build() {
	local i
	mkdir "$1"
	{
		for ((i = 0; i < ${SHIFT:-0}; i++)); do echo; done
		cat "$PROGRAMS/heap/mixer.cpp"
	} >"$1/mixer.cpp"
	[ -e events.o ] || gcc -c -I"$PROGRAMS/heap" "$PROGRAMS/heap/mixer_events.c" -o events.o
	g++ -O2 -g -pthread -I"$PROGRAMS/heap" -I"$USTACK_SOURCE/provider" "${@:2}" \
		"$1/mixer.cpp" events.o -llttng-ust -o "$1/mixer"
}

# mixer_record NAME TRACE [OPTION]...
mixer_record() {
	ustack record -o "$2" --event 'mixer:*' "${@:3}" -- "$1/mixer" 2>"$2.log"
}

# matches TEXT REGEX: some line of TEXT matches.
matches() {
	grep -Eq -- "$2" <<<"$1" && return
	printf 'expected a line like: %s\nin: %s\n' "$2" "$1" >&2
	return 1
}
