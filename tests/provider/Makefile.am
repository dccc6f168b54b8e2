PARSER_SOURCES = \
	tests/provider/fuzz_targets.c \
	provider/unwind/cfi.c \
	provider/unwind/cfi_entry.c \
	provider/unwind/cfi_step.c

# Their names keep them in the sanitized run, which leaves tests/provider/ out.
check_PROGRAMS += tests/codec.test
TESTS += tests/codec.test
tests_codec_test_CFLAGS = $(AM_CFLAGS)
tests_codec_test_SOURCES = tests/provider/codec.c tests/provider/fuzz_targets.h \
	analyzer/collector/packer.c provider/wire/packed_encoder.c $(PARSER_SOURCES)

TESTS += \
	tests/provider/allocators.bats \
	tests/provider/other_allocators.bats \
	tests/provider/processes.bats \
	tests/provider/sessions.bats \
	tests/provider/threads.bats \
	tests/provider/totals.bats
EXTRA_DIST += tests/provider/backtraces.gdb tests/provider/exported-symbols \
	tests/provider/helpers.bash

if X86_64
check_PROGRAMS += tests/unwind_tables.test
TESTS += tests/unwind_tables.test tests/provider/unwinder.bats
tests_unwind_tables_test_CFLAGS = $(AM_CFLAGS)
tests_unwind_tables_test_SOURCES = tests/provider/unwind_tables.c provider/loader/elf_image.c provider/base/system.c \
	provider/base/census_guide.c \
	$(PARSER_SOURCES)

check_LTLIBRARIES += tests/provider/oracle.la
tests_provider_oracle_la_CFLAGS = $(PROVIDER_CFLAGS)
tests_provider_oracle_la_SOURCES = tests/provider/oracle.c provider/unwind/walk_library.c
tests_provider_oracle_la_LIBADD = provider/libunwinder.la
tests_provider_oracle_la_LDFLAGS = -module -avoid-version -rpath /nowhere
endif

# libFuzzer on the packed decoder and on the unwind table parser, for FUZZ_SECONDS each.
FUZZ_SECONDS = 60
fuzz: all
	mkdir -p fuzz/packed fuzz/unwind_tables
	objcopy -O binary -j .eh_frame_hdr -j .eh_frame provider/.libs/libustack.so \
		fuzz/unwind_tables/provider
	for target in packed unwind_tables; do \
		clang -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -I. \
			$(AM_CPPFLAGS) -DFUZZ_TARGET=fuzz_$$target -o fuzz/$$target.fuzzer \
			$(addprefix $(top_srcdir)/,$(PARSER_SOURCES) analyzer/trace/packed_decoder.c) && \
		fuzz/$$target.fuzzer -max_total_time=$(FUZZ_SECONDS) -artifact_prefix=fuzz/ \
			-verbosity=0 -print_final_stats=1 fuzz/$$target || exit; \
	done
PHONY += fuzz
