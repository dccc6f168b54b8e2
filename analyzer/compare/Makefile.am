analyzer_libanalyzer_la_SOURCES += \
	analyzer/compare/baseline.c \
	analyzer/compare/baseline.h \
	analyzer/compare/call_paths.c \
	analyzer/compare/call_paths.h \
	analyzer/compare/comparison.c \
	analyzer/compare/comparison.h \
	analyzer/compare/culprit.c \
	analyzer/compare/diff.c \
	analyzer/compare/diff.h \
	analyzer/compare/diff_html.c \
	analyzer/compare/diff_html.h \
	analyzer/compare/diff_side.h \
	analyzer/compare/evidence.c \
	analyzer/compare/evidence.h \
	analyzer/compare/forbidden.c \
	analyzer/compare/forbidden.h \
	analyzer/compare/gate.c \
	analyzer/compare/gate.h \
	analyzer/compare/gate_paths.c \
	analyzer/compare/gate_paths.h \
	analyzer/compare/gate_rules.c \
	analyzer/compare/gate_rules.h \
	analyzer/compare/outcomes.c \
	analyzer/compare/outcomes.h
