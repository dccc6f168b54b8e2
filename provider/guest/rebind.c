#include "guest/rebind.h"

#include <string.h>
#include <sys/auxv.h>

#include "base/system.h"
#include "loader/next.h"

#define MAX_BINDINGS 256
#define FILTER_BITS 4096

enum side {
	SIDE_ORIGINAL,
	SIDE_HOOK,
};

static struct binding {
	const char *name;
	/** By enum side. */
	uintptr_t addresses[2];
	bool redirects_symbol;
} bindings[MAX_BINDINGS];
static unsigned binding_count;
static bool is_bound;

/* A pass over all modules. */
static struct {
	enum side from;
	/** A bit for each address that is looked for. A large program has many words to look at. */
	uint64_t filter[FILTER_BITS / 64];
	const struct elf_image *image;
	/** The read-only page that is writable for now, or 0, and what it is to be again. */
	uintptr_t open_page;
	int protection;
	bool has_failed;
} pass;

static int operator_form_of(const char *name)
{
	int form = 0;

	while (form < OPERATOR_COUNT && strcmp(name, operator_name(form)) != 0)
		form++;
	return form;
}

/* Each function that the guest exports is a hook. */
void rebind_prepare(void)
{
	struct elf_image guest, definer;

	if (!elf_image_of_provider(&guest))
		return;

	struct dynamic_symbols table = elf_image_symbols(&guest);

	for (size_t i = table.first; i < table.end && binding_count < MAX_BINDINGS; i++) {
		const ElfW(Sym) *symbol = &table.symbols[i];
		const char *name = table.names + symbol->st_name;
		int form = operator_form_of(name);
		bool is_function = symbol->st_value && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
		const void *original = is_function ? next_find(name) : NULL;

		/* A preloaded hook does not come before the executable's own function either. */
		if (!elf_image_at((uintptr_t)original, &definer) || definer.is_executable ||
		    (form < OPERATOR_COUNT && !next.records_new[form]))
			continue;
		bindings[binding_count++] = (struct binding){
			.name = name,
			.addresses = {(uintptr_t)original, guest.bias + symbol->st_value},
			/* The C++ library's call malloc, and a stack finds them by their symbols.
			 */
			.redirects_symbol = form == OPERATOR_COUNT || next_is_allocators(original),
		};
	}
}

static unsigned filter_index(uintptr_t address)
{
	return address / 16 % FILTER_BITS;
}

/* Several names may have one address. A NULL @name takes the first. */
static const struct binding *binding_find(uintptr_t address, const char *name)
{
	unsigned index = filter_index(address);

	if (!(pass.filter[index / 64] >> index % 64 & 1))
		return NULL;
	for (const struct binding *binding = bindings; binding < bindings + binding_count;
	     binding++)
		if (binding->addresses[pass.from] == address &&
		    (!name || !strcmp(name, binding->name)))
			return binding;
	return NULL;
}

static void page_close(void)
{
	if (pass.open_page)
		SYSTEM_CALL(SYS_mprotect, pass.open_page, getauxval(AT_PAGESZ), pass.protection);
	pass.open_page = 0;
}

/* The word holds the binding's address less @bias, unless the program changes it just now. */
static void word_rebind(const uintptr_t *word, const struct binding *binding, uintptr_t bias)
{
	uintptr_t page = (uintptr_t)word & -getauxval(AT_PAGESZ);
	uintptr_t old = binding->addresses[pass.from] - bias;
	int protection = elf_image_protection(pass.image, (uintptr_t)word);

	if (!(protection & PROT_WRITE) && page != pass.open_page) {
		page_close();
		if (!protection || SYSTEM_CALL(SYS_mprotect, page, getauxval(AT_PAGESZ),
					       protection | PROT_WRITE)) {
			pass.has_failed = true;
			return;
		}
		pass.open_page = page;
		pass.protection = protection;
	}
	__atomic_compare_exchange_n((uintptr_t *)word, &old, binding->addresses[!pass.from] - bias,
				    false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

static bool slot_rebind(const char *name, const uintptr_t *slot)
{
	const struct binding *binding = binding_find(LOAD_RELAXED(*slot), name);

	if (binding)
		word_rebind(slot, binding, 0);
	return false;
}

static void slots_rebind(const struct elf_image *image)
{
	struct range relro = elf_image_segment(image, PT_GNU_RELRO);

	elf_image_has_binding(image, slot_rebind);
	if (image->range.start != next.loader.start)
		return;
	/* The loader looks its allocator up by hand. Its frees are what shows an unload. */
	for (uintptr_t at = relro.start & -sizeof(at); at < relro.end; at += sizeof(at))
		slot_rebind(NULL, (const uintptr_t *)at);
}

static void symbols_rebind(const struct elf_image *image)
{
	bool defines_any = false;

	for (unsigned i = 0; i < binding_count; i++)
		defines_any |= range_has(image->range, bindings[i].addresses[SIDE_ORIGINAL]);
	if (!defines_any)
		return;

	struct dynamic_symbols table = elf_image_symbols(image);

	for (size_t i = table.first; i < table.end; i++) {
		const ElfW(Sym) *symbol = &table.symbols[i];
		const struct binding *binding =
			binding_find(image->bias + symbol->st_value, table.names + symbol->st_name);

		if (binding && binding->redirects_symbol)
			word_rebind(&symbol->st_value, binding, image->bias);
	}
}

static void modules_visit(void (*visit)(const struct elf_image *image))
{
	for (const struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		struct elf_image image;

		if (map->l_ld && elf_image_at((uintptr_t)map->l_ld, &image) &&
		    !range_has(image.range, (uintptr_t)modules_visit)) {
			pass.image = &image;
			visit(&image);
			page_close();
		}
	}
	pass.image = NULL;
}

static bool pass_run(enum side from)
{
	memset(&pass, 0, sizeof(pass));
	pass.from = from;
	for (unsigned i = 0; i < binding_count; i++) {
		unsigned index = filter_index(bindings[i].addresses[from]);

		pass.filter[index / 64] |= 1ULL << index % 64;
	}
	/* In this order, so that a lazy call that is bound meanwhile is not left behind. */
	modules_visit(symbols_rebind);
	modules_visit(slots_rebind);
	return !pass.has_failed;
}

bool rebind_to_hooks(void)
{
	is_bound = true;
	return pass_run(SIDE_ORIGINAL);
}

void rebind_to_originals(void)
{
	if (is_bound)
		pass_run(SIDE_HOOK);
	is_bound = false;
}
