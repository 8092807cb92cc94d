/* The samples of the metric of the critical path. They depend on the reasons of waits, and so on
 * the symbols, which is why each query cuts them from those of wall-clock time. */
#pragma once

#include "query/shape.h"

typedef struct {
    HlMetric metric;
    HlLeaves leaves;
    GPtrArray *columns; /* that both point to */
} HlPathLeaves;

/* The path is that of the filter's last HL_STEP_PATH_OF, or else the main thread's. */
HlPathLeaves *hl_path_leaves_new(const HlQuery *query, const HlLeaves *wall);
void hl_path_leaves_free(HlPathLeaves *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlPathLeaves, hl_path_leaves_free)
