analyzer_libanalyzer_la_SOURCES += \
	analyzer/trace/manifest.c \
	analyzer/trace/manifest.h \
	analyzer/trace/packed_decoder.c \
	analyzer/trace/packed_decoder.h \
	analyzer/trace/printable.c \
	analyzer/trace/printable.h \
	analyzer/trace/reader.h \
	analyzer/trace/record.h \
	analyzer/trace/stack_table.h \
	analyzer/trace/warning_list.c \
	analyzer/trace/warning_list.h
