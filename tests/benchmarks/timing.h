/* What the benchmarks of views share. Times are arrays of double, in milliseconds. */
#pragma once

#include <hotloupe-host/load.h>
#include <hotloupe-host/view.h>

enum {
    WIDTH = 1600,
    HEIGHT = 900,
};

double now_ms(void);
void add_time_since(GArray *times, double started_ms);

/* Sorts them too. */
double get_median(GArray *times);

/* Prints the median and the worst, and returns whether the median meets the target. */
bool judge(const char *name, GArray *times, int target_ms);

/* With its symbols. */
HlAnalysis *open_trace(const HlRegistry *registry, const char *path, GError **error);

HlView *open_view(const HlRegistry *registry, HlAnalysis *analysis, const char *id);
