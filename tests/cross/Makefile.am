EXTRA_DIST += tests/cross/prepare tests/cross/aarch64.bats

# Apart from `make check`, since it needs a cross compiler and downloads packages.
check-aarch64: all
	env -u MAKEFLAGS $(top_srcdir)/tests/cross/prepare aarch64
	$(MAKE) $(AM_MAKEFLAGS) check TESTS=tests/cross/aarch64.bats
PHONY += check-aarch64
