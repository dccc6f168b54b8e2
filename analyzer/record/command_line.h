/* Words written so that a shell reads them back unchanged. */
#pragma once

/** Joins the NULL-terminated @words, quoting only those that need it. The caller frees it. */
char *command_line_quote(char *const *words);
