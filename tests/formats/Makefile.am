check_PROGRAMS += tests/formats/mappings.test
tests_formats_mappings_test_SOURCES = \
	tests/formats/mappings.c tests/heap/script.c tests/heap/script.h
TESTS += \
	tests/formats/exports.bats \
	tests/formats/html.bats \
	tests/formats/mapped.bats \
	tests/formats/mappings.test
EXTRA_DIST += \
	tests/formats/browser.js \
	tests/formats/fixture.bash \
	tests/formats/page.js \
	tests/formats/page_figures.js \
	tests/formats/page_selection.js \
	tests/formats/page_views.js
