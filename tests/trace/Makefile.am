TESTS += \
	tests/trace/command.bats \
	tests/trace/compatibility.bats \
	tests/trace/damage.bats \
	tests/trace/modules.bats \
	tests/trace/print.bats \
	tests/trace/processes.bats \
	tests/trace/services.bats
EXTRA_DIST += tests/trace/damage.py tests/trace/helpers.bash tests/trace/kernel tests/trace/release-1
