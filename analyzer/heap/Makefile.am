analyzer_libanalyzer_la_SOURCES += \
	analyzer/heap/block_table.c \
	analyzer/heap/block_table.h \
	analyzer/heap/call_log.c \
	analyzer/heap/call_log.h \
	analyzer/heap/conveyor.c \
	analyzer/heap/conveyor.h \
	analyzer/heap/distribution.c \
	analyzer/heap/distribution.h \
	analyzer/heap/figures.c \
	analyzer/heap/figures.h \
	analyzer/heap/history.c \
	analyzer/heap/history.h \
	analyzer/heap/ledger.c \
	analyzer/heap/ledger.h \
	analyzer/heap/mappings.c \
	analyzer/heap/mappings.h \
	analyzer/heap/model.c \
	analyzer/heap/model.h \
	analyzer/heap/pools.c \
	analyzer/heap/pools.h \
	analyzer/heap/prefetch.h \
	analyzer/heap/profile.h \
	analyzer/heap/selection.c \
	analyzer/heap/selection.h \
	analyzer/heap/windows.c \
	analyzer/heap/windows.h
