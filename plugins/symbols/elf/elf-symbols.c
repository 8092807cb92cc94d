/* Reads .symtab and .dynsym. See elf-symbols.h. */
#include "elf-symbols.h"

typedef struct {
    uint64_t start;
    uint64_t end; /* 0 for a section that is not code */
} CodeSection;

/* The kernel lays a module's code out in the order of its sections, and keeps the code that runs
 * only while loading somewhere else. */
static GArray *list_sections(const ElfFile *file)
{
    GArray *sections = g_array_new(FALSE, TRUE, sizeof(CodeSection));
    uint64_t module_size = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        GElf_Shdr header;
        const char *name = elf_describe_section(file->elf, section, &header);
        if (!elf_section_is_code(&header))
            continue;
        if (file->header.e_type == ET_REL) {
            if (g_str_has_prefix(name, ".init"))
                continue;
            uint64_t alignment = MAX(header.sh_addralign, 1);
            header.sh_addr = (module_size + alignment - 1) / alignment * alignment;
            module_size = header.sh_addr + header.sh_size;
        }
        g_array_set_size(sections, elf_ndxscn(section) + 1);
        g_array_index(sections, CodeSection, sections->len - 1) =
            (CodeSection){header.sh_addr, header.sh_addr + header.sh_size};
    }
    return sections;
}

/* `name` is room for one. */
static bool names_code(const GElf_Sym *symbol, const ElfStrings *strings, GString *name)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);
    if (symbol->st_name == 0)
        return false;
    if (type != STT_NOTYPE)
        return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
    if (visibility == STV_HIDDEN || visibility == STV_INTERNAL)
        return false;
    /* On Arm and RISC-V, labels such as "$x" and "$d" mark where code and data alternate. */
    elf_strings_read(strings, symbol->st_name, strlen(".L"), name);
    return name->len > 0 && name->str[0] != '$' && !g_str_has_prefix(name->str, ".L");
}

static Elf_Data *read_table(const ElfFile *file, const char *section_name, GElf_Shdr *header)
{
    Elf_Scn *section = elf_find_section(file->elf, section_name, header);
    return section ? elf_getdata(section, NULL) : NULL;
}

void elf_symbols_add(SymbolTable *table, const ElfFile *file, const char *section_name)
{
    GElf_Shdr header;
    Elf_Data *data = read_table(file, section_name, &header);
    ElfStrings strings;
    if (!data || !elf_strings_open(&strings, file, header.sh_link))
        return;
    uint8_t strings_number = symbol_table_add_strings(table, &strings);
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GArray) sections = list_sections(file);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        if (entry.st_shndx >= sections->len)
            continue;
        const CodeSection *section = &g_array_index(sections, CodeSection, entry.st_shndx);
        if (section->end == 0)
            continue;
        Symbol symbol = {.start = entry.st_value,
                         .unread = {entry.st_name, HL_NONE},
                         .strings = strings_number,
                         .binding = GELF_ST_BIND(entry.st_info),
                         .has_size = entry.st_size > 0};
        if (file->header.e_type == ET_REL)
            symbol.start += section->start;
        if (file->header.e_machine == EM_ARM && GELF_ST_TYPE(entry.st_info) != STT_OBJECT)
            symbol.start &= ~(uint64_t)1; /* the bit that marks Thumb code */
        symbol.end = symbol.has_size ? symbol.start + entry.st_size : section->end;
        if (symbol.start >= section->start && names_code(&entry, &strings, name))
            symbol_table_add(table, &symbol);
    }
}

bool elf_symbols_find_by_name(const ElfFile *file, const char *name, uint64_t *value)
{
    GElf_Shdr header;
    Elf_Data *data = read_table(file, ".symtab", &header);
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        if (g_strcmp0(elf_strptr(file->elf, header.sh_link, entry.st_name), name) == 0) {
            *value = entry.st_value;
            return true;
        }
    }
    return false;
}
