/*
 * What `ustack record` and its collector say to each other, on a SOCK_SEQPACKET socket that is the
 * collector's standard input. Both come from one build.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define COLLECTOR_FILE_NAME "ustack-collector"

enum control_type {
	/** To the collector, once the session runs. It answers CONTROL_READY or CONTROL_FAILED. */
	CONTROL_START,
	/** To the collector: `ustack record` has reaped a process. */
	CONTROL_CHILD_END,
	/** To the collector: the recording is over. It answers CONTROL_DONE. */
	CONTROL_FINISH,
	CONTROL_READY,
	CONTROL_FAILED,
	/** All is in LTTng's buffers. The collector stays until the socket closes. */
	CONTROL_DONE,
};

struct control_verdict {
	bool is_complete;
	/** The first reasons why not. The rest are empty. */
	char gaps[3][400];
};

struct control_message {
	enum control_type type;
	union {
		struct {
			uint64_t token;
			uint64_t subbuffer_bytes;
			bool is_blocking;
			bool is_attached;
		} start;
		/** The status is as wait() gives it. The time is that of the reaping. */
		struct {
			int32_t pid, status;
			uint64_t at;
		} child;
		/** The values of SHARED_PATH_VARIABLE and SHARED_DOOR_VARIABLE. */
		struct {
			char path[64], door[64];
		} ready;
		/** Empty if LTTng has not enabled its events. */
		char failure[256];
		/** CONTROL_FINISH: 0 if there is no command. */
		int32_t command_pid;
		/** CONTROL_DONE. */
		struct control_verdict verdict;
	};
};
