/* A control loop with a helper thread. Built with REGRESSED, each cycle allocates once more. */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "robot_events.h"

#define CYCLES 200

static sem_t asked, solved;

static void *solve(void *unused)
{
	prctl(PR_SET_NAME, "ik-worker");
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		sem_wait(&asked);

		void *volatile joints = malloc(48);

		free(joints);
		sem_post(&solved);
	}
	return unused;
}

static __attribute__((noinline)) void step(void)
{
#ifdef REGRESSED
	void *volatile label = malloc(16);

	free(label);
#endif
	sem_post(&asked);
	sem_wait(&solved);
}

int main(void)
{
	pthread_t worker;

	if (sem_init(&asked, 0, 0) || sem_init(&solved, 0, 0) ||
	    pthread_create(&worker, NULL, solve, NULL))
		return 1;
	for (int cycle = 0; cycle < CYCLES; cycle++) {
		lttng_ust_tracepoint(robot, cycle_begin, cycle);
		step();
		lttng_ust_tracepoint(robot, cycle_end);
	}
	return pthread_join(worker, NULL);
}
