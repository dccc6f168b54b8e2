TRACE_UNIT_TESTS = tests/trace/completeness.test tests/trace/stacks.test tests/trace/timeline.test
STAGE_FILES = tests/trace/stage.c tests/trace/stage.h provider/wire/packed_encoder.c
tests_trace_completeness_test_SOURCES = tests/trace/completeness.c $(STAGE_FILES)
tests_trace_completeness_test_CFLAGS = $(AM_CFLAGS)
tests_trace_stacks_test_SOURCES = tests/trace/stacks.c
tests_trace_timeline_test_SOURCES = tests/trace/timeline.c $(STAGE_FILES)
tests_trace_timeline_test_CFLAGS = $(AM_CFLAGS)

check_PROGRAMS += $(TRACE_UNIT_TESTS)
TESTS += \
	$(TRACE_UNIT_TESTS) \
	tests/trace/command.bats \
	tests/trace/compatibility.bats \
	tests/trace/damage.bats \
	tests/trace/evidence.bats \
	tests/trace/modules.bats \
	tests/trace/print.bats \
	tests/trace/processes.bats \
	tests/trace/services.bats
EXTRA_DIST += tests/trace/damage.py tests/trace/helpers.bash tests/trace/kernel tests/trace/release-1
