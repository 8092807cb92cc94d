/* Recognises the instructions with which GCC, Clang and MSVC jump through a switch's table. */
#include "code/code-private.h"

enum {
    NEAR = 12,  /* instructions before the jump that take part in it */
    FAR = 4000, /* for the load of an address, which may have been moved out of a loop */
    UNBOUNDED_ENTRIES = 1024,
};

typedef struct {
    const HlInstruction *first;
    const HlInstruction *jump;
} Before;

/* The nearest instruction before `from` whose text fits a pattern. `groups` gets its captures. */
static const HlInstruction *find(Before code, const HlInstruction *from, int reach,
                                 const char *mnemonics, const char *pattern, GStrv *groups)
{
    g_autoptr(GRegex) regex = NULL;
    g_auto(GStrv) names = g_strsplit(mnemonics, " ", -1);
    for (const HlInstruction *at = from; at > code.first && from - at < reach;) {
        if (!g_strv_contains((const char *const *)names, (--at)->mnemonic))
            continue;
        g_autoptr(GMatchInfo) match = NULL;
        regex = regex ? regex : g_regex_new(pattern, 0, 0, NULL);
        if (regex && g_regex_match(regex, at->operands, 0, &match)) {
            *groups = g_match_info_fetch_all(match);
            return at;
        }
    }
    return NULL;
}

static uint64_t parse(const char *number)
{
    return number ? g_ascii_strtoull(number, NULL, 0) : 0;
}

/* The index is checked against the last entry just before the jump. 0 if no such check is seen. */
static uint32_t count_entries(Before code)
{
    g_auto(GStrv) branch = NULL;
    g_auto(GStrv) limit = NULL;
    const HlInstruction *check = find(code, code.jump, NEAR, "ja b.hi", "", &branch);
    return check && find(code, check, NEAR, "cmp sub subs", ", #?(\\d\\w*)$", &limit)
               ? (uint32_t)MIN(parse(limit[1]), UINT16_MAX) + 1
               : 0;
}

static bool find_x86(Before code, bool is_64_bit, HlJumpTable *table)
{
    g_auto(GStrv) whole = NULL;
    g_autofree char *of_pointers =
        g_strdup_printf("\\[\\w+\\*%d \\+ (0x\\w+)\\]", is_64_bit ? 8 : 4);
    if (find(code, code.jump + 1, strchr(code.jump->operands, '[') ? 1 : 2, "jmp mov", of_pointers,
             &whole)) {
        *table = (HlJumpTable){parse(whole[1]), 0, is_64_bit ? 8 : 4};
        return true;
    }

    /* Entries count from the table itself, or with MSVC, from the image's base. */
    g_auto(GStrv) sum = NULL;
    g_auto(GStrv) unused = NULL;
    g_auto(GStrv) load = NULL;
    const HlInstruction *add = find(code, code.jump, 4, "add", "^\\w+, (r\\w+)$", &sum);
    g_autofree char *of_base = add ? g_strdup_printf("^%s, \\[rip ", sum[1]) : NULL;
    const HlInstruction *lea = add ? find(code, add, FAR, "lea", of_base, &unused) : NULL;
    if (!lea)
        return false;
    uint64_t base = hl_instruction_get_memory_address(lea);
    find(code, add, 4, "mov movsxd", "\\*4 \\+ (0x\\w+)\\]", &load);
    *table = (HlJumpTable){base + (load ? parse(load[1]) : 0), base, 4, 0, true};
    return true;
}

/* What ADR, or ADRP and ADD, last put in a register; or 0. */
static uint64_t find_arm64_address(Before code, const HlInstruction *from, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^%s, (?:(x\\d+), )?#(\\d\\w*)$", name);
    g_auto(GStrv) parts = NULL;
    const HlInstruction *set = find(code, from, FAR, "adr add", pattern, &parts);
    if (!set || !*parts[1])
        return set ? parse(parts[2]) : 0;
    g_autofree char *of_page = g_strdup_printf("^%s, #(\\d\\w*)$", parts[1]);
    g_auto(GStrv) page = NULL;
    return find(code, set, FAR, "adrp", of_page, &page) ? parse(page[1]) + parse(parts[2]) : 0;
}

static bool find_arm64(Before code, HlJumpTable *table)
{
    g_auto(GStrv) sum = NULL;
    g_auto(GStrv) entry = NULL;
    const HlInstruction *add =
        find(code, code.jump, NEAR, "add", "^x\\d+, (x\\d+), [wx]\\d+(, \\w+ #2)?$", &sum);
    const HlInstruction *load =
        add ? find(code, add, NEAR, "ldrb ldrh ldr ldrsw", ", \\[(x\\d+), [wx]", &entry) : NULL;
    if (!load)
        return false;
    char width = load->mnemonic[strlen("ldr")];
    *table = (HlJumpTable){
        .address = find_arm64_address(code, load, entry[1]),
        .base = find_arm64_address(code, add, sum[1]),
        .entry_size = width == 'b'   ? 1
                      : width == 'h' ? 2
                                     : 4,
        .shift = sum[2] ? 2 : 0,
        .is_signed = width == 's' || (sum[2] && strstr(sum[2], "sxt")),
    };
    return table->address && table->base;
}

bool hl_jump_table_find(HlProcessor processor, const HlInstruction *instructions, uint32_t count,
                        HlJumpTable *table)
{
    Before code = {instructions, instructions + count - 1};
    if (!(processor == HL_PROCESSOR_ARM64
              ? find_arm64(code, table)
              : find_x86(code, processor == HL_PROCESSOR_X86_64, table)))
        return false;
    table->most_entries = count_entries(code);

    /* Any byte looks like a short entry, so only long ones can show where their table ends. */
    if (table->most_entries == 0 && table->entry_size >= 4)
        table->most_entries = UNBOUNDED_ENTRIES;
    return table->most_entries > 0;
}
