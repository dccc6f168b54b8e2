check_PROGRAMS += tests/symbols/lookup
tests_symbols_lookup_SOURCES = tests/symbols/lookup.c
