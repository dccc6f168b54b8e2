#include "analyzer/ctf/saved_stack.h"

#include <string.h>

#include "analyzer/base/path.h"
#include "analyzer/base/printable.h"
#include "analyzer/ctf/message.h"

#define MAX_INLINED_FRAMES 256

/* Returns "" if @list has no such entry, or that does not know @name. */
static const char *entry_text(const bt_field *list, uint64_t index, const char *name)
{
	if (index >= bt_field_array_get_length(list))
		return "";

	const bt_field *member = bt_field_structure_borrow_member_field_by_name_const(
		bt_field_array_borrow_element_field_by_index_const(list, index), name);

	if (!member || bt_field_get_class_type(member) != BT_FIELD_CLASS_TYPE_STRING)
		return "";
	return strcmp(field_string(member), SAVED_STACK_UNKNOWN) != 0 ? field_string(member) : "";
}

static bool entries_match(const bt_field *list, uint64_t a, uint64_t b, const char *name)
{
	return !strcmp(entry_text(list, a, name), entry_text(list, b, name));
}

/* The length of the shortest run that the @count entries from @first repeat. */
static uint64_t entries_period(const bt_field *list, uint64_t first, uint64_t count)
{
	for (uint64_t period = 1; period <= MIN(count / 2, MAX_INLINED_FRAMES); period++) {
		uint64_t at = first + period;

		while (count % period == 0 && at < first + count &&
		       entries_match(list, at, at - period, "func") &&
		       entries_match(list, at, at - period, "src"))
			at++;
		if (at == first + count)
			return period;
	}
	return count;
}

/* Returns false unless @bin is "FILE+0xADDRESS", and can stand for @location. */
static bool bin_parse(const char *bin, const struct location *location, uint64_t *address)
{
	const char *plus = strrchr(bin, '+');

	if (!plus)
		return false;

	g_autofree char *path = g_strndup(bin, plus - bin);
	g_autofree char *expected = printable_dup(path_base(location->module->path));

	*address = g_ascii_strtoull(plus + 1, NULL, 16);
	return !strcmp(path_base(path), expected) &&
	       (*address == location->address ||
		location->module->kind == MODULE_FILE_FROM_FIRST_LOAD);
}

/* Returns false if the @count entries from @first are not those of @location. */
static bool frames_save(struct module_set *modules, const struct location *location,
			const bt_field *list, uint64_t first, uint64_t count)
{
	struct saved_frame frames[MAX_INLINED_FRAMES];
	uint64_t address;

	if (count > MAX_INLINED_FRAMES ||
	    !bin_parse(entry_text(list, first, "bin"), location, &address))
		return false;
	if (module_saved_place(location) || !*entry_text(list, first + count - 1, "func"))
		return true;
	for (uint64_t i = 0; i < count; i++) {
		const char *source = entry_text(list, first + i, "src");
		const char *colon = strrchr(source, ':');
		guint64 line = 0;
		bool has_line = colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX,
								    &line, NULL);
		g_autofree char *file =
			has_line ? g_strndup(source, colon - source) : g_strdup(source);
		const char *function = entry_text(list, first + i, "func");

		frames[i] = (struct saved_frame){
			.function = module_set_keep(modules, *function ? function : NULL),
			.file = module_set_keep(modules, *file ? file : NULL),
			.line = line,
		};
	}
	module_set_save_place(modules, location, address, frames, count);
	return true;
}

/*
 * The entries of one location have the same `bin`, and so have those of its recursive calls. The
 * number of calls tells them apart, except where `frames` ends before `stack` does.
 */
void saved_stack_take(struct reader *reader, const struct event_view *event, uint32_t stack)
{
	const struct stack_table *stacks = reader->trace.stacks;
	const bt_field *list = event_field_borrow(event, FIELD_STACK);
	uint64_t length = bt_field_array_get_length(list);

	if (id_map_find(&reader->saved_stacks, stack))
		return;
	id_map_insert(&reader->saved_stacks, stack, true);
	for (uint64_t first = 0, end = 0; stack_has_frames(stack) && first < length; first = end) {
		uint32_t leaf = stack_table_leaf(stacks, stack);
		const struct location *location = stack_table_location(stacks, leaf);
		uint64_t calls = 0;

		do {
			stack = stack_table_parent(stacks, stack);
			calls++;
		} while (stack_has_frames(stack) && stack_table_leaf(stacks, stack) == leaf);
		while (end < length && entries_match(list, first, end, "bin"))
			end++;

		uint64_t count = (end - first) / calls;

		if (stack == WIRE_STOP_DEPTH && event->layout->form == FORM_EXPANDED)
			count = entries_period(list, first, end - first);
		else if (count * calls != end - first)
			return;
		if (location->module &&
		    !frames_save(&reader->trace.modules, location, list, first, count))
			return;
	}
}
