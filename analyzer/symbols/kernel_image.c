#include "analyzer/symbols/kernel_image.h"

#include <string.h>

#include "analyzer/symbols/kallsyms.h"

#define COPY_ADVICE \
	"pass --kallsyms FILE with a copy of /proc/kallsyms, made as root before `lttng destroy`"

/* Addresses change with every boot, and a module's with every load. */
enum kernel_verdict {
	KERNEL_UNJUDGED,
	KERNEL_FITS,
	KERNEL_MODULES_MOVED,
	/** Only the tracer's frames fit. The stack may have ended early, so the next is judged too.
	 */
	KERNEL_DOUBTED,
	KERNEL_OTHER_BOOT,
};

struct kernel_image {
	GStringChunk *strings;
	/** The file of symbols, or NULL. */
	char *path;
	struct kallsyms *kallsyms;
	GError *load_error;
	/** Set where traces bring files that differ, since their stacks cannot be told apart. */
	bool has_rival_files;
	enum kernel_verdict verdict;
	bool has_unnamed_frames;
};

/* Each of these lists holds the starts of names. */

/* Where LTTng's kernel tracer takes a stack. */
static const char *const stack_takers[] = {"lttng_callstack_", "stack_trace_save",
					   "save_stack_trace", NULL};

/* Where a kernel stack begins, on x86-64 and on AArch64. */
static const char *const entry_points[] = {
	"entry_SYS",
	"entry_INT80",
	"ret_from_fork",
	"asm_",
	"secondary_startup_",
	"common_startup_",
	"el0t_",
	"el0_sync",
	"__primary_switched",
	"__secondary_switched",
	NULL,
};

/* What leads from a tracepoint or a probe to a tracer. */
static const char *const tracer_functions[] = {
	"lttng_",           "__event_probe__",       "__traceiter_",        "stack_trace_save",
	"save_stack_trace", "kprobe_ftrace_handler", "kprobe_int3_handler", "aggr_pre_handler",
	"opt_pre_handler",  "optimized_callback",    "ftrace_trampoline",   "ftrace_regs_call",
	"ftrace_call",      "ftrace_ops_",           "arch_ftrace_ops_",    "do_int3",
	"exc_int3",         "asm_exc_int3",          "perf_trace_",         NULL,
};

static bool is_one_of(const struct kernel_symbol *symbol, const char *const *prefixes)
{
	for (; symbol && *prefixes; prefixes++) {
		if (g_str_has_prefix(symbol->name, *prefixes))
			return true;
	}
	return false;
}

struct kernel_image *kernel_image_create(const struct symbolizer_options *options,
					 GStringChunk *strings, GError **error)
{
	struct kallsyms *kallsyms =
		options->kallsyms ? kallsyms_load(options->kallsyms, error) : NULL;

	if (options->kallsyms && !kallsyms)
		return NULL;

	struct kernel_image *kernel = g_new0(struct kernel_image, 1);

	kernel->strings = strings;
	kernel->kallsyms = kallsyms;
	kernel->path = g_strdup(options->kallsyms);
	for (const char *const *dir = options->trace_dirs; !kallsyms && dir && *dir; dir++) {
		g_autofree char *path = kallsyms_path_in(*dir);

		if (!kernel->path)
			kernel->path = g_steal_pointer(&path);
		else if (path && strcmp(path, kernel->path) != 0)
			kernel->has_rival_files = true;
	}
	return kernel;
}

void kernel_image_destroy(struct kernel_image *kernel)
{
	if (!kernel)
		return;
	kallsyms_destroy(kernel->kallsyms);
	g_clear_error(&kernel->load_error);
	g_free(kernel->path);
	g_free(kernel);
}

static bool is_refuted(const struct kernel_image *kernel)
{
	return kernel->verdict == KERNEL_DOUBTED || kernel->verdict == KERNEL_OTHER_BOOT;
}

static bool has_symbols(struct kernel_image *kernel)
{
	if (kernel->path && !kernel->kallsyms && !kernel->load_error && !kernel->has_rival_files)
		kernel->kallsyms = kallsyms_load(kernel->path, &kernel->load_error);
	return kernel->kallsyms && !kernel->kallsyms->is_zeroed;
}

static const struct kernel_symbol *listed_at(const struct kallsyms *kallsyms,
					     const struct location *location)
{
	return kallsyms_find(kallsyms, location->address - !location->is_instruction);
}

static const struct kernel_symbol *symbol_at(struct kernel_image *kernel,
					     const struct location *location)
{
	if (!has_symbols(kernel) || is_refuted(kernel))
		return NULL;

	const struct kernel_symbol *symbol = listed_at(kernel->kallsyms, location);

	if (symbol && kernel->verdict == KERNEL_MODULES_MOVED && kernel_symbol_is_in_module(symbol))
		return NULL;
	return symbol;
}

void kernel_image_resolve(struct kernel_image *kernel, const struct location *location,
			  struct frame *frame)
{
	const struct kernel_symbol *symbol = symbol_at(kernel, location);

	frame->is_kernel = true;
	frame->module =
		g_string_chunk_insert_const(kernel->strings, symbol ? symbol->module : "[kernel]");
	if (symbol) {
		frame->function = g_string_chunk_insert_const(kernel->strings, symbol->name);
		frame->function_offset = location->address - symbol->address;
	} else {
		kernel->has_unnamed_frames = true;
	}
}

static bool lists_one_of(const struct kallsyms *kallsyms, const char *const *prefixes)
{
	for (guint i = 0; i < kallsyms->symbols->len; i++) {
		if (is_one_of(&g_array_index(kallsyms->symbols, struct kernel_symbol, i), prefixes))
			return true;
	}
	return false;
}

/* A stack's two ends are known in advance, and symbols of another boot all but never fit them. */
static enum kernel_verdict stack_judge(const struct kernel_image *kernel,
				       const struct location *locations, size_t count)
{
	static const char *const tracer[] = {"lttng_callstack_", NULL};
	static const char *const known_architectures[] = {"entry_SYSCALL_64", "el0t_64_sync", NULL};
	const struct kallsyms *kallsyms = kernel->kallsyms;
	bool starts_well = is_one_of(listed_at(kallsyms, &locations[0]), stack_takers);
	bool ends_well = false;

	if (kallsyms->is_saved)
		return KERNEL_FITS;
	/* Garbage may follow the end. Without a good start, only the very end is evidence enough.
	 */
	for (size_t i = starts_well ? 0 : count - 1; i < count; i++)
		ends_well |= is_one_of(listed_at(kallsyms, &locations[i]), entry_points);
	if (!starts_well && !ends_well)
		return KERNEL_OTHER_BOOT;
	if (!starts_well)
		return lists_one_of(kallsyms, tracer) ? KERNEL_MODULES_MOVED : KERNEL_FITS;
	if (!ends_well &&
	    (kernel->verdict == KERNEL_DOUBTED || lists_one_of(kallsyms, known_architectures)))
		return KERNEL_DOUBTED;
	return KERNEL_FITS;
}

/* All of the kernel shares its top byte. LTTng ends a stack that it cut with all ones. */
static bool is_plausible(uint64_t address, uint64_t innermost)
{
	return address && address != UINT64_MAX && address >> 56 == innermost >> 56;
}

static bool is_tracer(const struct kernel_symbol *symbol)
{
	return symbol &&
	       (g_str_has_prefix(symbol->module, "[lttng") || is_one_of(symbol, tracer_functions));
}

struct kernel_span kernel_image_span(struct kernel_image *kernel, const struct location *locations,
				     size_t count)
{
	size_t first = 0, end = 0;

	while (end < count && is_plausible(locations[end].address, locations[0].address))
		end++;
	if (end && has_symbols(kernel) &&
	    (kernel->verdict == KERNEL_UNJUDGED || kernel->verdict == KERNEL_DOUBTED))
		kernel->verdict = stack_judge(kernel, locations, end);
	if (has_symbols(kernel) && kernel->verdict == KERNEL_FITS) {
		while (first + 1 < end && is_tracer(symbol_at(kernel, &locations[first])))
			first++;
		/* One stray address may be generated code, if the walk came out of it well. */
		for (size_t i = first + 1; i < end; i++) {
			if (!symbol_at(kernel, &locations[i]) &&
			    (i + 1 == end || !symbol_at(kernel, &locations[i + 1])))
				end = i;
		}
	}
	return (struct kernel_span){.first = first, .count = end - first, .is_cut = end < count};
}

static char *cause_describe(const struct kernel_image *kernel, struct module_problem *problem)
{
	if (kernel->has_rival_files) {
		problem->details =
			"read one trace at a time, or pass --kallsyms FILE if all are from "
			"one boot";
		return g_strdup("several traces bring their own kernel symbols");
	}
	if (kernel->load_error)
		return g_strdup(kernel->load_error->message);
	if (!kernel->kallsyms)
		return g_strdup("the trace holds no kernel symbols");
	if (kernel->kallsyms->is_zeroed) {
		problem->details =
			"copy /proc/kallsyms as root, with the sysctl kernel.kptr_restrict "
			"below 2";
		return g_strdup_printf("kptr_restrict zeroed every address in %s", kernel->path);
	}
	if (!is_refuted(kernel) && kernel->verdict != KERNEL_MODULES_MOVED)
		return g_strdup_printf("they lie in no function of %s, as unloaded modules do",
				       kernel->path);
	problem->kind = "kallsyms-mismatch";
	return g_strdup_printf("%s does not fit the stacks: %s", kernel->path,
			       is_refuted(kernel) ? "it is evidently from another boot"
						  : "modules were loaded again since the trace");
}

bool kernel_image_diagnose(const struct kernel_image *kernel, struct module_problem *problem)
{
	if (!kernel->has_unnamed_frames)
		return false;
	problem->kind = "no-kernel-symbols";
	problem->details = COPY_ADVICE;

	g_autofree char *cause = cause_describe(kernel, problem);
	g_autofree char *headline = g_strconcat("kernel frames lack names: ", cause, NULL);

	problem->headline = g_string_chunk_insert_const(kernel->strings, headline);
	return true;
}
