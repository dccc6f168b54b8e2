#include "analyzer/report/interpreters.h"

#include <fnmatch.h>
#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/report/system_code.h"

static const struct interpreter interpreters[] = {
	{"?(lib)node?(js)?(.so*)", "JavaScript",
	 "node with --perf-basic-prof --interpreted-frames-native-stack"},
	{"libjvm.so", "Java",
	 "java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
	 "-XX:+PreserveFramePointer"},
	{"?(lib)python3.@(1[2-9]|[2-9][0-9])?([dt])?(.so*)", "Python", "python with -X perf"},
	{"?(lib)python3?(.+([0-9])?([dm]))?(.so*)", "Python", NULL},
};

const struct interpreter *interpreter_of_module(const char *path)
{
	for (size_t i = 0; i < G_N_ELEMENTS(interpreters); i++)
		if (!fnmatch(interpreters[i].module, path_base(path), FNM_EXTMATCH))
			return &interpreters[i];
	return NULL;
}

bool interpreter_owns_frame(const struct frame *frame, const char *name)
{
	static const char *const files[] = {"node:", "<frozen ", NULL};
	static const char *const functions[] = {
		/* V8's. */
		"Builtin:", "BytecodeHandler:", "Handler:", "Stub:", "RegExp",
		/* HotSpot's. */
		"java.", "javax.", "jdk.", "sun.", "com.sun.", "StubRoutines", "I2C/C2I ", NULL};

	if (frame->file)
		return starts_with_any(frame->file, files) || source_is_system(frame->file) ||
		       (strstr(frame->file, "/lib/python3") && !strstr(frame->file, "-packages/"));
	return name && (starts_with_any(name, functions) || !strcmp(name, "Interpreter") ||
			g_str_has_suffix(name, "_Java") || g_str_has_suffix(name, "Blob") ||
			strstr(name, " Runtime1 ") || g_str_has_suffix(name, "_call"));
}
