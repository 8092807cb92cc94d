/* One open ELF file. Sections are read when first asked for and never mapped, so a file that
 * shrinks gives missing sections, not a signal. */
#pragma once

#include <gelf.h>
#include <hotloupe/hotloupe.h>
#include <sys/stat.h>

typedef struct {
    char *path;
    Elf *elf;
    GElf_Ehdr header;
    char *build_id;      /* or NULL */
    struct stat status;  /* zero for an image that is no file */
    int fd;              /* or -1 */
    void *image;         /* the bytes, if the file is in memory */
    GArray *segments;    /* GElf_Phdr: the PT_LOAD ones */
    GPtrArray *unpacked; /* the contents of compressed sections */
} ElfFile;

/* Opens a regular file, or returns -1. The path may come from a trace: nothing else is opened. A
 * missing file is G_IO_ERROR_NOT_FOUND. */
int open_regular_file(const char *path, struct stat *status, GError **error);

/* Opens a program, library, debug file or kernel module. A module may be compressed. */
ElfFile *elf_file_open(const char *path, GError **error);

/* Takes over `image`. `label` stands for its path. */
ElfFile *elf_file_new_from_image(const char *label, void *image, size_t size, GError **error);

/* The small ELF file of symbols inside .gnu_debugdata, or NULL. */
ElfFile *elf_file_open_debugdata(ElfFile *file);

ElfFile *elf_file_ref(ElfFile *file);
void elf_file_unref(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_unref)

/* Fills in a section's header and returns its name, which is "" if either is damaged. */
const char *elf_describe_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header);

/* The section of that name if its contents are in the file, or NULL. `header` may be NULL. */
Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header);

/* A cursor over a section, which is empty if `section` is NULL or unreadable. */
HlCursor elf_read_section(Elf *elf, Elf_Scn *section);

/* If a section is compressed, it holds its plain contents afterwards, for libdw too. */
void elf_file_unpack_section(const ElfFile *file, Elf_Scn *section);

/* A table of strings that are read one at a time. */
typedef struct {
    const ElfFile *file;
    size_t index;
    GElf_Shdr header;
} ElfStrings;

/* Returns false if that section is no such table. */
bool elf_strings_open(ElfStrings *strings, const ElfFile *file, size_t index);

/* Makes `text` the string at `offset`, or "" if there is none. It is cut at `limit` bytes. */
void elf_strings_read(const ElfStrings *strings, uint64_t offset, size_t limit, GString *text);

bool elf_section_is_code(const GElf_Shdr *header);

/* Whether it holds its instructions. A separate debug file only describes them. */
bool elf_file_has_code(const ElfFile *file);

bool elf_file_has_dwarf(const ElfFile *file);

/* The lowest address of any instruction. */
uint64_t elf_file_get_code_start(const ElfFile *file);

/* The address of the lowest segment. */
uint64_t elf_file_get_base(const ElfFile *file);

/* Finds the address at which a byte of the file is loaded. */
bool elf_file_offset_to_address(const ElfFile *file, uint64_t offset, uint64_t *address);

/* Copies up to `size` bytes of one segment, and returns how many. */
size_t elf_file_read_loaded(const ElfFile *file, uint64_t address, void *buffer, size_t size);

/* As in HlModule. */
const char *elf_file_get_architecture(const ElfFile *file);
