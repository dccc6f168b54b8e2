analyzer_libanalyzer_la_LIBADD += -liberty
analyzer_libanalyzer_la_SOURCES += \
	analyzer/symbols/elf_file.c \
	analyzer/symbols/elf_file.h \
	analyzer/symbols/module.h \
	analyzer/symbols/range_map.c \
	analyzer/symbols/range_map.h \
	analyzer/symbols/symbol_name.c \
	analyzer/symbols/symbol_name.h \
	analyzer/symbols/symbol_table.c \
	analyzer/symbols/symbol_table.h \
	analyzer/symbols/symbolizer.c \
	analyzer/symbols/symbolizer.h
