/* Makes the metrics for the events that a text names. */
#pragma once

#include <hotloupe/builder.h>

typedef struct {
    const char *name;
    bool has_period;
    HlMetricId metric;
    HlMetricId sum; /* of this event on all kinds of core; or HL_NONE */
} ScriptEvent;

/* Fills in the metrics of each. */
void script_add_metrics(HlBuilder *builder, ScriptEvent *events, size_t count);
