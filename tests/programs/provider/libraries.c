/* Loads the libraries in ./parts, which its RUNPATH names. */
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

#include "scenario.h"

CHURNER(churn, 88)

/* More than the stack of a tracer's thread, which must hold it too. */
__thread char large_thread_data[1 << 19];

FRAME static void *visit(const char *name)
{
	void *library = dlopen(name, RTLD_NOW);

	if (!library) {
		puts(dlerror());
		exit(1);
	}
	((int (*)(void))dlsym(library, "part_work"))();
	return library;
}

static int one_after_another(void)
{
	for (volatile int i = 0; i < 5; i++)
		dlclose(visit(i % 2 ? "libodd.so" : "libeven.so"));
	return 0;
}

static int many_left_open(void)
{
	for (int i = 0; i < 40; i++) {
		char name[32];

		snprintf(name, sizeof name, "libcopy%d.so", i);
		visit(name);
	}
	return 0;
}

static int asks_for_error(void)
{
	return dlerror() != NULL;
}

static int cxx_part(void)
{
	visit("libown.so");
	printf("error: %s\n", dlerror() ? "yes" : "no");
	return 0;
}

static void *work_in(void *library)
{
	((int (*)(void))dlsym(library, "part_work"))();
	return library;
}

static int bypassing(void)
{
	dlclose(work_in(dlopen("libcopy0.so", RTLD_LAZY | RTLD_DEEPBIND)));
	dlclose(work_in(dlmopen(LM_ID_NEWLM, "libcopy1.so", RTLD_LAZY)));
	work_in(dlopen("libcopy2.so", RTLD_LAZY));
	work_in(dlopen("libcopy3.so", RTLD_NOW | RTLD_DEEPBIND));
	work_in(dlmopen(LM_ID_NEWLM, "libcopy4.so", RTLD_NOW));
	return 0;
}

static void *loader(void *name)
{
	for (int i = 0; i < 100; i++)
		dlclose(visit(name));
	return NULL;
}

static int churn_once(struct dl_phdr_info *info, size_t size, void *unused)
{
	(void)info, (void)size, (void)unused;
	churn();
	return 1;
}

static int racing(void)
{
	pthread_t even, odd;

	pthread_create(&even, NULL, loader, "libeven.so");
	pthread_create(&odd, NULL, loader, "libodd.so");
	for (int i = 0; i < 5000; i++)
		dl_iterate_phdr(churn_once, NULL);
	pthread_join(even, NULL);
	pthread_join(odd, NULL);
	return 0;
}

static Dl_info bystander;

static void bystander_hide(void)
{
	mprotect(bystander.dli_fbase, 1, PROT_NONE);
}

/* The loader still lists a library whose headers are gone, as in another thread's dlclose(). */
static int closes_beside_unmapped(void)
{
	void *closing = visit("libodd.so");

	dladdr(dlsym(visit("libeven.so"), "part_work"), &bystander);
	*(void (**)(void))dlsym(closing, "part_on_end") = bystander_hide;
	dlclose(closing);
	return mprotect(bystander.dli_fbase, 1, PROT_READ);
}

SCENARIOS(SCENARIO(one_after_another), SCENARIO(many_left_open), SCENARIO(cxx_part),
	  SCENARIO(racing), SCENARIO(bypassing), SCENARIO(asks_for_error),
	  SCENARIO(closes_beside_unmapped))
