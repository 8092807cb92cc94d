/* Two views of waiting: where threads waited and for whom, and the critical path.
 *
 * survey.c adds the waits up and table.c shows them. path.c is the other view, and findings.c
 * speaks to the summary. */
#pragma once

#include <hotloupe/hotloupe.h>

/* --- survey.c --- */

/* Some time of threads with one name, in one state, at one line. */
typedef struct {
    HlRowKey key;
    HlThreadState state; /* HL_THREAD_BLOCKED stands for a whole wait */
    HlWaitReason reason;
    HlLocation place;
    HlThreadId thread; /* the first; HL_NONE for the waker of waits that have none */
    bool is_idle;
    const char *path; /* of the file that was waited for; or NULL */
    int64_t total_ns;
    int64_t count;
    int64_t longest_ns;
    GPtrArray *wakers; /* of a wait: Sum, heaviest first; else NULL */
    GArray *samples;   /* of a waker: uint32_t, the waits that it ended; else NULL */
} Sum;

/* Reference-counted. */
typedef struct {
    HlSnapshot *waits; /* NULL if the trace has none */
    GPtrArray *sums;   /* heaviest first, and those of idle threads last */
} Survey;

Survey *survey_new(const HlSnapshot *snapshot);
void survey_unref(Survey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Survey, survey_unref)

/* What a waker did during the waits that it ended, as Sum. */
GPtrArray *survey_list_doings(const Survey *survey, const Sum *waker);

/* The heaviest waker that is known, or NULL. */
const Sum *sum_get_waker(const Sum *wait);

/* A stretch as a Sum of its own. */
Sum sum_of_stretch(HlWaitJudge *judge, const HlStretch *stretch);

/* --- table.c --- */

HlTable *waits_make_table(HlSnapshot *snapshot, const HlOptions *options,
                          GCancellable *cancellable);

/* The cells that both tables have. */
void fill_state(const Sum *sum, HlCell *cell);
void fill_function(HlLocation place, HlCell *cell);
void fill_file(HlLocation place, HlCell *cell);
void fill_line(HlLocation place, HlCell *cell);

/* Says what the trace lacks for either. */
void explain_trace(HlTable *table, const HlProfile *profile);

/* --- path.c --- */

extern const HlOption path_thread_option;
HlTable *path_make_table(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable);

/* --- findings.c --- */

void waits_summarize(HlSnapshot *snapshot, HlSummary *summary, GCancellable *cancellable);
