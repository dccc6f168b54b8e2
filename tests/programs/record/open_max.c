/* Opens descriptor 700, and prints _SC_OPEN_MAX as it is here, and then in a forked child. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void)
{
	long limit = sysconf(_SC_OPEN_MAX);

	dup2(STDOUT_FILENO, 700);
	if (fork() == 0)
		printf("%ld %ld\n", limit, sysconf(_SC_OPEN_MAX));
	wait(NULL);
	return 0;
}
