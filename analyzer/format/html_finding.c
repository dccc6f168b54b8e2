#include "analyzer/format/html_finding.h"

#include "analyzer/format/text.h"

void html_finding_open(const struct html_finding_writer *writer, const char *kind, bool is_telling)
{
	json_open(writer->json, NULL, '{');
	json_string(writer->json, "kind", kind);
	json_bool(writer->json, "isTelling", is_telling);
}

void html_finding_close(const struct html_finding_writer *writer)
{
	json_close(writer->json, ']');
	json_close(writer->json, '}');
}

void html_finding_open_stack(const struct html_finding_writer *writer, uint32_t stack,
			     enum wire_op_type op_type)
{
	struct blame blame = resolver_blame(writer->report->resolver, stack);
	g_autoptr(GString) through = g_string_new(NULL);

	text_append_through(through, &blame, op_type);
	json_open(writer->json, NULL, '{');
	json_signed(writer->json, "node", html_stacks_node(writer->stacks, stack));
	json_signed(writer->json, "frame", html_stacks_frame(writer->stacks, blame.line));
	json_signed(writer->json, "through", html_stacks_string(writer->stacks, through));
}

void html_finding_open_site(const struct html_finding_writer *writer, const struct site *site)
{
	html_finding_open_stack(writer, site->stack, site->op_type);
}
