#include "analyzer/report/keepers.h"

#include <string.h>

#include "analyzer/report/function_name.h"
#include "analyzer/report/runtime_blocks.h"
#include "analyzer/symbols/module_map.h"

enum excuse {
	EXCUSE_UNKNOWN,
	EXCUSE_NONE,
	EXCUSE_GIVEN,
};

struct root_module {
	const struct module *module;
	bool is_runtime;
	/** NULL until needed. */
	struct variable_table *variables;
};

struct known_keeper {
	struct root_keeper shown;
	uint32_t number;
	/** What tells it from others of its kind and module: its variable, or an interned text. */
	const void *identity;
	/** Set until the variable has been looked up in the debug data. */
	struct variable *variable;
	struct variable_table *variables;
};

struct keepers {
	const struct reader *reader;
	struct resolver *resolver;
	const struct suppressions *suppressions;
	/** By stack, an enum excuse. */
	GArray *excuses;
	/** Those that no stack of the trace has. */
	struct module_set other_modules;
	/** From a build ID and a path to a struct root_module. */
	GHashTable *modules;
	GString *key;
	/** Of struct known_keeper, by number and as a set. */
	GPtrArray *list;
	GHashTable *set;
};

static guint keeper_hash(const void *item)
{
	const struct known_keeper *keeper = item;

	return g_direct_hash(keeper->identity) * 31 + g_direct_hash(keeper->shown.module);
}

static gboolean keeper_equal(const void *left, const void *right)
{
	const struct known_keeper *a = left;
	const struct known_keeper *b = right;

	return a->identity == b->identity && a->shown.module == b->shown.module &&
	       a->shown.kind == b->shown.kind;
}

static void root_module_destroy(void *item)
{
	struct root_module *module = item;

	g_clear_pointer(&module->variables, variable_table_destroy);
	g_free(module);
}

struct keepers *keepers_create(const struct reader *reader, struct resolver *resolver,
			       const struct suppressions *suppressions)
{
	struct keepers *keepers = g_new(struct keepers, 1);

	*keepers = (struct keepers){
		.reader = reader,
		.resolver = resolver,
		.suppressions = suppressions,
		.excuses = g_array_new(FALSE, TRUE, sizeof(uint8_t)),
		.modules =
			g_hash_table_new_full(g_str_hash, g_str_equal, g_free, root_module_destroy),
		.key = g_string_new(NULL),
		.list = g_ptr_array_new_with_free_func(g_free),
		.set = g_hash_table_new(keeper_hash, keeper_equal),
	};
	module_set_init(&keepers->other_modules);
	return keepers;
}

void keepers_destroy(struct keepers *keepers)
{
	g_array_unref(keepers->excuses);
	g_hash_table_unref(keepers->modules);
	g_string_free(keepers->key, TRUE);
	g_hash_table_unref(keepers->set);
	g_ptr_array_unref(keepers->list);
	module_set_deinit(&keepers->other_modules);
	g_free(keepers);
}

bool keepers_excuse(uint32_t stack, void *data)
{
	struct keepers *keepers = data;

	if (stack >= keepers->excuses->len)
		g_array_set_size(keepers->excuses, stack + 1);

	uint8_t *excuse = &g_array_index(keepers->excuses, uint8_t, stack);

	if (*excuse == EXCUSE_UNKNOWN) {
		bool is_excused =
			stack_is_runtimes_own(keepers->resolver, stack) ||
			(keepers->suppressions &&
			 suppressions_match(keepers->suppressions, keepers->resolver, stack));

		*excuse = is_excused ? EXCUSE_GIVEN : EXCUSE_NONE;
	}
	return *excuse == EXCUSE_GIVEN;
}

/* The trace's own description of a module says more, and its files are open already. */
static const struct module *module_match(struct keepers *keepers, const struct census_module *named)
{
	g_autoptr(GPtrArray) known = reader_modules(keepers->reader);
	const struct module wanted = {
		.kind = MODULE_FILE,
		.path = named->path,
		.build_id = *named->build_id ? named->build_id : NULL,
	};

	for (guint i = 0; i < known->len; i++) {
		const struct module *module = known->pdata[i];

		if (module->kind == MODULE_FILE && !g_strcmp0(module->build_id, wanted.build_id) &&
		    (wanted.build_id || !strcmp(module->path, wanted.path)))
			return module;
	}
	return module_set_intern(&keepers->other_modules, &wanted);
}

static struct root_module *module_find(struct keepers *keepers, const struct census_module *named)
{
	g_string_append_c(g_string_assign(keepers->key, named->build_id), ' ');
	g_string_append(keepers->key, named->path);

	struct root_module *module = g_hash_table_lookup(keepers->modules, keepers->key->str);

	if (!module) {
		module = g_new0(struct root_module, 1);
		module->module = module_match(keepers, named);
		module->is_runtime = module_keeps_for_itself(named->path);
		g_hash_table_insert(keepers->modules, g_strdup(keepers->key->str), module);
	}
	return module;
}

static void variable_name(struct keepers *keepers, struct root_module *module, uint64_t address,
			  struct known_keeper *keeper)
{
	if (!module->variables)
		module->variables =
			variable_table_create(keepers->resolver->symbolizer, module->module);

	struct variable *variable = variable_table_find(module->variables, address,
							keeper->shown.kind == KEEPER_THREAD_LOCAL);

	if (!variable)
		return;
	keeper->identity = variable;
	keeper->shown.name = variable->name;
	keeper->variables = module->variables;
	/* It takes long to read all of libc's debug data, and nobody looks for that line. */
	keeper->variable = module->is_runtime ? NULL : variable;
}

/* The outermost that is the user's: a thread's function is often inlined in the library's own. */
static const struct frame *owner_find(struct resolver *resolver, const struct frame *frames,
				      size_t count)
{
	for (size_t i = count; i-- > 0;) {
		g_autofree char *name =
			frames[i].function ? function_name_shorten(frames[i].function) : NULL;

		if (name && own_code_rank(&resolver->own_code, &frames[i], name) == RANK_OWN)
			return &frames[i];
	}
	return &frames[count - 1];
}

static void function_name(struct keepers *keepers, const struct root_module *module,
			  uint64_t address, struct known_keeper *keeper)
{
	const struct location location = {module->module, address, .is_instruction = true};
	size_t count;
	const struct frame *frames =
		symbolizer_resolve(keepers->resolver->symbolizer, &location, &count);
	const struct frame *owner = owner_find(keepers->resolver, frames, count);

	if (!owner->function)
		return;
	keeper->identity = keeper->shown.name = owner->function;
	keeper->shown.file = owner->file;
	keeper->shown.line = owner->line;
}

static struct root_keeper area_describe(const struct census_area *area)
{
	switch (area ? area->kind : AREA_KIND_END) {
	case AREA_HEAP:
		return (struct root_keeper){KEEPER_MAPPING,
					    .description =
						    "heap memory that the trace has no block for"};
	case AREA_MAPPING:
		return (struct root_keeper){KEEPER_MAPPING, .description = "mapped memory"};
	case AREA_DATA:
	case AREA_LIBC_DATA:
		return (struct root_keeper){KEEPER_GLOBAL, .description = "data without symbols"};
	case AREA_THREAD_LOCAL:
		return (struct root_keeper){
			KEEPER_THREAD_LOCAL,
			.description = area->module ? "thread-local data without symbols"
						    : "a thread's keys or its argument"};
	case AREA_STACK:
		return (struct root_keeper){KEEPER_STACK, .description = "a thread's stack"};
	case AREA_KERNEL:
		return (struct root_keeper){KEEPER_MAPPING, .description = "an epoll set"};
	default:
		return (struct root_keeper){KEEPER_MAPPING,
					    .description = "a suppressed block or the runtime"};
	}
}

static enum root_rank root_rank_of(const struct root_keeper *keeper,
				   const struct root_module *module)
{
	if (!module)
		return ROOT_MAPPING;
	if (module->is_runtime)
		return ROOT_RUNTIME;
	return keeper->kind == KEEPER_STACK ? ROOT_FRAME : ROOT_VARIABLE;
}

struct root_name keepers_name_root(const struct census_area *area,
				   const struct census_module *named, uint64_t address, void *data)
{
	struct keepers *keepers = data;
	struct root_module *module = named ? module_find(keepers, named) : NULL;
	struct known_keeper wanted = {.shown = area_describe(area), .number = keepers->list->len};

	wanted.identity = wanted.shown.description;
	wanted.shown.module = module ? module->module->path : NULL;
	if (module && area->kind == AREA_STACK)
		function_name(keepers, module, area->place, &wanted);
	else if (module)
		variable_name(keepers, module, area->place + (address - area->start), &wanted);

	struct known_keeper *keeper = g_hash_table_lookup(keepers->set, &wanted);

	if (!keeper) {
		keeper = g_memdup2(&wanted, sizeof(wanted));
		g_ptr_array_add(keepers->list, keeper);
		g_hash_table_add(keepers->set, keeper);
	}
	return (struct root_name){keeper->number, root_rank_of(&keeper->shown, module)};
}

const struct root_keeper *keepers_get(struct keepers *keepers, uint32_t number)
{
	struct known_keeper *keeper = keepers->list->pdata[number];
	struct variable *variable = g_steal_pointer(&keeper->variable);

	if (variable) {
		variable_table_place(keeper->variables, variable);
		keeper->shown.file = variable->file;
		keeper->shown.line = variable->line;
	}
	return &keeper->shown;
}

const char *keeper_kind_name(enum keeper_kind kind)
{
	static const char *const names[] = {"global", "thread-local", "stack", "mapping"};

	return names[kind];
}
