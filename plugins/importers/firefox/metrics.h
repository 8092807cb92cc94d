/* Turns columns of weights into samples of metrics. A metric is made for its first sample. */
#pragma once

#include "context.h"

/* A metric, and what 1 in the file weighs in its unit. */
typedef struct {
    const char *name;
    HlUnit unit;
    double scale;
    bool is_cpu_time;
    bool has_id;
    HlMetricId id;
} FfMetric;

/* For the `weight` of samples. */
FfMetric ff_choose_weight_metric(const FfContext *context, const char *weight_type);

/* For `threadCPUDelta`. It has no name if the file gives no unit that is known. */
FfMetric ff_choose_cpu_metric(const FfContext *context);

/* Makes the metric now, or finds the one of its name. */
void ff_ensure_metric(FfImport *import, FfMetric *metric);

/* Both numbers are the file's. A sample for which either is impossible is counted and left out. */
void ff_add_sample(const FfContext *context, FfMetric *metric, HlThreadId thread, double time,
                   HlStackHandle stack, double weight);
