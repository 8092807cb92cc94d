/* The recorder that drives `perf record`. */
#pragma once

#include <hotloupe/recorder.h>

typedef struct {
    const char *events; /* as perf takes them; empty for the timer. They last as the options do */
    int rate;
    bool copies_stacks; /* or else it follows frame pointers */
    int stack_kb;       /* 0 leaves it open */
    bool has_waits;
    bool leaves_runtimes;
} PerfSettings;

PerfSettings perf_read_settings(const HlOptions *options);

/* Says why perf refused, from what it printed. `said` is NULL if there is no perf. */
bool perf_explain_refusal(const HlRecordTarget *target, const PerfSettings *settings,
                          const char *said, GError **error);

/* The members of HlRecorder. */
const char *perf_describe_privacy(const HlRecordTarget *target, const HlOptions *options);
void *perf_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                  GError **error);
bool perf_launch(void *state, GError **error);
bool perf_begin(void *state, GError **error);
bool perf_has_ended(void *state);
int64_t perf_read(void *state, void *buffer, size_t size);
int64_t perf_measure(void *state);
bool perf_save(void *state, HlRecordOutcome *outcome, GError **error);
void perf_destroy(void *state);
