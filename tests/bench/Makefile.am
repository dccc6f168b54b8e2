EXTRA_DIST += tests/bench

# BENCH picks sections: see tests/bench/run.
bench: all
	USTACK_BUILD='$(abs_top_builddir)' $(top_srcdir)/tests/isolate $(top_srcdir)/tests/bench/run $(BENCH)
PHONY += bench
