AC_PREREQ([2.69])
AC_INIT([ustack], [1.0.0])
AC_CONFIG_AUX_DIR([.autotools])
AC_CONFIG_MACRO_DIRS([.autotools])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
LT_INIT([disable-static])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg.m4 is missing: install the package pkg-config])])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([analyzer],
	[AS_HELP_STRING([--disable-analyzer],
		[build the provider alone, for a target without libdw or Babeltrace])],
	[], [enable_analyzer=yes])
AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_ARG_ENABLE([assertions],
	[AS_HELP_STRING([--enable-assertions], [check the invariants of the provider and the guest])])
AS_IF([test "$enable_assertions" = yes], [ASSERTION_CFLAGS=-DUSTACK_ASSERTIONS=1])
AC_SUBST([ASSERTION_CFLAGS])
AC_ARG_ENABLE([sanitizers],
	[AS_HELP_STRING([--enable-sanitizers],
		[build the analyzer and the plugin with ASan and UBSan])])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wundef"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
AS_IF([test "$enable_sanitizers" = yes],
	[SANITIZER_CFLAGS="-fsanitize=address,undefined -fno-sanitize-recover=all"])
AC_SUBST([SANITIZER_CFLAGS])

dnl Collects every missing dependency, so that one message names them all.
missing=
wanted=
AC_DEFUN([USTACK_NEED], [PKG_CHECK_MODULES([$1], [$2], [], [
	missing="$missing $3"
	wanted="$wanted, $2"])])

USTACK_NEED([LTTNG_UST], [lttng-ust >= 2.13], [liblttng-ust-dev])
AC_CHECK_FUNC([_dl_find_object], [], [AC_MSG_ERROR([ustack needs glibc 2.35 or later])])
AC_CHECK_MEMBER([struct perf_event_attr.sig_data], [],
	[AC_MSG_ERROR([ustack needs the headers of Linux 5.13 or later])],
	[[#include <linux/perf_event.h>]])
AS_IF([test "$enable_analyzer" = yes], [
	USTACK_NEED([LTTNG_CTL], [lttng-ctl >= 2.13], [liblttng-ctl-dev])
	USTACK_NEED([BABELTRACE], [babeltrace2 >= 2.0], [libbabeltrace2-dev])
	USTACK_NEED([GLIB], [glib-2.0 >= 2.72], [libglib2.0-dev])
	USTACK_NEED([LIBDW], [libdw >= 0.186 libelf], [libdw-dev])
	USTACK_NEED([ZLIB], [zlib], [zlib1g-dev])
	USTACK_NEED([DEFLATE], [libdeflate], [libdeflate-dev])
	USTACK_NEED([LZMA], [liblzma], [liblzma-dev])
	USTACK_NEED([ZSTD], [libzstd], [libzstd-dev])
	USTACK_NEED([NCURSES], [ncursesw], [libncurses-dev])
	AC_CHECK_DECL([rust_demangle_callback], [], [
		missing="$missing libiberty-dev"
		wanted="$wanted, libiberty of binutils 2.36 or later"],
		[[#include <libiberty/demangle.h>]])

	AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_72], [Allow what later GLibs deprecate.])
	AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_72], [Warn of what later GLibs add.])
	PKG_CHECK_EXISTS([babeltrace2 >= 2.1], [AC_DEFINE([HAVE_MIP_1], [1],
		[Babeltrace has version 1 of its message interchange protocol, which CTF 2 needs.])])
])
dnl A release holds the built manual pages.
AC_CHECK_PROG([has_scdoc], [scdoc], [yes], [no])
AS_IF([test "$has_scdoc" = no && test ! -e "$srcdir/docs/man/ustack.3"], [
	missing="$missing scdoc"
	wanted="$wanted, scdoc"])
AS_IF([test -n "$missing"],
	[AC_MSG_ERROR([these are missing or too old:${wanted@%:@,}
On Debian and Ubuntu: apt-get install$missing])])

AM_CONDITIONAL([ANALYZER], [test "$enable_analyzer" = yes])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])
AM_CONDITIONAL([FAST_WALK], [test "$host_cpu" = x86_64 || test "$host_cpu" = aarch64])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
