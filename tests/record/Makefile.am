RECORD_UNIT_TESTS = \
	tests/record/executable.test \
	tests/record/manifest.test \
	tests/record/quantity.test \
	tests/record/lttng_buffers.test
tests_record_executable_test_SOURCES = tests/record/executable.c
tests_record_executable_test_LDADD = analyzer/librecord.la $(LDADD)
tests_record_manifest_test_SOURCES = tests/record/manifest.c
tests_record_quantity_test_SOURCES = tests/record/quantity.c
tests_record_lttng_buffers_test_SOURCES = tests/record/lttng_buffers.c
tests_record_lttng_buffers_test_LDADD = analyzer/librecord.la $(LDADD)

check_PROGRAMS += $(RECORD_UNIT_TESTS)
TESTS += \
	$(RECORD_UNIT_TESTS) \
	tests/record/daemons.bats \
	tests/record/options.bats \
	tests/record/program.bats \
	tests/record/services.bats \
	tests/record/stuck.bats \
	tests/record/surroundings.bats
EXTRA_DIST += tests/record/helpers.bash
