/* Finds the marker behind a sample of HL_METRIC_SCOPES. */
#pragma once

#include <hotloupe/snapshot.h>

/* The scope of `function` in a sample, with `n_inner` more of it further in. For HL_NONE,
 * the innermost scope. */
HlMarkerId hl_find_scope(const HlSymbols *symbols, const HlSamples *samples, uint32_t index,
                         HlFunctionId function, uint32_t n_inner);
