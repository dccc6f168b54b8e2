analyzer_libanalyzer_la_SOURCES += \
	analyzer/trace/address_space.c \
	analyzer/trace/address_space.h \
	analyzer/trace/findings.c \
	analyzer/trace/findings.h \
	analyzer/trace/lifetime.c \
	analyzer/trace/lifetime.h \
	analyzer/trace/losses.c \
	analyzer/trace/losses.h \
	analyzer/trace/manifest.c \
	analyzer/trace/manifest.h \
	analyzer/trace/object_list.c \
	analyzer/trace/object_list.h \
	analyzer/trace/op_event.c \
	analyzer/trace/op_event.h \
	analyzer/trace/packed_decoder.c \
	analyzer/trace/packed_decoder.h \
	analyzer/trace/packed_stacks.c \
	analyzer/trace/packed_stacks.h \
	analyzer/trace/process.c \
	analyzer/trace/process.h \
	analyzer/trace/record.h \
	analyzer/trace/stack_table.c \
	analyzer/trace/stack_table.h \
	analyzer/trace/timeline.c \
	analyzer/trace/timeline.h \
	analyzer/trace/trace_clock.h
