/* Gives functions the names that people see: short, and different for each function. The words in
 * them are the same in every language, since scripts see them too. */
#pragma once

#include "base/base.h"

#include <hotloupe/symbols.h>

/* The labels of one profile. It is not locked. */
typedef struct HlFunctionLabels HlFunctionLabels;

/* It borrows both. */
HlFunctionLabels *hl_function_labels_new(const HlProfile *profile, HlStrings *strings);
void hl_function_labels_free(HlFunctionLabels *self);

/* Labels anew those of the HlFunction that are in any frame. `n_frames` says in how many. */
void hl_function_labels_give(HlFunctionLabels *self, GArray *functions, const uint32_t *n_frames);

/* A label for one more function, which only another run has, and calls `wanted`. */
const char *hl_function_labels_add_other(HlFunctionLabels *self, const char *wanted);
