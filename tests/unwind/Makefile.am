EXTRA_DIST += tests/unwind/helpers.bash
if X86_64
TESTS += \
	tests/unwind/generated.bats \
	tests/unwind/tables.bats
endif
