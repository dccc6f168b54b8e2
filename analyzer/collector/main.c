/*
 * ustack-collector, which `ustack record` starts. It is a program of its own so that liblttng-ust,
 * with its threads and its registration, is in neither the recorded program nor `ustack`.
 */
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "analyzer/collector/collector.h"
#include "analyzer/collector/control.h"
#include "analyzer/collector/doors.h"
#include "analyzer/collector/evidence.h"
#include "analyzer/collector/output.h"

struct listening {
	struct collector *collector;
	struct doors doors;
	/** Of struct control_message, for the main thread. */
	GAsyncQueue *messages;
	int32_t command_pid;
};

static bool message_receive(struct control_message *message)
{
	return TEMP_FAILURE_RETRY(recv(STDIN_FILENO, message, sizeof(*message), 0)) ==
	       sizeof(*message);
}

static void message_send(const struct control_message *message)
{
	send(STDIN_FILENO, message, sizeof(*message), MSG_NOSIGNAL);
}

static int failure_send(const char *cause)
{
	struct control_message message = {.type = CONTROL_FAILED};

	g_strlcpy(message.failure, cause, sizeof(message.failure));
	message_send(&message);
	return 1;
}

/* The main thread sleeps on a futex, so this one watches the sockets. */
static void *sockets_listen(void *data)
{
	struct listening *listening = data;
	struct pollfd files[1 + DOOR_COUNT] = {{STDIN_FILENO, POLLIN, 0}};

	for (enum shared_door door = 0; door < DOOR_COUNT; door++)
		files[1 + door] = (struct pollfd){listening->doors.listeners[door], POLLIN, 0};
	for (bool is_over = false; !is_over;) {
		if (poll(files, G_N_ELEMENTS(files), -1) <= 0)
			continue;
		for (size_t i = 1; i < G_N_ELEMENTS(files); i++)
			if (files[i].revents)
				doors_serve(&listening->doors, files[i].fd);
		if (!files[0].revents)
			continue;

		struct control_message *message = g_new(struct control_message, 1);

		/* If `ustack record` has been killed, the trace still gets a proper end. */
		if (!message_receive(message))
			*message = (struct control_message){CONTROL_FINISH, .command_pid = 0};
		is_over = message->type == CONTROL_FINISH;
		g_async_queue_push(listening->messages, message);
		collector_wake(listening->collector);
	}
	doors_close(&listening->doors);
	return NULL;
}

/* Returns false once the recording is over. */
static bool messages_take(struct listening *listening)
{
	for (;;) {
		g_autofree struct control_message *message =
			g_async_queue_try_pop(listening->messages);

		if (!message)
			return true;
		if (message->type == CONTROL_FINISH) {
			listening->command_pid = message->command_pid;
			return false;
		}
		collector_note_child_end(listening->collector, message->child.pid,
					 message->child.status, message->child.at);
	}
}

static void rings_collect(struct rings_file *file, uint64_t token, size_t subbuffer_bytes)
{
	struct listening listening = {collector_create(file, subbuffer_bytes),
				      .messages = g_async_queue_new()};
	struct control_message message = {.type = CONTROL_READY};
	/* The pid as /proc has it, which may be an outer namespace's. */
	g_autofree char *pid = g_file_read_link("/proc/self", NULL);

	doors_open(&listening.doors, token, file->fd);
	g_snprintf(message.ready.path, sizeof(message.ready.path), "/proc/%s/fd/%d", pid ?: "self",
		   file->fd);
	g_strlcpy(message.ready.door, listening.doors.name, sizeof(message.ready.door));
	message_send(&message);

	GThread *listener = g_thread_new("sockets", sockets_listen, &listening);

	/* If the session has gone, guests should not go on paying for it. */
	while (messages_take(&listening) && output_is_open())
		collector_step(listening.collector);

	bool has_gaps = collector_finish(listening.collector);

	message = (struct control_message){CONTROL_DONE,
					   .verdict = evidence_end(listening.command_pid)};
	message.verdict.is_complete &= !has_gaps;
	message_send(&message);
	g_thread_join(listener);
	g_async_queue_unref(listening.messages);
	collector_destroy(listening.collector);
}

int main(void)
{
	struct control_message message;
	struct rings_file file;
	g_autoptr(GError) error = NULL;

	if (!message_receive(&message) || message.type != CONTROL_START) {
		fputs(COLLECTOR_FILE_NAME " is for `ustack record` to run\n", stderr);
		return 2;
	}
	if (!output_open(message.start.token))
		return failure_send("");
	if (!rings_file_create(&file, message.start.token, message.start.is_blocking, &error))
		return failure_send(error->message);
	evidence_begin(message.start.is_attached);
	rings_collect(&file, message.start.token, message.start.subbuffer_bytes);
	/*
	 * The consumer daemon may sleep for 200 ms when a process ends before the description of
	 * its events is written, so this one stays until the session has stopped.
	 */
	while (message_receive(&message))
		continue;
	rings_file_deinit(&file);
	return 0;
}
