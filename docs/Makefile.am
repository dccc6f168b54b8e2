# The built pages go into the release, so that only a clone needs scdoc.
dist_man_MANS = docs/man/ustack.3 docs/man/ustack-events.7
MAINTAINERCLEANFILES = $(dist_man_MANS)

if ANALYZER
dist_man_MANS += \
	docs/man/babeltrace2-filter.ustack.symbolize.7 \
	docs/man/babeltrace2-sink.ustack.report.7 \
	docs/man/ustack.1
doc_DATA = $(wildcard $(top_srcdir)/docs/*.md $(top_srcdir)/docs/*.png)
guidesdir = $(docdir)/guides
guides_DATA = $(wildcard $(top_srcdir)/docs/guides/*.md)
referencedir = $(docdir)/reference
reference_DATA = $(wildcard $(top_srcdir)/docs/reference/*.md)
internalsdir = $(docdir)/internals
internals_DATA = $(wildcard $(top_srcdir)/docs/internals/*.md)
examplesdir = $(docdir)/examples
examples_DATA = $(wildcard $(top_srcdir)/docs/examples/*)
endif

docs/man/%: docs/man/%.scd
	$(AM_V_GEN)$(MKDIR_P) $(@D) && scdoc <$< >$@.new && mv $@.new $@
