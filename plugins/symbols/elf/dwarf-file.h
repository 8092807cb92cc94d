/* Opens DWARF with libdw, in such a way that libdw reads no more than is needed and never opens
 * a path that has not been checked. Also the attribute readers that the DWARF code shares. */
#pragma once

#include "elf-file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

/* NULL if the file has no usable DWARF. End it with dwarf_end(), before the file. */
Dwarf *debug_file_begin(const ElfFile *file);

/* A DWARF section, such as "frame" for .debug_frame, of a file that has not been begun. */
HlCursor debug_file_unpack_section(const ElfFile *file, const char *name);

/* The same of a file that has been begun, which has unpacked those that are needed. */
HlCursor debug_file_read_section(Elf *elf, const char *name);

/* Finds the unit in a .dwo file that holds the entries of a skeleton unit of `file`. */
bool debug_file_find_split_unit(const ElfFile *file, Dwarf_Die *skeleton, Dwarf_Die *split);

/* An entry's own attribute, or NULL. */
const char *die_get_string(Dwarf_Die *die, unsigned name);

/* An entry's own attribute, or `fallback`. */
uint64_t die_get_number(Dwarf_Die *die, unsigned name, uint64_t fallback);
