/* See dwarf-file.h. */
#include "dwarf-file.h"

/* "line" for ".debug_line" or for ".zdebug_line", its older compressed form; else NULL. */
static const char *get_short_name(const char *name)
{
    bool is_dwarf = g_str_has_prefix(name, ".debug_") || g_str_has_prefix(name, ".zdebug_");
    return is_dwarf ? strchr(name, '_') + 1 : NULL;
}

/* libdw reads and unpacks every section that it knows as soon as it begins, and it follows
 * .gnu_debugaltlink without checking what lies there. It passes over a section without contents.
 * The change is to the headers in memory only. */
static void hide_other_sections(Elf *elf, const char *const *needed)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = elf_describe_section(elf, section, &header);
        const char *short_name = get_short_name(name);
        if (short_name ? !g_strv_contains(needed, short_name)
                       : g_str_equal(name, ".gnu_debugaltlink")) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

static Elf_Scn *find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;
    while ((section = elf_nextscn(elf, section)) &&
           g_strcmp0(get_short_name(elf_describe_section(elf, section, header)), name) != 0) {
    }
    return section;
}

HlCursor debug_file_read_section(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = find_section(elf, name, &header);
    return elf_read_section(elf, section && !(header.sh_flags & SHF_COMPRESSED) ? section : NULL);
}

HlCursor debug_file_unpack_section(const ElfFile *file, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = find_section(file->elf, name, &header);
    if (section)
        elf_file_unpack_section(file, section);
    return debug_file_read_section(file->elf, name);
}

/* libdw trusts the last string to end. The bytes are this process's own copy. */
static void terminate_strings(Elf *elf, const char *name)
{
    HlCursor strings = debug_file_read_section(elf, name);
    if (strings.left > 0)
        ((uint8_t *)strings.at)[strings.left - 1] = '\0';
}

Dwarf *debug_file_begin(const ElfFile *file)
{
    static const char *const needed[] = {"abbrev",      "addr",   "info",     "line",
                                         "line_str",    "ranges", "rnglists", "str",
                                         "str_offsets", "types",  NULL};
    hide_other_sections(file->elf, needed);
    for (const char *const *name = needed; *name; name++)
        debug_file_unpack_section(file, *name);
    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (dwarf) {
        terminate_strings(file->elf, "str");
        terminate_strings(file->elf, "line_str");
    }
    return dwarf;
}

static bool is_safe_to_open(const char *folder, const char *subfolder, const char *name)
{
    g_autofree char *path =
        g_build_filename(g_path_is_absolute(name) || g_path_is_absolute(subfolder) ? "/" : folder,
                         g_path_is_absolute(name) ? "" : subfolder, name, NULL);
    struct stat status;
    return stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size > 0);
}

bool debug_file_find_split_unit(const ElfFile *file, Dwarf_Die *skeleton, Dwarf_Die *split)
{
    const char *name = die_get_string(skeleton, DW_AT_dwo_name);
    name = name ? name : die_get_string(skeleton, DW_AT_GNU_dwo_name);
    const char *build_folder = die_get_string(skeleton, DW_AT_comp_dir);
    g_autofree char *real_path = realpath(file->path, NULL);
    if (!name || !real_path)
        return false;

    /* These are the paths that libdw tries. It checks the unit's id itself. */
    g_autofree char *beside = g_path_get_dirname(real_path);
    g_autofree char *package = g_strconcat(real_path, ".dwp", NULL);
    if (!is_safe_to_open(beside, "", package) || !is_safe_to_open(beside, "", name) ||
        (build_folder && !is_safe_to_open(beside, build_folder, name)))
        return false;
    if (dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, split, NULL, NULL, NULL) != 0 || !split->cu)
        return false;

    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(split->cu));
    HlCursor strings = debug_file_read_section(elf, "str.dwo");
    return !elf_find_section(elf, ".gnu_debugaltlink", NULL) &&
           (strings.left == 0 || strings.at[strings.left - 1] == '\0');
}

static int pass_attribute(Dwarf_Attribute *attribute, void *data)
{
    return DWARF_CB_OK;
}

const char *die_get_string(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, name, &attribute))
        return NULL;
    /* Only stepping over a string within an entry makes libdw check that it ends. */
    if (attribute.form == DW_FORM_string && dwarf_getattrs(die, pass_attribute, NULL, 0) != 1)
        return NULL;
    return dwarf_formstring(&attribute);
}

uint64_t die_get_number(Dwarf_Die *die, unsigned name, uint64_t fallback)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : fallback;
}
