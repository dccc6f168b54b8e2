#!/usr/bin/env bats
# The guides lead where they say, and quote messages that exist.

load ../common

setup() {
	cd "$USTACK_SOURCE" || return
}

# anchors PAGE
anchors() {
	sed -nE 's/^#+ //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

@test "each link leads to a file, and to a heading in it" {
	links=$(grep -oE '\]\([^):]+\)' README.md docs/*.md docs/*/*.md | tr -d '()]')
	contains "$links" README.md:docs/reference/record.md
	broken=
	while IFS=':#' read -r page target anchor; do
		file=$page
		[ -z "$target" ] || file=$(dirname "$page")/$target
		[ -e "$file" ] && { [ -z "$anchor" ] || anchors "$file" | grep -qxF "$anchor"; } ||
			broken+="$page:$target#$anchor "
	done <<<"$links"
	same "$broken" ''
}

@test "the README leads to each page" {
	for page in docs/*.md docs/*/*.md docs/man/*.scd; do
		grep -qF "($page)" README.md || same "no link to $page" ''
	done
}

@test "each page that the sources name exists" {
	pages=$(grep -rhoE 'docs/[a-z/-]+\.md' analyzer plugins provider tests --include='*.[ch]' \
		--include='*.bats' | sort -u)
	contains "$pages" docs/trace-format.md
	for page in $pages; do
		[ -e "$page" ] || same "no $page" ''
	done
}

@test "each message under troubleshooting is in the sources" {
	# With strings that span lines joined.
	find analyzer plugins provider configure.ac .ci tests/isolate -type f ! -name '*.o' -exec cat {} + |
		tr -d '\n\t\0' | sed -E 's/" *\\? *"//g' >"$BATS_TEST_TMPDIR/sources"
	# The fixed parts of what the first column quotes. Babeltrace's own message is left out.
	# shellcheck disable=SC2016
	parts=$(awk -F ' [|] ' '/^\| / && !/from `babeltrace2`/ { print $1 }' docs/troubleshooting.md |
		grep -oE '`[^`]+`' | tr -d '`' | sed -E 's/ ?(\bN\b|FILE|LINE|\.\.\.) ?/\n/g')
	contains "$parts" events-lost
	unknown=
	while read -r part; do
		grep -aqF -- "$part" "$BATS_TEST_TMPDIR/sources" || unknown+="$part; "
	done <<<"$parts"
	same "$unknown" ''
}

@test "each kind of warning is under troubleshooting" {
	kinds=$(find analyzer plugins provider -name '*.c' -exec cat {} + | tr -d '\n\t' |
		grep -oE '((notice_add|_note|warn|warnings,)[a-z_ ,(]*|\.kind = |FINDING_[A-Z_]*\] = \{)"[a-z]+(-[a-z]+)+"' |
		cut -d'"' -f2 | sort -u)
	contains "$kinds" bad-setting
	contains "$kinds" no-windows
	unknown=
	for kind in $kinds; do
		grep -qF "\`$kind\`" docs/troubleshooting.md || unknown+="$kind "
	done
	same "$unknown" ''
}
