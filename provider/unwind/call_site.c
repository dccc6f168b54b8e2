#include "unwind/call_site.h"

#include "base/lock.h"
#include "base/system.h"
#include "loader/keeper_link.h"
#include "loader/mapped_path.h"
#include "unwind/instructions.h"

#define PAGE_BYTES ((uintptr_t)4096)
/* No pattern reaches further from a return address. */
#define REACH_BYTES 8
#define KIND_SHIFT 60

/* Threads share these without a lock: a torn pair fails the test of @key. */
static struct {
	/** The return address, exclusive-or @site. */
	uint64_t key;
	/** The kind, above the target. */
	uint64_t site;
} generated_sites[2048];

/* Under tables_lock: the last executable mappings that were found outside the modules. */
static struct range generated_code[32];
static unsigned generated_code_count;

struct range image_code_at(const struct elf_image *image, uintptr_t address)
{
	for (unsigned i = 0; i < image->segment_count; i++) {
		const ElfW(Phdr) *segment = &image->segments[i];
		uintptr_t start = image->bias + segment->p_vaddr;
		struct range code = {start, start + segment->p_memsz};

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
		    (segment->p_flags & PF_R) && range_has(code, address))
			return code;
	}
	return (struct range){0, 0};
}

static struct call_site call_site_read(struct range code, uintptr_t return_address)
{
	uintptr_t target;

	if (instructions_return_from_signal(code, return_address))
		return (struct call_site){CALL_FROM_KERNEL, 0};
	if (!instructions_call_before(code, return_address, &target))
		return (struct call_site){instructions_resume_interpreter(code, return_address)
						  ? CALL_INDIRECT
						  : CALL_NONE,
					  0};
	if (target && !instructions_are_stub(code, target))
		return (struct call_site){CALL_DIRECT, target};
	return (struct call_site){instructions_are_trampoline(code, return_address)
					  ? CALL_IN_TRAMPOLINE
					  : CALL_INDIRECT,
				  0};
}

struct call_site call_site_in_module(uintptr_t return_address)
{
	struct elf_image image;

	if (!elf_image_at(return_address - 1, &image))
		return (struct call_site){CALL_NONE, 0};
	return call_site_read(image_code_at(&image, return_address - 1), return_address);
}

static bool address_is_executable(uintptr_t address)
{
	bool is_executable = false;
	struct range found;

	lock_take(&tables_lock);
	for (unsigned i = 0; i < LENGTH_OF(generated_code); i++)
		is_executable |= range_has(generated_code[i], address);
	if (!is_executable && !LOAD_RELAXED(is_sandboxed) && mapped_code_find(address, &found)) {
		generated_code[generated_code_count++ % LENGTH_OF(generated_code)] = found;
		is_executable = true;
	}
	lock_release(&tables_lock);
	return is_executable;
}

static struct call_site generated_site_read(uintptr_t return_address)
{
	uintptr_t page = return_address & -PAGE_BYTES;
	struct range code = {return_address - REACH_BYTES, return_address + REACH_BYTES};

	if (!address_is_readable(page))
		return (struct call_site){CALL_NONE, 0};
	if (code.start < page && !address_is_readable(page - PAGE_BYTES))
		code.start = page;
	if (code.end > page + PAGE_BYTES && !address_is_readable(page + PAGE_BYTES))
		code.end = page + PAGE_BYTES;

	struct call_site site = call_site_read(code, return_address);

	if (site.kind == CALL_NONE || site.kind == CALL_FROM_KERNEL)
		return site;
	if (!address_is_executable(return_address) || site.target >> KIND_SHIFT)
		return (struct call_site){CALL_NONE, 0};
	keeper_link_offer_perf_map();
	return site;
}

struct call_site call_site_anywhere(uintptr_t return_address)
{
	struct elf_image image;

	if (elf_image_at(return_address - 1, &image))
		return call_site_read(image_code_at(&image, return_address - 1), return_address);

	size_t slot = (return_address * 0x9e3779b97f4a7c15ULL >> 32) % LENGTH_OF(generated_sites);
	uint64_t word = LOAD_RELAXED(generated_sites[slot].site);

	if ((LOAD_RELAXED(generated_sites[slot].key) ^ word) == return_address)
		return (struct call_site){word >> KIND_SHIFT, word % (1ULL << KIND_SHIFT)};

	struct call_site site = generated_site_read(return_address);

	word = (uint64_t)site.kind << KIND_SHIFT | site.target;
	STORE_RELAXED(generated_sites[slot].site, word);
	STORE_RELAXED(generated_sites[slot].key, return_address ^ word);
	return site;
}
