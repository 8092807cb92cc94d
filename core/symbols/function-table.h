/* Numbers a profile's functions once and for all, and decides which code is one function.
 *
 * Code is one function if it has the same name, is in the same module or a copy of it, and is
 * defined in the same place. Where the place is unknown, the address of its first instruction
 * stands in. If that is unknown too, the name alone decides. The table only grows, and it is not
 * locked. */
#pragma once

#include "base/base.h"

#include <hotloupe-host/profile.h>
#include <hotloupe/symbol-reader.h>

typedef struct HlFunctionTable HlFunctionTable;

/* It borrows the profile. */
HlFunctionTable *hl_function_table_new(const HlProfile *profile);
void hl_function_table_free(HlFunctionTable *table);

/* HlFunction, by id. */
GArray *hl_function_table_get_rows(HlFunctionTable *table);

/* The function of a symbol. A new row has its names, module and definition, and a `size` of 0. The
 * row is valid until the next call. */
HlFunction *hl_function_table_add(HlFunctionTable *table, HlModuleId module, const HlSymbol *symbol,
                                  HlFunctionId *id);

/* The same for a function that only another run has: it is not taken for a namesake in this one.
 * Calls with the same module and unique name give the same row. */
HlFunction *hl_function_table_add_apart(HlFunctionTable *table, const HlFunction *function,
                                        HlFunctionId *id);

/* The function of this name that is in no module, or HL_NONE. */
HlFunctionId hl_function_table_find_without_module(const HlFunctionTable *table, const char *name);

/* A zeroed row that no symbol leads to, for the caller to fill in. */
HlFunctionId hl_function_table_add_blank(HlFunctionTable *table);

/* Gives a unique name and a label to each function that is in any frame. `n_frames` says in how
 * many. */
void hl_function_table_label(HlFunctionTable *table, const uint32_t *n_frames);
