/* What is particular to programs that Go's own toolchain has built. */
#pragma once

#include "elf-file.h"

/* Ends the names of functions that are written in assembly. Go's own tools leave it out. */
#define GO_ASSEMBLY_SUFFIX ".abi0"

bool go_has_built(const ElfFile *file);

/* The addresses, as uint64_t, of the runtime's functions at which a stack starts although their
 * call frame information claims a caller. */
GArray *go_list_stack_roots(const ElfFile *file);
