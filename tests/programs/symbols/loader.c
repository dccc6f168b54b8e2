/* usage: loader deleted|memfd|filtered LIBRARY. Loads a copy of LIBRARY that nobody can open later.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

static int sockets_forbid(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_socket, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules});
}

int main(int count, char **arguments)
{
	if (count != 3 || (!strcmp(arguments[1], "filtered") && sockets_forbid()))
		return 2;

	char path[64] = "./unpacked.so";
	int is_memfd = !strcmp(arguments[1], "memfd");
	int copy = is_memfd ? memfd_create("part", 0) : open(path, O_WRONLY | O_CREAT, 0700);

	if (is_memfd)
		snprintf(path, sizeof(path), "/proc/self/fd/%d", copy);
	sendfile(copy, open(arguments[2], O_RDONLY), NULL, 1 << 30);

	void *library = dlopen(path, RTLD_NOW);

	close(copy);
	unlink(path);
	if (!library)
		return 1;
	((void (*)(void))dlsym(library, "part"))();
	return 0;
}
