analyzer_libanalyzer_la_SOURCES += \
	analyzer/base/blocked_call.c \
	analyzer/base/blocked_call.h \
	analyzer/base/id_map.c \
	analyzer/base/id_map.h \
	analyzer/base/interrupted_call.h \
	analyzer/base/out_of_memory.c \
	analyzer/base/out_of_memory.h \
	analyzer/base/output_file.c \
	analyzer/base/output_file.h \
	analyzer/base/path.h \
	analyzer/base/printable.c \
	analyzer/base/printable.h \
	analyzer/base/proc_files.c \
	analyzer/base/proc_files.h \
	analyzer/base/proc_stat.c \
	analyzer/base/proc_stat.h \
	analyzer/base/quantity.c \
	analyzer/base/quantity.h \
	analyzer/base/spelling.c \
	analyzer/base/spelling.h \
	analyzer/base/string_list.h \
	analyzer/base/text_file.c \
	analyzer/base/text_file.h \
	analyzer/base/warning_list.c \
	analyzer/base/warning_list.h
