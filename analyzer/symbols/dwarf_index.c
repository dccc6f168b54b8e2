#include "analyzer/symbols/dwarf_index.h"

#include <dwarf.h>

#include "analyzer/symbols/dwarf_die.h"
#include "analyzer/symbols/dwarf_name.h"
#include "analyzer/symbols/line_table.h"
#include "analyzer/symbols/range_map.h"
#include "analyzer/symbols/symbol_name.h"

#define MAX_NESTING 1024
#define NO_CALLER UINT32_MAX

struct inlined_call {
	Dwarf_Die die;
	/** The call whose code holds this one, or NO_CALLER. */
	uint32_t caller;
};

struct function {
	Dwarf_Die die;
	/** Of struct inlined_call. NULL until needed. */
	GArray *calls;
	struct range_map call_ranges;
};

/* Most functions lie directly in the unit or in a namespace, which spares a walk through types. */
enum unit_depth {
	UNIT_UNREAD,
	UNIT_NAMESPACES_READ,
	UNIT_ALL_READ,
};

struct unit {
	Dwarf_Die die;
	struct split_unit *split;
	struct line_table *lines;
	enum unit_depth depth;
	/** Of struct function. */
	GArray *functions;
	struct range_map function_ranges;
};

struct dwarf_index {
	struct dwarf_sources sources;
	GStringChunk *strings;
	struct dwarf_view view;
	struct dwarf_view supplement;
	GBytes *line_programs;
	struct dwarf_namer *namer;
	uint64_t first_code;
	/** Of struct unit: those that hold code. */
	GArray *units;
	struct range_map unit_ranges;
};

/* Returns whether @die has code. What the linker dropped is left at or near address 0. */
static bool ranges_add(const struct dwarf_index *index, const struct split_unit *split,
		       Dwarf_Die *die, struct range_map *map, uint32_t value)
{
	Dwarf_Addr base, low, high;
	bool has_code = false;

	for (ptrdiff_t offset = 0;
	     (offset = split ? split_unit_ranges(split, die, offset, &base, &low, &high)
			     : dwarf_ranges(die, offset, &base, &low, &high)) > 0;) {
		if (low >= index->first_code && low < high) {
			range_map_add(map, low, high, value);
			has_code = true;
		}
	}
	return has_code;
}

static void function_deinit(void *data)
{
	struct function *function = data;

	g_clear_pointer(&function->calls, g_array_unref);
	range_map_deinit(&function->call_ranges);
}

static void unit_deinit(void *data)
{
	struct unit *unit = data;

	g_clear_pointer(&unit->functions, g_array_unref);
	range_map_deinit(&unit->function_ranges);
	line_table_destroy(unit->lines);
	split_unit_destroy(unit->split);
}

struct dwarf_index *dwarf_index_create(const struct dwarf_sources *sources, GStringChunk *strings)
{
	struct dwarf_index *index = g_new0(struct dwarf_index, 1);
	struct unit unit = {0};
	uint8_t type;

	index->sources = *sources;
	index->strings = strings;
	index->namer = dwarf_namer_create(strings);
	index->first_code = elf_file_first_code(sources->file);
	index->units = g_array_new(false, false, sizeof(struct unit));
	g_array_set_clear_func(index->units, unit_deinit);
	dwarf_view_read(&index->view, sources->file, "");
	index->line_programs = line_programs_take(&index->view);
	if (!dwarf_view_begin(&index->view, sources->file) || !index->view.sections[SECTION_INFO]) {
		dwarf_index_destroy(index);
		return NULL;
	}
	if (sources->supplement) {
		/* libdw takes a supplement of nothing but strings only if it has lines too. */
		dwarf_view_read(&index->supplement, sources->supplement, "");
		if (!index->supplement.sections[SECTION_LINE])
			index->supplement.sections[SECTION_LINE] = g_bytes_new_static("", 1);
		if (dwarf_view_begin(&index->supplement, sources->supplement))
			dwarf_setalt(index->view.dwarf, index->supplement.dwarf);
	}
	for (Dwarf_CU *cu = NULL;
	     !dwarf_get_units(index->view.dwarf, cu, &cu, NULL, &type, &unit.die, NULL);) {
		if (type &&
		    ranges_add(index, NULL, &unit.die, &index->unit_ranges, index->units->len))
			g_array_append_val(index->units, unit);
	}
	return index;
}

void dwarf_index_destroy(struct dwarf_index *index)
{
	if (!index)
		return;
	g_array_unref(index->units);
	range_map_deinit(&index->unit_ranges);
	dwarf_namer_destroy(index->namer);
	dwarf_view_deinit(&index->view);
	dwarf_view_deinit(&index->supplement);
	g_bytes_unref(index->line_programs);
	g_free(index);
}

/* @is_nested: whether @scope lies in anything but namespaces. */
static void functions_collect(struct dwarf_index *index, struct unit *unit, Dwarf_Die *scope,
			      bool is_nested, int nesting)
{
	bool wants_nested = unit->depth == UNIT_ALL_READ;
	Dwarf_Die child;

	if (nesting > MAX_NESTING)
		return;
	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		bool is_namespace = tag == DW_TAG_namespace || tag == DW_TAG_module;
		struct function function = {.die = child};

		if (tag == DW_TAG_subprogram && is_nested == wants_nested &&
		    (dwarf_hasattr(&child, DW_AT_low_pc) || dwarf_hasattr(&child, DW_AT_ranges)) &&
		    ranges_add(index, unit->split, &child, &unit->function_ranges,
			       unit->functions->len))
			g_array_append_val(unit->functions, function);
		if ((is_namespace || wants_nested) && dwarf_haschildren(&child) > 0)
			functions_collect(index, unit, &child, is_nested || !is_namespace,
					  nesting + 1);
	}
}

static void unit_open(struct dwarf_index *index, struct unit *unit)
{
	struct skeleton skeleton;

	if (unit->functions)
		return;
	unit->functions = g_array_new(false, false, sizeof(struct function));
	g_array_set_clear_func(unit->functions, function_deinit);
	if (skeleton_init(&skeleton, &index->view, &unit->die))
		unit->split = index->sources.load_split_unit(&skeleton, index->sources.data);
}

/* Indexes more of the unit's functions. Returns false if there are no more. */
static bool unit_deepen(struct dwarf_index *index, struct unit *unit)
{
	if (unit->depth == UNIT_ALL_READ || index->sources.lines_only)
		return false;
	unit_open(index, unit);
	unit->depth++;
	functions_collect(index, unit, unit->split ? &unit->split->die : &unit->die, false, 0);
	return true;
}

static void calls_collect(struct dwarf_index *index, struct unit *unit, struct function *function,
			  Dwarf_Die *scope, uint32_t caller, int nesting)
{
	Dwarf_Die child;

	if (nesting > MAX_NESTING)
		return;
	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine) {
			struct inlined_call call = {child, caller};
			uint32_t number = function->calls->len;

			g_array_append_val(function->calls, call);
			ranges_add(index, unit->split, &child, &function->call_ranges, number);
			calls_collect(index, unit, function, &child, number, nesting + 1);
		} else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
			   tag == DW_TAG_catch_block) {
			calls_collect(index, unit, function, &child, caller, nesting + 1);
		}
	}
}

static struct function *function_open(struct dwarf_index *index, struct unit *unit, guint number)
{
	struct function *function = &g_array_index(unit->functions, struct function, number);

	if (!function->calls) {
		function->calls = g_array_new(false, false, sizeof(struct inlined_call));
		calls_collect(index, unit, function, &function->die, NO_CALLER, 0);
	}
	return function;
}

static struct function *function_find(struct dwarf_index *index, struct unit *unit,
				      uint64_t address)
{
	do {
		const struct range_entry *range = range_map_find(&unit->function_ranges, address);

		if (range)
			return function_open(index, unit, range->value);
	} while (unit_deepen(index, unit));
	return NULL;
}

static void frame_place(struct dwarf_index *index, struct unit *unit, uint64_t file, uint32_t line,
			struct frame *frame)
{
	frame->file = line_table_file(unit->lines, file, index->strings);
	frame->line = frame->file ? line : 0;
}

static uint64_t number_attribute(Dwarf_Die *die, unsigned name, uint64_t fallback)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? fallback : value;
}

static const struct dwarf_name *innermost_name(struct dwarf_index *index, struct unit *unit,
					       uint64_t address)
{
	struct function *function = function_find(index, unit, address);
	const struct range_entry *call =
		function ? range_map_find(&function->call_ranges, address) : NULL;

	if (!function)
		return NULL;
	return dwarf_namer_name(
		index->namer,
		call ? &g_array_index(function->calls, struct inlined_call, call->value).die
		     : &function->die);
}

/*
 * Returns the name of the function in which the region at @place is written, or NULL. That function
 * starts the region from the line of its `#pragma`: the last line up to @place with code outside
 * every region.
 */
static const char *region_host_find(struct dwarf_index *index, struct unit *unit,
				    const struct frame *place)
{
	size_t count;
	const struct line_row *rows = line_table_rows(unit->lines, &count);
	const char *host = NULL;
	uint32_t host_line = 1;
	bool has_instances = false;

	for (const struct line_row *row = rows; place->file && row < rows + count; row++) {
		if (row->line < host_line || row->line > place->line ||
		    line_table_file(unit->lines, row->file, index->strings) != place->file ||
		    line_table_find(unit->lines, row->address) != row)
			continue;

		const struct dwarf_name *name = innermost_name(index, unit, row->address);

		if (!name || !name->text || name->is_region)
			continue;
		has_instances =
			host && row->line == host_line && (has_instances || host != name->text);
		host = name->text;
		host_line = row->line;
	}
	if (!has_instances)
		return host;

	/* Nothing tells which instance of a template the region belongs to. */
	g_autofree char *template = symbol_name_of_template(host);

	return g_string_chunk_insert_const(index->strings, template);
}

static const struct dwarf_name *frame_name(struct dwarf_index *index, struct unit *unit,
					   Dwarf_Die *die, struct frame *frame)
{
	const struct dwarf_name *name = dwarf_namer_name(index->namer, die);

	frame->function = name->text;
	frame->signature = name->signature;
	if (name->text && symbol_name_is_bare_region(name->text)) {
		Dwarf_Die declaration = die_declaration(die);
		struct frame start;

		frame_place(index, unit,
			    number_attribute(&declaration, DW_AT_decl_file, UINT64_MAX),
			    number_attribute(&declaration, DW_AT_decl_line, 0), &start);
		frame->function = region_host_find(index, unit, &start) ?: name->text;
	}
	return name;
}

static bool unit_resolve(struct dwarf_index *index, struct unit *unit, uint64_t address,
			 GArray *frames, struct frame *frame)
{
	if (!unit->lines)
		unit->lines = line_table_create(&index->view, index->line_programs, &unit->die,
						index->first_code);

	const struct line_row *row = line_table_find(unit->lines, address);
	struct function *function = function_find(index, unit, address);

	if (row)
		frame_place(index, unit, row->file, row->line, frame);
	if (!function)
		return false;

	/* Naming a region may read more of the unit, which moves @function. */
	const struct range_entry *innermost = range_map_find(&function->call_ranges, address);
	GArray *calls = function->calls;
	Dwarf_Die outermost = function->die;
	bool is_in_region = false;

	for (uint32_t number = innermost ? innermost->value : NO_CALLER; number != NO_CALLER;) {
		struct inlined_call *call = &g_array_index(calls, struct inlined_call, number);

		is_in_region = frame_name(index, unit, &call->die, frame)->is_region;
		frame->inlined = true;
		g_array_append_vals(frames, frame, 1);
		frame_place(index, unit, number_attribute(&call->die, DW_AT_call_file, UINT64_MAX),
			    number_attribute(&call->die, DW_AT_call_line, 0), frame);
		number = call->caller;
	}

	const struct dwarf_name *name = frame_name(index, unit, &outermost, frame);

	/* Clang wraps a region's body in a second function, which is no call of the user's. */
	if (is_in_region && name->is_region) {
		*frame = g_array_index(frames, struct frame, frames->len - 1);
		g_array_set_size(frames, frames->len - 1);
	}
	frame->inlined = false;
	return name->is_demangled;
}

bool dwarf_index_resolve(struct dwarf_index *index, uint64_t address, GArray *frames)
{
	const struct range_entry *range = range_map_find(&index->unit_ranges, address);
	struct frame outermost = {0};
	bool is_demangled =
		range &&
		unit_resolve(index, &g_array_index(index->units, struct unit, range->value),
			     address, frames, &outermost);

	g_array_append_val(frames, outermost);
	return is_demangled;
}

static bool function_visit_inlined(struct dwarf_index *index, struct function *function,
				   inlined_call_visitor visit, void *data)
{
	for (guint i = 0; i < function->calls->len; i++) {
		Dwarf_Die *call = &g_array_index(function->calls, struct inlined_call, i).die;
		const char *name = dwarf_namer_name(index->namer, call)->text;

		if (name &&
		    !visit(name, dwarf_namer_name(index->namer, &function->die)->text, data))
			return false;
	}
	return true;
}

bool dwarf_index_visit_inlined(struct dwarf_index *index, inlined_call_visitor visit, void *data)
{
	for (guint i = 0; i < index->units->len; i++) {
		struct unit *unit = &g_array_index(index->units, struct unit, i);

		while (unit_deepen(index, unit))
			continue;
		for (guint j = 0; unit->functions && j < unit->functions->len; j++) {
			if (!function_visit_inlined(index, function_open(index, unit, j), visit,
						    data))
				return false;
		}
	}
	return true;
}

const char *dwarf_index_first_source(struct dwarf_index *index, bool (*is_wanted)(const char *))
{
	for (guint i = 0; i < index->units->len; i++) {
		Dwarf_Die *unit = &g_array_index(index->units, struct unit, i).die;
		const char *name = die_name(unit);
		const char *folder = die_string(unit, DW_AT_comp_dir);

		/* Link-time optimization makes units that it names `<artificial>`. */
		if (!name || *name == '<')
			continue;

		g_autofree char *path = folder && g_path_is_absolute(folder)
						? g_canonicalize_filename(name, folder)
						: g_strdup(name);

		if (is_wanted(path))
			return g_string_chunk_insert_const(index->strings, path);
	}
	return NULL;
}

void dwarf_index_load_split_units(struct dwarf_index *index)
{
	for (guint i = 0; i < index->units->len; i++)
		unit_open(index, &g_array_index(index->units, struct unit, i));
}

Dwarf *dwarf_index_handle(const struct dwarf_index *index)
{
	return index->view.dwarf;
}

const char *dwarf_index_source(struct dwarf_index *index, Dwarf_Die *unit, uint64_t file)
{
	struct line_table *lines =
		line_table_create(&index->view, index->line_programs, unit, index->first_code);
	const char *path = line_table_file(lines, file, index->strings);

	line_table_destroy(lines);
	return path;
}
