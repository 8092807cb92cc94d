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
bool judge_worst(const char *name, GArray *times, int target_ms);

/* One step of each kind that works on stacks, for workload.py's program; then one of size 0. */
extern const HlStep stack_steps[];

/* One that does the same, but that the cache of shapes does not know. */
HlStep vary_step(const HlStep *step, int repeat);

HlStep pick_time_range(HlAnalysis *analysis, GRand *random);

/* With its symbols. */
HlSnapshot *read_trace(const HlRegistry *registry, const char *path, GCancellable *cancellable,
                       GError **error);
HlAnalysis *open_trace(const HlRegistry *registry, const char *path, GError **error);

HlView *open_wide_view(const HlRegistry *registry, HlAnalysis *analysis, const char *id);
