TESTS += tests/calls/tracepoints.bats
if X86_64
TESTS += tests/calls/probes.bats tests/calls/slow.bats
endif
EXTRA_DIST += tests/calls/helpers.bash tests/calls/probes.bats tests/calls/slow.bats \
	tests/bench/probe-hit
