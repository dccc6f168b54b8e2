#include "analyzer/compare/outcomes.h"

#include <string.h>

#include "analyzer/base/printable.h"

#define MAX_QUOTE_LENGTH 160

static void row_clear(void *item)
{
	struct outcome_row *row = item;

	g_free(row->name);
	g_free(row->detail);
}

static void outcome_destroy(void *item)
{
	struct outcome *outcome = item;

	g_free(outcome->subject);
	g_string_free(outcome->headline, TRUE);
	g_ptr_array_unref(outcome->notes);
	g_array_unref(outcome->rows);
	g_free(outcome);
}

void outcomes_deinit(struct outcomes *outcomes)
{
	g_clear_pointer(&outcomes->list, g_ptr_array_unref);
}

struct outcome *outcomes_pass(struct outcomes *outcomes, const char *subject)
{
	struct outcome *outcome = g_new(struct outcome, 1);

	*outcome = (struct outcome){
		.subject = subject ? printable_dup(subject) : NULL,
		.headline = g_string_new(NULL),
		.notes = g_ptr_array_new_with_free_func(g_free),
		.rows = g_array_new(FALSE, FALSE, sizeof(struct outcome_row)),
	};
	g_array_set_clear_func(outcome->rows, row_clear);
	if (!outcomes->list)
		outcomes->list = g_ptr_array_new_with_free_func(outcome_destroy);
	g_ptr_array_add(outcomes->list, outcome);
	return outcome;
}

struct outcome *outcomes_remark(struct outcomes *outcomes)
{
	struct outcome *outcome = outcomes_pass(outcomes, NULL);

	outcome->kind = OUTCOME_NOTE;
	return outcome;
}

struct outcome *outcomes_fail(struct outcomes *outcomes, const char *subject,
			      const struct report_frame *frame)
{
	struct outcome *outcome = outcomes_pass(outcomes, subject);

	outcome->kind = OUTCOME_FAILURE;
	outcome->frame = frame;
	outcomes->failures++;
	return outcome;
}

void outcome_note(struct outcome *outcome, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	g_ptr_array_add(outcome->notes, g_strdup_vprintf(format, arguments));
	va_end(arguments);
}

void outcome_add_row(struct outcome *outcome, const char *name, char *detail)
{
	struct outcome_row row = {printable_dup(name), detail};

	g_array_append_val(outcome->rows, row);
}

char *outcome_quote(const struct outcome *outcome)
{
	const struct frame *symbol = outcome->frame ? &outcome->frame->symbol : NULL;
	g_autofree char *source = NULL;

	if (!symbol || !symbol->file || !symbol->line ||
	    !g_file_test(symbol->file, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(symbol->file, &source, NULL, NULL))
		return NULL;

	char *line = source;

	for (uint32_t number = 1; line && number < symbol->line; number++)
		line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
	if (!line)
		return NULL;
	line[MIN(strcspn(line, "\r\n"), MAX_QUOTE_LENGTH)] = '\0';
	return printable_dup(g_strstrip(g_strdelimit(line, "\t", ' ')));
}
