/* What an ELF file says about its functions, apart from DWARF. The file must outlive the table. */
#pragma once

#include "elf-file.h"
#include "symbol-table.h"

/* Adds the code symbols of the section ".symtab" or ".dynsym". Those of a kernel module get the
 * addresses that they would have if it were loaded at zero. */
void elf_symbols_add(SymbolTable *table, const ElfFile *file, const char *section_name);

/* Finds the value of a symbol in .symtab. */
bool elf_symbols_find_by_name(const ElfFile *file, const char *name, uint64_t *value);

/* Adds the stubs that call into other libraries, as "name@plt". The table must be settled. */
void plt_add_symbols(SymbolTable *table, const ElfFile *binary);

/* The address of each slot of the global offset table, as a uint64_t -> the name that it gets. */
GHashTable *plt_list_imports(SymbolTable *table, const ElfFile *binary);
