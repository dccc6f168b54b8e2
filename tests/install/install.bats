#!/usr/bin/env bats
# The release tarball builds, installs and packages, and what it installs needs no source tree.
# shellcheck disable=SC2154

load ../common

# One build without optimization serves the prefix, and one, with a distribution's other flags,
# the package.
setup_file() {
	# libtool takes half as long in a plain shell as in Bash.
	export CONFIG_SHELL=/bin/sh
	cd "$BATS_FILE_TMPDIR" || return
	make -s -C "$USTACK_BUILD" distdir distdir="$PWD/source" top_distdir="$PWD/source"
	chmod -R u+w source
	find source -type f | sed 's|^source/||' | sort >released

	# A release must build without scdoc.
	mkdir source/build no-scdoc
	ln -s /bin/false no-scdoc/scdoc
	(
		cd source/build || exit
		PATH=$BATS_FILE_TMPDIR/no-scdoc:$PATH
		../configure --quiet --disable-dependency-tracking CFLAGS=-O0 \
			--prefix="$BATS_FILE_TMPDIR/prefix" --libdir="$BATS_FILE_TMPDIR/prefix/lib/own"
		make -s -j2 install
		cp -a ../../prefix ../../moved
		make -s uninstall
		find ../../prefix ! -type d -o -name ustack >../../left
		make -s install
		DEB_BUILD_MAINT_OPTIONS='optimize=+lto hardening=+all' \
			DEB_CFLAGS_APPEND='-O0 -g0 -fno-fat-lto-objects' make -s -j2 deb
		mv ./*.deb ../../ustack.deb
	)
	rm -rf source
	dpkg-deb --extract ustack.deb unpacked
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	unset BABELTRACE_PLUGIN_PATH
	top=$BATS_FILE_TMPDIR
}

# works_from ROOT LIBDIR: ROOT/bin/ustack runs the demo with the libraries in LIBDIR, and the plugin
# there names its frames.
works_from() {
	g++ -O2 -g -o inventory "$USTACK_SOURCE/docs/examples/inventory.cpp"
	# shellcheck disable=SC2016
	run -0 --separate-stderr "$1/bin/ustack" record --leaks -o trace -- \
		sh -c 'echo "$LD_PRELOAD"; exec ./inventory'
	same "${lines[0]}" "$2/libustack-guest.so"
	run -0 "$1/bin/ustack" report trace
	contains "$output" write_receipt
	contains "$(grep -A1 '^LEAKED: ' <<<"$output")" inventory.cpp:38
	contains "$(command babeltrace2 --plugin-path "$2/babeltrace2/plugins" \
		trace -c filter.ustack.symbolize)" write_receipt
	run -0 --separate-stderr "$1/bin/ustack" record -o calls --per-call -- printenv LD_PRELOAD
	same "$output" "$2/libustack.so"
}

@test "an installed ustack works with the source deleted" {
	works_from "$top/prefix" "$top/prefix/lib/own"
}

@test "the plugin is installed alone" {
	same "$(ls "$top/prefix/lib/own/babeltrace2/plugins")" babeltrace-plugin-ustack.so
}

@test "an installed tree can be moved" {
	works_from "$top/moved" "$top/moved/lib/own"
}

@test "an install without its provider says so" {
	mkdir bin
	cp "$top/prefix/bin/ustack" bin
	mv "$top/prefix" "$top/hidden"
	run bin/ustack record -o trace -- true
	mv "$top/hidden" "$top/prefix"
	same "$status" 125
	contains "$output" "there is no libustack-guest.so in $PWD/lib/own"
}

@test "uninstall leaves no file" {
	same "$(<"$top/left")" ''
}

@test "pkg-config builds a program that is traced without a preload" {
	export PKG_CONFIG_PATH=$top/prefix/lib/own/pkgconfig
	same "ustack $(pkg-config --modversion ustack)" "$(ustack --version)"
	[ -e "$(pkg-config --variable=provider ustack)" ]
	read -ra flags <<<"$(pkg-config --cflags --libs ustack)"
	g++ -O2 -g -Wall -Wextra -Werror -include ustack/ustack.h -o inventory -Wl,--as-needed \
		"$USTACK_SOURCE/docs/examples/inventory.cpp" "${flags[@]}" -Wl,-rpath,"$top/prefix/lib/own"
	ustack record -o trace --per-call -- env -u LD_PRELOAD ./inventory
	contains "$(ustack report trace)" write_receipt
}

@test "the release holds every file that git does" {
	[ -e "$USTACK_SOURCE/.git" ] || skip 'this is not a clone'
	tracked=$(git -c safe.directory='*' -C "$USTACK_SOURCE" ls-files ':!.gitignore' | sort)
	contains "$tracked" configure.ac
	same "$(comm -23 - "$top/released" <<<"$tracked")" ''
}

@test "the package works, with its plugin where Babeltrace looks" {
	libdir=$(pkg-config --variable=libdir babeltrace2)
	works_from "$top/unpacked/usr" "$top/unpacked$libdir"
	contains "$(<"$top/unpacked$libdir/pkgconfig/ustack.pc")" "libdir=$libdir"
	[ -e "$top/unpacked/usr/include/ustack/ustack.h" ]
}

@test "link-time optimization does not hide the allocations of a library's constructor" {
	echo '#include <stdlib.h>
		void *kept;
		__attribute__((constructor)) static void begin(void) { kept = malloc(4321); }' >early.c
	cc -shared -fPIC -o libearly.so early.c
	echo 'int main(void) { return 0; }' | cc -o program -xc - -xnone -Wl,--no-as-needed "$PWD/libearly.so"
	ustack=$top/unpacked/usr/bin/ustack
	for form in '' --per-call; do
		"$ustack" record $form -o "trace$form" -- ./program
		same "$("$ustack" report --format json "trace$form" | jq .summary.allocated_bytes)" 4321
	done
}

@test "the package holds the manual pages, the guides and the completion" {
	share=$top/unpacked/usr/share
	for source in "$USTACK_SOURCE"/docs/man/*.scd; do
		page=$(basename "$source" .scd)
		contains "$(zcat "$share/man/man${page##*.}/$page.gz")" '.SH NAME'
	done
	for source in "$USTACK_SOURCE"/docs/{*.md,*.png,*/*.md,examples/*}; do
		cmp "$source" "$share/doc/ustack/${source#"$USTACK_SOURCE/docs/"}"
	done
	cmp "$share/bash-completion/completions/ustack.bash" "$USTACK_SOURCE/.packaging/ustack.bash"
}

@test "the package names its dependencies, and holds nothing stray" {
	depends=$(dpkg-deb --field "$top/ustack.deb" Depends)
	for package in lttng-tools liblttng-ust1 liblttng-ctl0 libbabeltrace2-0 libdw1 libglib2.0-0; do
		contains "$depends" "$package"
	done
	same "$(dpkg-deb --contents "$top/ustack.deb" |
		awk '$2 != "root/root" || $6 !~ /^\.\/(usr\/|$)/ || $6 ~ /\.l?a$/')" ''
}
