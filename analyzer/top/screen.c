#include "analyzer/top/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "analyzer/base/id_map.h"
#include "analyzer/base/text_file.h"
#include "analyzer/top/standings_text.h"

#define HEADING_ROWS 3
#define FOOTER_ROWS 2
#define KEY_ESCAPE 27
#define KEY_CONTROL(letter) ((letter) - 'a' + 1)
#define ESCAPE_DELAY_MS 50

struct screen {
	SCREEN *terminal;
	/** What is shown, and while paused what would be. Either may be NULL. */
	struct standings *shown;
	struct standings *newest;
	enum standing_order order;
	bool is_paused;
	/** The chosen row, and its line. Until the user moves, it is whichever leads. */
	int row;
	uint32_t line;
	int first_row;
	/** The line whose stacks are shown, if any, as it last stood. */
	bool shows_stacks;
	struct standing opened;
	int first_stack_row;
};

struct screen *screen_create(enum standing_order order, GError **error)
{
	SCREEN *terminal = newterm(NULL, stdout, stdin);

	if (!terminal) {
		text_refuse(error, "the terminal '%s' is unknown: set TERM, or use --batch",
			    g_getenv("TERM") ?: "");
		return NULL;
	}
	/* Ctrl-Z would stop the recorder too, and with it a program that waits for room. */
	raw();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	set_escdelay(ESCAPE_DELAY_MS);
	curs_set(0);

	struct screen *screen = g_new0(struct screen, 1);

	*screen = (struct screen){.terminal = terminal, .order = order, .line = ID_NONE};
	return screen;
}

void screen_destroy(struct screen *screen)
{
	endwin();
	delscreen(screen->terminal);
	g_clear_pointer(&screen->shown, standings_destroy);
	g_clear_pointer(&screen->newest, standings_destroy);
	g_free(screen);
}

static int row_count(const struct screen *screen)
{
	return screen->shown ? (int)screen->shown->lines->len : 0;
}

static int body_rows(void)
{
	return MAX(LINES - HEADING_ROWS - FOOTER_ROWS, 1);
}

/* Sorts, and keeps the choice on its line. */
static void rows_arrange(struct screen *screen)
{
	if (screen->newest && !screen->is_paused) {
		g_clear_pointer(&screen->shown, standings_destroy);
		screen->shown = g_steal_pointer(&screen->newest);
		screen->opened =
			(struct standing){screen->opened.line, screen->opened.frame, 0, 0, 0, 0, 0};
	}
	if (screen->shown)
		standings_sort(screen->shown, screen->order);
	for (int row = 0; row < row_count(screen); row++) {
		const struct standing *standing = standing_at(screen->shown, row);

		if (standing->line == screen->line)
			screen->row = row;
		if (standing->line == screen->opened.line)
			screen->opened = *standing;
	}
	screen->row = MAX(MIN(screen->row, row_count(screen) - 1), 0);
}

void screen_offer(struct screen *screen, struct standings *standings)
{
	g_clear_pointer(&screen->newest, standings_destroy);
	screen->newest = standings;
	rows_arrange(screen);
}

static void choice_move(struct screen *screen, int rows)
{
	if (screen->shows_stacks) {
		screen->first_stack_row = MAX(screen->first_stack_row + rows, 0);
	} else if (row_count(screen)) {
		screen->row = CLAMP(screen->row + rows, 0, row_count(screen) - 1);
		screen->line = standing_at(screen->shown, screen->row)->line;
	}
}

static void order_set(struct screen *screen, enum standing_order order)
{
	screen->order = order;
	screen->row = screen->first_stack_row = 0;
	screen->line = ID_NONE;
}

static void stacks_toggle(struct screen *screen)
{
	screen->shows_stacks = !screen->shows_stacks && row_count(screen);
	screen->first_stack_row = 0;
	if (screen->shows_stacks)
		screen->opened = *standing_at(screen->shown, screen->row);
}

static void key_take(struct screen *screen, int key)
{
	switch (key) {
	case KEY_UP:
	case 'k':
		choice_move(screen, -1);
		break;
	case KEY_DOWN:
	case 'j':
		choice_move(screen, 1);
		break;
	case KEY_PPAGE:
	case KEY_NPAGE:
		choice_move(screen, key == KEY_PPAGE ? -body_rows() : body_rows());
		break;
	case KEY_HOME:
	case KEY_END:
		choice_move(screen, key == KEY_HOME ? -G_MAXINT16 : G_MAXINT16);
		break;
	case '\r':
	case '\n':
	case KEY_ENTER:
		stacks_toggle(screen);
		break;
	case KEY_ESCAPE:
	case KEY_LEFT:
	case KEY_BACKSPACE:
		screen->shows_stacks = false;
		break;
	case 'h':
		order_set(screen, ORDER_HELD);
		break;
	case 'g':
		order_set(screen, ORDER_GAIN);
		break;
	case 'c':
		order_set(screen, ORDER_CHURN);
		break;
	case 's':
		order_set(screen, (screen->order + 1) % ORDER_COUNT);
		break;
	case 'p':
	case ' ':
		screen->is_paused = !screen->is_paused;
		break;
	case KEY_CONTROL('l'):
		clearok(curscr, TRUE);
		break;
	default:
		break;
	}
}

bool screen_take_keys(struct screen *screen)
{
	for (int key; (key = getch()) != ERR;) {
		if (key == 'q' || key == KEY_CONTROL('c'))
			return false;
		key_take(screen, key);
		rows_arrange(screen);
	}
	return true;
}

void screen_resize(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resizeterm(size.ws_row, size.ws_col);
}

/* Fills a row with as much of @text as fits. What the locale cannot show becomes a question mark.
 */
static void row_draw(int row, const char *text, attr_t attributes)
{
	g_autoptr(GArray) wide = g_array_new(TRUE, FALSE, sizeof(wchar_t));
	int columns = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		wchar_t character = (wchar_t)g_utf8_get_char(text);

		if (wcwidth(character) < 0)
			character = L'?';
		columns += wcwidth(character);
		if (columns > COLS)
			break;
		g_array_append_val(wide, character);
	}
	if (move(row, 0) == ERR)
		return;
	attrset(attributes);
	hline(' ' | attributes, COLS);
	addwstr((const wchar_t *)wide->data);
}

static void lines_draw(struct screen *screen)
{
	g_autoptr(GString) text = g_string_new(NULL);
	int last_first = MAX(MIN(screen->row, row_count(screen) - body_rows()), 0);

	screen->first_row = CLAMP(screen->first_row, screen->row - body_rows() + 1, last_first);
	standings_append_titles(text, screen->order);
	row_draw(HEADING_ROWS - 1, text->str, A_BOLD | A_UNDERLINE);
	for (int i = 0; i < MIN(body_rows(), row_count(screen) - screen->first_row); i++) {
		int row = screen->first_row + i;

		standing_append(g_string_truncate(text, 0), standing_at(screen->shown, row));
		row_draw(HEADING_ROWS + i, text->str, row == screen->row ? A_REVERSE : A_NORMAL);
	}
}

static void stacks_draw(struct screen *screen)
{
	g_auto(GStrv) rows =
		standings_describe_stacks(screen->shown, screen->opened.line, screen->order);
	g_autoptr(GString) text = g_string_new(NULL);
	int count = (int)g_strv_length(rows);

	screen->first_stack_row = MAX(MIN(screen->first_stack_row, count - body_rows()), 0);
	standing_append(text, &screen->opened);
	row_draw(HEADING_ROWS - 1, text->str, A_REVERSE);
	for (int i = 0; i < MIN(body_rows(), count - screen->first_stack_row); i++) {
		const char *row = rows[screen->first_stack_row + i];

		row_draw(HEADING_ROWS + i, row, *row == ' ' ? A_NORMAL : A_BOLD);
	}
}

static void standings_draw(struct screen *screen)
{
	g_autoptr(GString) heading = g_string_new(screen->is_paused ? "PAUSED  " : "");

	standings_append_heading(heading, screen->shown);

	g_auto(GStrv) rows = g_strsplit(heading->str, "\n", -1);

	for (int i = 0; rows[i]; i++)
		row_draw(i, rows[i], i ? A_NORMAL : A_BOLD);
	(screen->shows_stacks ? stacks_draw : lines_draw)(screen);
}

void screen_draw(struct screen *screen, const char *status)
{
	erase();
	if (screen->shown)
		standings_draw(screen);
	else
		row_draw(0, "Waiting for the recording to begin...", A_NORMAL);
	if (LINES > HEADING_ROWS + FOOTER_ROWS) {
		row_draw(LINES - 2, status, A_NORMAL);
		row_draw(
			LINES - 1,
			screen->shows_stacks
				? "q quit  Esc back  Up/Down scroll  p pause"
				: "q quit  Enter stacks  p pause  sort by: h held  g gain  c churn",
			A_REVERSE);
	}
	refresh();
}
