analyzer_libanalyzer_la_SOURCES += \
	analyzer/report/quantity.c \
	analyzer/report/quantity.h
