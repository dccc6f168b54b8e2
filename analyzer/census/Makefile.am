# Only the command takes a census.
analyzer_librecord_la_SOURCES += \
	analyzer/census/frame_walk.c \
	analyzer/census/frame_walk.h \
	analyzer/census/memory_plan.c \
	analyzer/census/memory_plan.h \
	analyzer/census/module_file.c \
	analyzer/census/module_file.h \
	analyzer/census/process_memory.c \
	analyzer/census/process_memory.h \
	analyzer/census/process_modules.c \
	analyzer/census/process_modules.h \
	analyzer/census/process_roots.c \
	analyzer/census/process_roots.h \
	analyzer/census/registers.c \
	analyzer/census/registers.h \
	analyzer/census/scanner.c \
	analyzer/census/scanner.h \
	analyzer/census/stopped_threads.c \
	analyzer/census/stopped_threads.h \
	analyzer/census/thread_roots.c \
	analyzer/census/thread_roots.h \
	analyzer/census/word_scan.c \
	analyzer/census/word_scan.h
