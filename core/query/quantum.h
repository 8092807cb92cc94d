/* Without times, a row of a metric stands for any number of samples. */
#pragma once

#include <hotloupe/profile.h>

/* The weight of one sample, or 0 if the weights do not show it. */
double hl_metric_find_quantum(const HlMetric *metric);
