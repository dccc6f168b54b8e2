#include "analyzer/symbols/instruction.h"

#include <string.h>

#define MAX_LENGTH 15

/*
 * What follows each opcode. A "word" has 2 or 4 bytes, by the operand size.
 *
 *   .  nothing      m  ModRM              j  a jump's 1 byte    p  it is a prefix
 *   b  1 byte       B  ModRM and 1 byte   J  a jump's 4 bytes   *  it selects another map
 *   w  a word       W  ModRM and a word   o  an address         x  it is invalid
 *   2, 3, 4  bytes  v  a word or 8 bytes  t  as B or W for `test`, else as m
 */
static const char plain_forms[16][17] = {
	"mmmmbwxxmmmmbwx*", "mmmmbwxxmmmmbwxx", "mmmmbwpxmmmmbwpx", "mmmmbwpxmmmmbwpx",
	"pppppppppppppppp", "................", "xx*mppppwWbB....", "jjjjjjjjjjjjjjjj",
	"BWxBmmmmmmmmmmmm", "..........x.....", "oooo....bw......", "bbbbbbbbvvvvvvvv",
	"BB2.**BW3.2..bx.", "mmmmxxx.mmmmmmmm", "jjjjbbbb4Jxj....", "p.pp..tt......mm",
};

/* After 0x0f. */
static const char escaped_forms[16][17] = {
	"mmmmx.....x.xm.B", "mmmmmmmmmmmmmmmm", "mmmmxxxxmmmmmmmm", "......x.*x*xxxxx",
	"mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "BBBBmmm.mmmmmmmm",
	"JJJJJJJJJJJJJJJJ", "mmmmmmmmmmmmmmmm", "...mBmmm...mBmmm", "mmmmmmmmmmBmmmmm",
	"mmBmBBBm........", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm", "mmmmmmmmmmmmmmmm",
};

struct decoder {
	/** Padded with zeros, so that the length needs checking only at the end. */
	uint8_t bytes[3 * MAX_LENGTH];
	size_t at;
	bool has_short_operand, has_short_address, is_wide;
	/** -1 unless it is in the plain map. */
	int opcode;
	uint8_t modrm;
	int64_t displacement, immediate;
	bool lacks_base;
};

static char form_of(const char forms[16][17], uint8_t opcode)
{
	return forms[opcode >> 4][opcode & 15];
}

static int64_t number_take(struct decoder *decoder, size_t size)
{
	const uint8_t *first = decoder->bytes + decoder->at;
	uint64_t value = size && first[size - 1] & 0x80 ? UINT64_MAX : 0;

	for (size_t i = size; i-- > 0;)
		value = value << 8 | first[i];
	decoder->at += size;
	return (int64_t)value;
}

static void prefixes_take(struct decoder *decoder)
{
	while (decoder->at < MAX_LENGTH &&
	       form_of(plain_forms, decoder->bytes[decoder->at]) == 'p') {
		uint8_t prefix = decoder->bytes[decoder->at++];

		decoder->has_short_operand |= prefix == 0x66;
		decoder->has_short_address |= prefix == 0x67;
		decoder->is_wide = (prefix & 0xf8) == 0x48;
	}
}

/* Takes the opcode that comes @skipped bytes on, and is in the map of that @number. */
static char mapped_opcode_take(struct decoder *decoder, size_t skipped, unsigned number)
{
	static const char forms[] = "xxmBxmmxBmW";
	uint8_t opcode = decoder->bytes[decoder->at + skipped];

	decoder->at += skipped + 1;
	decoder->opcode = -1;
	if (number == 1)
		return form_of(escaped_forms, opcode);
	if (number >= strlen(forms))
		return 'x';
	return forms[number];
}

/* Returns its form. */
static char opcode_take(struct decoder *decoder)
{
	uint8_t first = decoder->bytes[decoder->at++], second = decoder->bytes[decoder->at];

	if (first == 0x0f && (second == 0x38 || second == 0x3a))
		return mapped_opcode_take(decoder, 1, second == 0x38 ? 2 : 3);
	if (first == 0x0f)
		return mapped_opcode_take(decoder, 0, 1);
	/* VEX in its two lengths, AMD's XOP, and EVEX. */
	if (first == 0xc5)
		return mapped_opcode_take(decoder, 1, 1);
	if (first == 0xc4 || (first == 0x8f && (second & 0x1f) >= 8))
		return mapped_opcode_take(decoder, 2, second & 0x1f);
	if (first == 0x62)
		return mapped_opcode_take(decoder, 3, second & 7);
	decoder->opcode = first;
	return form_of(plain_forms, first);
}

static void modrm_take(struct decoder *decoder)
{
	decoder->modrm = decoder->bytes[decoder->at++];

	unsigned mode = decoder->modrm >> 6, base = decoder->modrm & 7;

	if (mode != 3 && base == 4)
		base = decoder->bytes[decoder->at++] & 7;
	decoder->lacks_base = mode == 0 && base == 5;
	decoder->displacement =
		number_take(decoder, mode == 2 || decoder->lacks_base ? 4 : mode == 1);
}

static unsigned modrm_operation(const struct decoder *decoder)
{
	return decoder->modrm >> 3 & 7;
}

static size_t immediate_size(const struct decoder *decoder, char form)
{
	size_t word = decoder->has_short_operand && !decoder->is_wide ? 2 : 4;

	switch (form) {
	case 'b':
	case 'B':
	case 'j':
		return 1;
	case '2':
	case '3':
	case '4':
		return form - '0';
	case 'J':
		return 4;
	case 'w':
	case 'W':
		return word;
	case 'v':
		return decoder->is_wide ? 8 : word;
	case 'o':
		return decoder->has_short_address ? 4 : 8;
	case 't':
		return modrm_operation(decoder) > 1 ? 0 : decoder->opcode == 0xf6 ? 1 : word;
	default:
		return 0;
	}
}

static struct instruction instruction_make(const struct decoder *decoder, char form, uint64_t next)
{
	bool is_from_rip = (decoder->modrm & 0xc7) == 5;
	int opcode = decoder->opcode;
	struct instruction result = {
		.length = decoder->at,
		.ends_flow = opcode == 0xe9 || opcode == 0xeb || opcode == 0xc2 || opcode == 0xc3,
	};

	if (form == 'j' || form == 'J') {
		result.kind = INSTRUCTION_JUMP;
		result.target = next + decoder->immediate;
	} else if (opcode == 0xff && modrm_operation(decoder) == 4) {
		result.kind = INSTRUCTION_INDIRECT_JUMP;
		result.target = decoder->lacks_base && !is_from_rip ? decoder->displacement : 0;
		result.ends_flow = true;
	} else if (opcode == 0x8d && is_from_rip) {
		result.kind = INSTRUCTION_CONSTANT;
		result.target = next + decoder->displacement;
	} else if (form == 'v' || (opcode == 0xc7 && decoder->modrm >> 3 == 0x18)) {
		result.kind = INSTRUCTION_CONSTANT;
		result.target = decoder->immediate;
	}
	return result;
}

bool instruction_decode(const uint8_t *bytes, size_t size, uint64_t address,
			struct instruction *instruction)
{
	struct decoder decoder = {0};

	size = size < MAX_LENGTH ? size : MAX_LENGTH;
	memcpy(decoder.bytes, bytes, size);
	prefixes_take(&decoder);

	char form = opcode_take(&decoder);

	if (strchr("mBWt", form))
		modrm_take(&decoder);
	decoder.immediate = number_take(&decoder, immediate_size(&decoder, form));
	*instruction = instruction_make(&decoder, form, address + decoder.at);
	return !strchr("xp*", form) && decoder.at <= size;
}
