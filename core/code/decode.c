/* Decodes one instruction with capstone, and tells what it does to the flow from its text, which
 * unlike capstone's details is the same in all its versions. */
#include "code/code-private.h"

#define CAPSTONE_AARCH64_COMPAT_HEADER
#include <capstone.h>

struct HlDecoder {
    HlProcessor processor;
    csh handle;
    cs_insn *buffer;
};

HlProcessor hl_processor_parse(const char *architecture)
{
    return g_strcmp0(architecture, "x86_64") == 0  ? HL_PROCESSOR_X86_64
           : g_strcmp0(architecture, "x86") == 0   ? HL_PROCESSOR_X86
           : g_strcmp0(architecture, "arm64") == 0 ? HL_PROCESSOR_ARM64
                                                   : HL_PROCESSOR_OTHER;
}

/* Capstone 4 fills some of its tables when they are first used, without a lock. */
static GMutex capstone_lock;

HlDecoder *hl_decoder_new(HlProcessor processor, HlCodeFlags flags)
{
    HL_LOCK(&capstone_lock);
    HlDecoder self = {processor};
    bool is_arm = processor == HL_PROCESSOR_ARM64;
    cs_mode mode = is_arm ? CS_MODE_ARM : processor == HL_PROCESSOR_X86 ? CS_MODE_32 : CS_MODE_64;
    if (cs_open(is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86, mode, &self.handle) != CS_ERR_OK)
        return NULL;
    if (!is_arm && (flags & HL_CODE_ATT_SYNTAX))
        cs_option(self.handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
    self.buffer = cs_malloc(self.handle);
    return g_memdup2(&self, sizeof self);
}

void hl_decoder_free(HlDecoder *decoder)
{
    cs_free(decoder->buffer, 1);
    cs_close(&decoder->handle);
    g_free(decoder);
}

static bool is_any(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length > 0 && (at = strstr(at, word)); at++) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    }
    return false;
}

/* --- x86 --- */

/* Scalar code uses the packed forms too: to clear, copy and negate a register, and to spill one. */
static bool is_x86_vector(const char *name, const char *operands)
{
    if (strstr(operands, "ymm") || strstr(operands, "zmm"))
        return true;
    name += *name == 'v';
    if (g_str_has_prefix(name, "mov"))
        return strstr(operands, "xmmword") && !strstr(operands, "sp") && !strstr(operands, "ip") &&
               !strstr(operands, "bp -");
    return strstr(operands, "xmm") &&
           (*name == 'p' || g_str_has_suffix(name, "ps") || g_str_has_suffix(name, "pd")) &&
           !is_any(name, "pxor xorps xorpd andps andpd andnps andnpd orps orpd");
}

static void classify_x86(HlInstruction *self)
{
    const char *space = strrchr(self->mnemonic, ' ');
    const char *name = space ? space + 1 : self->mnemonic;
    if (is_any(name, "call lcall"))
        self->kind = HL_INSTRUCTION_CALL;
    else if (is_any(name, "jmp ljmp"))
        self->kind = HL_INSTRUCTION_JUMP;
    else if (*name == 'j' || g_str_has_prefix(name, "loop") || g_str_equal(name, "xbegin"))
        self->kind = HL_INSTRUCTION_BRANCH;
    else if (g_str_has_prefix(name + (*name == 'i'), "ret") || g_str_has_prefix(name, "sysret"))
        self->kind = HL_INSTRUCTION_RETURN;
    else if (is_any(name, "ud2 hlt int3"))
        self->kind = HL_INSTRUCTION_TRAP;
    if (is_any(name, "nop int3"))
        self->flags |= HL_INSTRUCTION_PADDING;
    if (is_x86_vector(name, self->operands))
        self->flags |= HL_INSTRUCTION_VECTOR;
}

/* The length of the ModRM byte at `at` and of the address that it starts. */
static size_t measure_modrm(const uint8_t *at, size_t size)
{
    if (size == 0 || at[0] >> 6 == 3)
        return 1;
    int mod = at[0] >> 6;
    bool has_sib = (at[0] & 7) == 4;
    int base = (has_sib && size > 1 ? at[1] : at[0]) & 7;
    return 1 + has_sib + (mod == 1 ? 1 : mod == 2 || base == 5 ? 4 : 0);
}

/* Capstone lacks many newer instructions. Those with a VEX or EVEX prefix, and the system ones in
 * old opcode groups, have a regular length (Intel's manual, volume 2, chapter 2), so the listing
 * stays in step past them. Returns 0 for any other. */
static size_t measure_x86(const uint8_t *bytes, size_t size, bool is_64_bit, bool *is_vector)
{
    size_t at = 0;
    while (at < MIN(size, 4) && bytes[at] && strchr("\x66\xf2\xf3\x64\x65\x2e\x3e", bytes[at]))
        at++;
    at += is_64_bit && at < size && (bytes[at] & 0xf0) == 0x40;
    if (size - at < 3)
        return 0;
    uint8_t lead = bytes[at];
    *is_vector =
        (lead == 0xc4 || lead == 0xc5 || lead == 0x62) && (is_64_bit || bytes[at + 1] >= 0xc0);
    unsigned map = lead == 0xc4 ? bytes[at + 1] & 0x1fU : lead == 0x62 ? bytes[at + 1] & 7U : 1;
    if (*is_vector) {
        at += lead == 0xc5 ? 2 : lead == 0xc4 ? 3 : 4;
    } else if (lead == 0x0f && (bytes[at + 1] == 0x38 || bytes[at + 1] == 0x3a)) {
        map = bytes[at + 1] == 0x38 ? 2 : 3;
        at += 2;
    } else if (lead == 0x0f && bytes[at + 1] && strchr("\x01\x0d\x1c\x1e\xae\xc7", bytes[at + 1])) {
        at++;
    } else {
        return 0;
    }
    if (at >= size || map == 0 || map > 6)
        return 0;
    uint8_t opcode = bytes[at++];
    if (map == 1 && opcode == 0x77)
        return at;
    at += measure_modrm(bytes + at, size - at);
    at += map == 3 || (map == 1 && opcode && strchr("\x70\x71\x72\x73\xc2\xc4\xc5\xc6", opcode));
    return at <= size ? at : 0;
}

uint64_t hl_instruction_get_memory_address(const HlInstruction *instruction)
{
    const char *at = strchr(instruction->operands, '[');
    bool is_relative = at && g_str_has_prefix(at, "[rip ");
    if (!is_relative)
        return at && g_str_has_prefix(at, "[0x") ? g_ascii_strtoull(at + 1, NULL, 16) : 0;
    uint64_t distance = g_ascii_strtoull(at + strlen("[rip +"), NULL, 0);
    return instruction->address + instruction->length +
           (at[strlen("[rip ")] == '-' ? -distance : distance);
}

/* --- ARM64 --- */

static bool is_arm64_vector(const char *name, const char *operands)
{
    const char *dot = strchr(operands, '.');
    if (*operands == 'q')
        return !strstr(operands, "sp") && !strstr(operands, "x29");
    return dot && (g_ascii_isdigit(dot[1]) || strchr(operands, 'z')) && !is_any(name, "mov movi");
}

static void classify_arm64(HlInstruction *self)
{
    const char *name = self->mnemonic;
    if (g_str_equal(name, "bl") || g_str_has_prefix(name, "blr"))
        self->kind = HL_INSTRUCTION_CALL;
    else if (is_any(name, "b br braa brab braaz brabz"))
        self->kind = HL_INSTRUCTION_JUMP;
    else if (strchr(name, '.') || is_any(name, "cbz cbnz tbz tbnz"))
        self->kind = HL_INSTRUCTION_BRANCH;
    else if (g_str_has_prefix(name + (*name == 'e'), "ret"))
        self->kind = HL_INSTRUCTION_RETURN;
    else if (is_any(name, "brk hlt udf"))
        self->kind = HL_INSTRUCTION_TRAP;
    if (is_any(name, "nop udf"))
        self->flags |= HL_INSTRUCTION_PADDING;
    if (is_arm64_vector(name, self->operands))
        self->flags |= HL_INSTRUCTION_VECTOR;
}

/* --- Both --- */

/* A direct target is the last operand, and a bare number. */
static void find_target(HlInstruction *self)
{
    const char *last = strrchr(self->operands, ',');
    last = last ? last + 1 : self->operands;
    last += strspn(last, " #");
    char *end = NULL;
    uint64_t target = g_ascii_strtoull(last, &end, 0);
    if (end > last && !*end)
        self->target = target;
    else
        self->flags |= HL_INSTRUCTION_INDIRECT;
}

HlInstruction hl_describe_data(HlStrings *strings, const uint8_t *bytes, size_t size,
                               uint64_t address)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(list, "%s0x%02x", i ? ", " : "", bytes[i]);
    return (HlInstruction){sizeof(HlInstruction), address,
                           (uint32_t)size,        HL_INSTRUCTION_DATA,
                           .mnemonic = ".byte",   .operands = hl_strings_add(strings, list->str)};
}

HlInstruction hl_decoder_read(HlDecoder *decoder, HlStrings *strings, const uint8_t *bytes,
                              size_t size, uint64_t address)
{
    bool is_arm = decoder->processor == HL_PROCESSOR_ARM64;
    bool is_vector = false;
    size_t length =
        is_arm ? MIN(size, 4)
               : measure_x86(bytes, size, decoder->processor == HL_PROCESSOR_X86_64, &is_vector);
    g_mutex_lock(&capstone_lock);
    bool is_known = cs_disasm_iter(decoder->handle, &(const uint8_t *){bytes}, &(size_t){size},
                                   &(uint64_t){address}, decoder->buffer);
    g_mutex_unlock(&capstone_lock);
    const cs_insn *found = decoder->buffer;
    if (!is_known || (length > 0 && found->size != length)) {
        HlInstruction data = hl_describe_data(strings, bytes, MAX(length, 1), address);
        data.flags = is_vector ? HL_INSTRUCTION_VECTOR : 0;
        return data;
    }
    HlInstruction self = {sizeof self, address, found->size,
                          .mnemonic = hl_strings_add(strings, found->mnemonic),
                          .operands = hl_strings_add(strings, found->op_str)};
    (is_arm ? classify_arm64 : classify_x86)(&self);
    if (self.kind >= HL_INSTRUCTION_CALL && self.kind <= HL_INSTRUCTION_JUMP)
        find_target(&self);
    return self;
}
