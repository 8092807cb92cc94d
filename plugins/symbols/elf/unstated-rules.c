/* See unstated-rules.h. */
#include "unstated-rules.h"

enum {
    ENTRY_BYTES = 64, /* hold the calls that the dynamic loader's entry point makes */

    X86_64_SP = 7,
    X86_64_WORD = 8,
    X86_64_STUB_BYTES = 16,
    X86_64_HEADER_PUSH_END = 6,
    X86_64_STUB_PUSH_END = 11,

    ARM64_LR = 30,
    ARM64_SP = 31,
    ARM64_HEADER_BYTES = 32,
};

static bool find_in_section(const ElfFile *binary, const char *name, uint64_t address,
                            uint64_t *offset)
{
    GElf_Shdr header;
    if (!elf_find_section(binary->elf, name, &header))
        return false;
    *offset = address - header.sh_addr;
    return *offset < header.sh_size;
}

/* On its first call, a stub in .plt pushes a word and jumps to the header, which pushes another. */
static int64_t count_pushed_words(uint64_t offset)
{
    if (offset < X86_64_STUB_BYTES)
        return offset < X86_64_HEADER_PUSH_END ? 1 : 2;
    return offset % X86_64_STUB_BYTES >= X86_64_STUB_PUSH_END;
}

static bool find_in_x86_64_stub(const ElfFile *binary, uint64_t address, HlUnwindRule *rule)
{
    uint64_t offset = 0;
    bool may_push = find_in_section(binary, ".plt", address, &offset);
    if (!may_push && !find_in_section(binary, ".plt.sec", address, &offset) &&
        !find_in_section(binary, ".plt.got", address, &offset))
        return false;
    int64_t n_words = 1 + (may_push ? count_pushed_words(offset) : 0);
    rule->frame_address =
        (HlUnwindValue){HL_UNWIND_COMPUTED, .base = X86_64_SP, .offset = n_words * X86_64_WORD};
    rule->return_address =
        (HlUnwindValue){HL_UNWIND_SAVED, .base = HL_UNWIND_FRAME_ADDRESS, .offset = -X86_64_WORD};
    return true;
}

/* Only the header of .plt touches the stack. */
static bool find_in_arm64_stub(const ElfFile *binary, uint64_t address, HlUnwindRule *rule)
{
    uint64_t offset = 0;
    if (!find_in_section(binary, ".plt", address, &offset) || offset < ARM64_HEADER_BYTES)
        return false;
    rule->frame_address = (HlUnwindValue){HL_UNWIND_COMPUTED, .base = ARM64_SP};
    rule->return_address = (HlUnwindValue){HL_UNWIND_COMPUTED, .base = ARM64_LR};
    return true;
}

bool unstated_rule_find(const ElfFile *binary, uint64_t address, HlUnwindRule *rule)
{
    const GElf_Ehdr *header = &binary->header;
    if ((header->e_machine == EM_X86_64 && find_in_x86_64_stub(binary, address, rule)) ||
        (header->e_machine == EM_AARCH64 && find_in_arm64_stub(binary, address, rule)))
        return true;
    /* Nothing calls the entry point, so its return address stays undefined. */
    return header->e_entry != 0 && address - header->e_entry < ENTRY_BYTES;
}
