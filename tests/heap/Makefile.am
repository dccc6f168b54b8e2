check_PROGRAMS += tests/heap/model.test tests/heap/names.test tests/heap/tests.test \
	tests/heap/windows.test
check_PROGRAMS += tests/heap/activity.test tests/heap/shortcut.test
tests_heap_activity_test_SOURCES = tests/heap/activity.c
tests_heap_model_test_SOURCES = tests/heap/model.c tests/heap/script.c tests/heap/script.h
tests_heap_names_test_SOURCES = tests/heap/names.c
tests_heap_shortcut_test_SOURCES = tests/heap/shortcut.c tests/heap/script.c tests/heap/script.h
tests_heap_tests_test_SOURCES = tests/heap/tests.c tests/heap/script.c tests/heap/script.h
tests_heap_windows_test_SOURCES = tests/heap/windows.c tests/heap/script.c tests/heap/script.h
EXTRA_DIST += tests/heap/blocked-write tests/heap/mixer.bash tests/heap/released
TESTS += \
	tests/heap/activity.test \
	tests/heap/gate.bats \
	tests/heap/model.test \
	tests/heap/names.test \
	tests/heap/report.bats \
	tests/heap/shortcut.test \
	tests/heap/tests.test \
	tests/heap/windows.test
