/* A service that keeps growing: it remembers a session for each request, and forgets none. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

struct session {
	struct session *next;
	char state[8000];
};

static struct session *open_sessions;

static __attribute__((noinline)) void session_open(int request)
{
	struct session *session = calloc(1, sizeof(*session));

	snprintf(session->state, sizeof(session->state), "request %d", request);
	session->next = open_sessions;
	open_sessions = session;
}

static __attribute__((noinline)) void reply_send(void)
{
	char *volatile reply = malloc(30000);

	usleep(5000);
	free(reply);
}

int main(void)
{
	/* So that ustack needs no sudo where Yama admits only a process's ancestors. */
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	for (int request = 0; request < 60000; request++) {
		session_open(request);
		reply_send();
	}
	return !open_sessions;
}
