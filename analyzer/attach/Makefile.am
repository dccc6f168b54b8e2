noinst_LTLIBRARIES += analyzer/libattach.la
analyzer_libattach_la_SOURCES = \
	analyzer/attach/attach.h \
	analyzer/attach/attach_error.h \
	analyzer/attach/permission.c \
	analyzer/attach/permission.h
if X86_64
analyzer_libattach_la_SOURCES += \
	analyzer/attach/attach.c \
	analyzer/attach/borrowed_thread.c \
	analyzer/attach/borrowed_thread.h \
	analyzer/attach/guest_loader.c \
	analyzer/attach/guest_loader.h \
	analyzer/attach/held_thread.c \
	analyzer/attach/held_thread.h \
	analyzer/attach/remote_process.c \
	analyzer/attach/remote_process.h \
	analyzer/attach/safe_point.c \
	analyzer/attach/safe_point.h \
	analyzer/attach/sandbox.c \
	analyzer/attach/sandbox.h \
	analyzer/attach/trampoline.c \
	analyzer/attach/trampoline.h
else
analyzer_libattach_la_SOURCES += analyzer/attach/absent.c
endif
