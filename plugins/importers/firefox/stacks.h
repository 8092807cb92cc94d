/* Hands a stack table to the builder: the rows that are wanted, and their callers. */
#pragma once

#include "frames.h"

typedef struct FfStacks FfStacks;

/* NULL, with an error, if the table lacks a column that is needed. */
FfStacks *ff_stacks_new(const FfContext *context, const FfThread *thread, FfModules *modules,
                        GError **error);
void ff_stacks_free(FfStacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FfStacks, ff_stacks_free)

/* First say which rows are wanted, then build them, then get them. Rows may be out of range. */
void ff_stacks_want(FfStacks *stacks, uint32_t row);
void ff_stacks_build(FfStacks *stacks);
HlStackHandle ff_stacks_get(const FfStacks *stacks, uint32_t row);
