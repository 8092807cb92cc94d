/* Source lines and inlined functions from DWARF, for a batch of addresses at a time. */
#pragma once

#include "find-files.h"
#include "symbol-table.h"

typedef struct DebugInfo DebugInfo;

enum {
    MAX_CHAIN = 256
};

/* NULL if the files have no usable DWARF. They and the settled `symbols` must outlive it. */
DebugInfo *debug_info_new(const ModuleFiles *files, SymbolTable *symbols);
void debug_info_free(DebugInfo *info);

/* Reads all that is known about the ascending addresses, in place of the batch before. */
void debug_info_look_up(DebugInfo *info, const uint64_t *addresses, uint32_t count,
                        GCancellable *cancellable);

/* Fills in the chain of the batch's address at `index`, outermost first, and returns its length,
 * from 1 to MAX_CHAIN. What is unknown is NULL or 0. */
uint32_t debug_info_get_chain(DebugInfo *info, uint32_t index, HlSymbol *chain);
