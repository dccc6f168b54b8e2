analyzer_libanalyzer_la_SOURCES += \
	analyzer/report/analysis.c \
	analyzer/report/analysis.h \
	analyzer/report/backtrace.c \
	analyzer/report/backtrace.h \
	analyzer/report/function_name.c \
	analyzer/report/function_name.h \
	analyzer/report/growth.c \
	analyzer/report/growth.h \
	analyzer/report/measure.c \
	analyzer/report/measure.h \
	analyzer/report/own_code.c \
	analyzer/report/own_code.h \
	analyzer/report/report.c \
	analyzer/report/report.h \
	analyzer/report/report_warnings.h \
	analyzer/report/resolver.c \
	analyzer/report/resolver.h \
	analyzer/report/scope.c \
	analyzer/report/scope.h \
	analyzer/report/selection_warnings.c \
	analyzer/report/sites.c \
	analyzer/report/sites.h \
	analyzer/report/stack_warnings.c \
	analyzer/report/suppressions.c \
	analyzer/report/suppressions.h \
	analyzer/report/window_lines.c \
	analyzer/report/window_lines.h
