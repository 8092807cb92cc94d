/* Finds the ELF files of one module, refuses those of other builds, and reports every place. */
#pragma once

#include "elf-file.h"

/* Each is NULL if none was found, and one file may fill several roles. */
typedef struct {
    ElfFile *binary;     /* has the code, and so the true file offsets */
    ElfFile *symbols;    /* has a full symbol table */
    ElfFile *dwarf;      /* has debugging information */
    ElfFile *supplement; /* has the part of that information which dwz moved out */
} ModuleFiles;

/* For a program, a library, the vdso or a loadable kernel module. */
void module_files_find(ModuleFiles *files, HlSymbolSearch *search);

/* For the kernel itself, whose module must have a build id. */
void module_files_find_vmlinux(ModuleFiles *files, HlSymbolSearch *search);

void module_files_clear(ModuleFiles *files);

/* Reports a place that could not be opened. */
void report_failure(HlSymbolSearch *search, const char *place, const GError *error);
