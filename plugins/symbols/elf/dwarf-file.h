/* Opens DWARF with libdw, in such a way that libdw reads no more than is needed and never opens
 * a path that has not been checked. Also the attribute readers that the DWARF code shares. */
#pragma once

#include "elf-file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* NULL if the file has no usable DWARF. End it with dwarf_end(), before the file. */
Dwarf *debug_file_begin(const ElfFile *file);

/* Likewise, but with .debug_frame alone. A file can be begun in only one of the two ways. */
Dwarf *debug_file_begin_frames(const ElfFile *file);

/* A DWARF section, such as "line" for .debug_line, of a file that has been begun. */
HlCursor debug_file_read_section(Elf *elf, const char *name);

/* Finds the unit in a .dwo file that holds the entries of a skeleton unit of `file`. */
bool debug_file_find_split_unit(const ElfFile *file, Dwarf_Die *skeleton, Dwarf_Die *split);

/* An entry's own attribute, or NULL. */
const char *die_get_string(Dwarf_Die *die, unsigned name);

/* An entry's own attribute, or `fallback`. */
uint64_t die_get_number(Dwarf_Die *die, unsigned name, uint64_t fallback);
