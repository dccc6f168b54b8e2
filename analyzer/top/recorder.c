#include "analyzer/top/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/base/printable.h"
#include "analyzer/base/text_file.h"

#define MAX_OUTPUT_BYTES 65536
#define MAX_OPEN_FOLDERS 16

bool recorder_init(struct recorder *recorder, const char *output, GError **error)
{
	g_autoptr(GDir) existing = output ? g_dir_open(output, 0, NULL) : NULL;

	recorder->output_fd = -1;
	if (existing && g_dir_read_name(existing))
		return text_refuse(error, "%s is not empty: -o takes a new or empty folder",
				   output);
	if (!output && !(recorder->scratch = g_dir_make_tmp("ustack-top-XXXXXX", error)))
		return false;
	recorder->folder =
		output ? g_strdup(output) : g_build_filename(recorder->scratch, "trace", NULL);
	return true;
}

static int entry_remove(const char *path, G_GNUC_UNUSED const struct stat *status,
			G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
	remove(path);
	return 0;
}

void recorder_deinit(struct recorder *recorder)
{
	if (recorder->scratch)
		nftw(recorder->scratch, entry_remove, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
	if (recorder->output && recorder->output_fd >= 0)
		close(recorder->output_fd);
	if (recorder->output)
		g_string_free(recorder->output, TRUE);
	g_free(recorder->scratch);
	g_free(recorder->folder);
}

static void terminal_spare(int output_fd)
{
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	dup2(output_fd, STDOUT_FILENO);
	if (isatty(STDERR_FILENO))
		dup2(output_fd, STDERR_FILENO);
}

bool recorder_start(struct recorder *recorder, char *const *arguments, const sigset_t *mask,
		    bool spares_terminal, GError **error)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", error);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	int fds[2] = {-1, -1};

	if (!self)
		return false;
	g_strv_builder_add_many(builder, self, "record", "--for-top",
				recorder->scratch ? "scratch" : "keep", "-o", recorder->folder,
				NULL);
	g_strv_builder_addv(builder, (const char **)arguments);

	g_auto(GStrv) argv = g_strv_builder_end(builder);

	if (spares_terminal && pipe2(fds, O_CLOEXEC))
		return text_refuse(error, "cannot make a pipe: %s", g_strerror(errno));

	pid_t pid = fork();

	if (!pid) {
		/* Nobody would free the trace's room after top. */
		prctl(PR_SET_PDEATHSIG, SIGTERM);
		sigprocmask(SIG_SETMASK, mask, NULL);
		if (spares_terminal)
			terminal_spare(fds[1]);
		execv(self, argv);
		perror(self);
		_exit(127);
	}

	int cause = errno;

	if (spares_terminal) {
		close(fds[1]);
		fcntl(fds[0], F_SETFL, O_NONBLOCK);
		recorder->output_fd = fds[0];
		recorder->output = g_string_new(NULL);
	}
	recorder->pid = MAX(pid, 0);
	return pid > 0 || text_refuse(error, "cannot fork: %s", g_strerror(cause));
}

static void output_read(struct recorder *recorder)
{
	GString *output = recorder->output;
	char bytes[MAX_OUTPUT_BYTES];
	ssize_t size = read(recorder->output_fd, bytes, sizeof(bytes));

	if (!size) {
		close(recorder->output_fd);
		recorder->output_fd = -1;
	}
	if (size <= 0)
		return;
	g_string_append_len(output, bytes, size);
	g_string_erase(output, 0, (gssize)(output->len - MIN(output->len, MAX_OUTPUT_BYTES)));
}

void recorder_poll(struct recorder *recorder)
{
	if (recorder->pid && waitpid(recorder->pid, &recorder->status, WNOHANG))
		recorder->pid = 0;
	if (recorder->output_fd >= 0)
		output_read(recorder);
}

char *recorder_last_line(const struct recorder *recorder)
{
	const GString *output = recorder->output;
	size_t end = output->len;

	while (end && g_ascii_isspace(output->str[end - 1]))
		end--;

	const char *before = memrchr(output->str, '\n', end);
	const char *start = before ? before + 1 : output->str;
	g_autofree char *line = g_strndup(start, output->str + end - start);

	return printable_dup(line);
}
