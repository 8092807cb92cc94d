/* Names the stubs of the procedure linkage table, which have no symbols. Each stub jumps through a
 * slot of the global offset table, and the relocation of that slot names the function. */
#include "elf-symbols.h"

typedef struct {
    uint64_t address;
    const char *name; /* or NULL */
} Slot;

typedef struct {
    SymbolTable *table;
    const ElfFile *file;
    GArray *slots; /* Slot */
} Stubs;

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

/* With `only_named`, leaves out the relocations that have no symbol. */
static void add_slots(Stubs *stubs, const char *section_name, bool only_named)
{
    Elf *elf = stubs->file->elf;
    GElf_Shdr header;
    GElf_Shdr symbols_header = {0};
    Elf_Scn *section = elf_find_section(elf, section_name, &header);
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    if (!data)
        return;
    Elf_Scn *symbols_section = elf_getscn(elf, header.sh_link);
    Elf_Data *symbols = elf_getdata(symbols_section, NULL);
    gelf_getshdr(symbols_section, &symbols_header);

    GElf_Rela relocation;
    for (int i = 0; read_relocation(data, i, &relocation); i++) {
        Slot slot = {relocation.r_offset, NULL};
        GElf_Sym symbol;
        if (GELF_R_SYM(relocation.r_info) != STN_UNDEF) {
            if (gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
                slot.name = elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
        } else if (only_named) {
            continue;
        } else {
            /* An indirect function of this same file: the addend is its resolver. */
            const Symbol *resolver = symbol_table_find(stubs->table, relocation.r_addend);
            if (resolver && resolver->start == (uint64_t)relocation.r_addend)
                slot.name = resolver->name;
        }
        g_array_append_val(stubs->slots, slot);
    }
}

static void add_stub(Stubs *stubs, uint64_t start, uint64_t size, const Slot *slot)
{
    if (!slot->name || !*slot->name)
        return;
    g_autofree char *name = g_strconcat(slot->name, "@plt", NULL);
    symbol_table_add(stubs->table,
                     &(Symbol){.start = start,
                               .end = start + size,
                               .name = g_string_chunk_insert_const(stubs->table->names, name),
                               .has_size = true});
}

static int compare_slots(const void *left, const void *right)
{
    const Slot *a = left;
    const Slot *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static bool skip_bytes(HlCursor *code, const char *bytes)
{
    size_t size = strlen(bytes);
    return code->left >= size && memcmp(code->at, bytes, size) == 0 && hl_cursor_take(code, size);
}

/* Linkers order x86-64 stubs in several ways, so read the slot from each stub's jump. */
static void decode_x86_64_stubs(Stubs *stubs, const char *section_name)
{
    static const char endbr64[] = "\xf3\x0f\x1e\xfa";
    static const char bnd_prefix[] = "\xf2";
    static const char jump_through_rip[] = "\xff\x25";

    Elf *elf = stubs->file->elf;
    GElf_Shdr header = {0};
    HlCursor section = elf_read_section(elf, elf_find_section(elf, section_name, &header));
    uint64_t size = header.sh_entsize == 8 ? 8 : 16;
    for (uint64_t start = header.sh_addr; section.left >= size; start += size) {
        HlCursor code = hl_cursor_slice(&section, size);
        skip_bytes(&code, endbr64);
        skip_bytes(&code, bnd_prefix);
        if (!skip_bytes(&code, jump_through_rip))
            continue;
        int64_t distance = (int32_t)hl_cursor_u32(&code);
        Slot wanted = {start + size - code.left + (uint64_t)distance, NULL};
        guint index = 0;
        if (!code.failed && g_array_binary_search(stubs->slots, &wanted, compare_slots, &index))
            add_stub(stubs, start, size, &g_array_index(stubs->slots, Slot, index));
    }
}

/* Elsewhere, a header is followed by one stub for each slot, in order. Stubs stay unnamed unless a
 * known layout accounts for the whole section. */
static void count_off_stubs(Stubs *stubs)
{
    static const struct {
        unsigned machine;
        const char *section;
        unsigned header_size;
        unsigned stub_size;
    } layouts[] = {
        {EM_386, ".plt.sec", 0, 16},  {EM_386, ".plt", 16, 16},  {EM_AARCH64, ".plt", 32, 16},
        {EM_AARCH64, ".plt", 32, 24}, {EM_ARM, ".plt", 20, 12},  {EM_ARM, ".plt", 32, 16},
        {EM_RISCV, ".plt", 32, 16},   {EM_S390, ".plt", 32, 32},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++) {
        GElf_Shdr header;
        uint64_t size = layouts[i].stub_size;
        if (layouts[i].machine != stubs->file->header.e_machine ||
            !elf_find_section(stubs->file->elf, layouts[i].section, &header) ||
            header.sh_size != layouts[i].header_size + stubs->slots->len * size)
            continue;
        for (guint slot = 0; slot < stubs->slots->len; slot++)
            add_stub(stubs, header.sh_addr + layouts[i].header_size + slot * size, size,
                     &g_array_index(stubs->slots, Slot, slot));
        return;
    }
}

void plt_add_symbols(SymbolTable *table, const ElfFile *binary)
{
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    Stubs stubs = {table, binary, slots};
    bool is_x86_64 = binary->header.e_machine == EM_X86_64;
    add_slots(&stubs, ".rela.plt", false);
    add_slots(&stubs, ".rel.plt", false);
    if (is_x86_64 && elf_find_section(binary->elf, ".plt.got", NULL))
        add_slots(&stubs, ".rela.dyn", true);
    g_array_sort(slots, compare_slots);
    if (is_x86_64) {
        decode_x86_64_stubs(&stubs, ".plt");
        decode_x86_64_stubs(&stubs, ".plt.sec");
        decode_x86_64_stubs(&stubs, ".plt.got");
    } else {
        count_off_stubs(&stubs);
    }
}

GHashTable *plt_list_imports(SymbolTable *table, const ElfFile *binary)
{
    static const char *const sections[] = {".rela.plt", ".rel.plt", ".rela.dyn", ".rel.dyn"};
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        add_slots(&(Stubs){table, binary, slots}, sections[i], true);
    GHashTable *names = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < slots->len; i++) {
        const Slot *slot = &g_array_index(slots, Slot, i);
        g_hash_table_insert(names, g_memdup2(&slot->address, sizeof slot->address),
                            (void *)slot->name);
    }
    return names;
}
