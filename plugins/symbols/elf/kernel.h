/* Names for the kernel and its loadable modules from kallsyms, the kernel's own list. */
#pragma once

#include "symbol-table.h"

/* Whether a module is the kernel itself, not a loadable one. */
bool kernel_is_image(const HlModule *module);

/* The symbol that the addresses of the kernel's frames count from. */
const char *kernel_get_anchor(const HlModule *module);

/* Finds a list of the module's build, and returns its settled symbols, or NULL. `base` is the
 * address in that list which the module's frames count from. */
SymbolTable *kernel_find_symbols(HlSymbolSearch *search, uint64_t *base);
