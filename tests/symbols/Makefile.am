check_PROGRAMS += tests/symbols/decode tests/symbols/lookup
tests_symbols_decode_SOURCES = tests/symbols/decode.c
tests_symbols_lookup_SOURCES = tests/symbols/lookup.c
EXTRA_DIST += tests/symbols/compare-lines tests/symbols/fixture.bash tests/symbols/with-debuginfod
TESTS += \
	tests/symbols/blame.bats \
	tests/symbols/files.bats \
	tests/symbols/forms.bats \
	tests/symbols/kept.bats \
	tests/symbols/kernel.bats \
	tests/symbols/recorded.bats \
	tests/symbols/search.bats
