/* Why threads waited, and for whom. All of it needs a trace with context switches: see
 * hl_profile_get_schedule(). */
#pragma once

#include <hotloupe/snapshot.h>
#include <hotloupe/transfers.h>

G_BEGIN_DECLS

typedef enum {
    HL_WAIT_LOCK,
    HL_WAIT_CONDITION,
    HL_WAIT_SLEEP,
    HL_WAIT_IO,
    HL_WAIT_NETWORK,
    HL_WAIT_JOIN,
    HL_WAIT_PAGE_FAULT,
    HL_WAIT_PREEMPTED,
    HL_WAIT_OTHER,
} HlWaitReason;

/* "lock", "page-fault" and so on, and the translated words. */
HL_API const char *hl_wait_reason_get_key(HlWaitReason reason);
HL_API const char *hl_wait_reason_get_name(HlWaitReason reason);

/* The index of a thread's state at a time, or HL_NONE before its first. */
HL_API uint32_t hl_schedule_find(const HlSchedule *schedule, int64_t time_ns);

/* The index of the state with which another thread ended the wait that a state is part of, or
 * HL_NONE if there is no such thread. */
HL_API uint32_t hl_schedule_find_wake(const HlSchedule *schedule, uint32_t index);

/* Whether the trace names any thread that woke another. */
HL_API bool hl_profile_has_wakers(const HlProfile *profile);

/* --- Reasons and lines --- */

/* Reads stacks, and remembers what it found. Use each on one thread. */
typedef struct HlWaitJudge HlWaitJudge;

HL_API HlWaitJudge *hl_wait_judge_new(const HlSymbols *symbols);
HL_API void hl_wait_judge_free(HlWaitJudge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlWaitJudge, hl_wait_judge_free)

/* The profile's schedule, with more wakers. Linux stops recording a thread before that wakes the
 * one that joins it, so a wait in a join is put down to the thread that has just ended. */
HL_API const HlSchedule *hl_wait_judge_get_schedule(HlWaitJudge *judge, HlThreadId thread);

/* The innermost line of a stack that is the user's. Failing that, the innermost one that is neither
 * the kernel's nor part of waiting. The function is HL_NONE if there is none, or no stack. */
HL_API HlLocation hl_wait_judge_find_place(HlWaitJudge *judge, HlStackId stack);

/* Why a thread was off its processor at a time. The stack and the labels are those of its sample of
 * HL_METRIC_WAIT or HL_METRIC_WALL. */
HL_API HlWaitReason hl_wait_judge_find_reason(HlWaitJudge *judge, HlThreadId thread,
                                              int64_t time_ns, HlStackId stack, HlLabelsId labels);

/* The operation on a disk or a file that a thread was waiting for at a time, or NULL. */
HL_API const HlTransfer *hl_wait_judge_find_transfer(HlWaitJudge *judge, HlThreadId thread,
                                                     int64_t time_ns);

/* For each thread, whether it hardly ran and only waited for work, in the whole trace. Free it with
 * g_free(). It is slow enough to belong on a worker. */
HL_API bool *hl_snapshot_list_idle_threads(const HlSnapshot *snapshot);

/* --- The critical path --- */

/* The first thread of the process that was recorded, or if there are several, of the one that ran
 * most. Only threads that the filter keeps count. HL_NONE if there is none. */
HL_API HlThreadId hl_snapshot_find_main_thread(const HlSnapshot *snapshot);

/* The first thread with context switches whose id, in digits, or whose name is this; or HL_NONE. */
HL_API HlThreadId hl_profile_find_scheduled_thread(const HlProfile *profile, const char *text);

/* A stretch of one thread's time, with one state and one stack. */
typedef struct {
    HlTimeRange time;
    HlThreadId thread;
    HlThreadState state;
    HlStackId stack; /* HL_NONE if the trace does not tell */
    HlLabelsId labels;
    uint32_t sample; /* of HL_METRIC_WALL, if it has a stack */
} HlStretch;

/* Knows what each thread did when. It never changes, and any thread may read it. */
typedef struct HlStretches HlStretches;

HL_API HlStretches *hl_stretches_new(const HlSymbols *symbols);
HL_API void hl_stretches_free(HlStretches *stretches);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlStretches, hl_stretches_free)

/* Both append to an array of HlStretch, in order of time, and cover `range` exactly once. The first
 * gives what the thread itself did. The second gives its critical path: while it was blocked, what
 * the thread did that woke it in the end, and so on while that one was blocked. */
HL_API void hl_stretches_list_own(const HlStretches *stretches, HlThreadId thread,
                                  HlTimeRange range, GArray *list);
HL_API void hl_stretches_list_path(const HlStretches *stretches, HlThreadId thread,
                                   HlTimeRange range, GArray *list);

G_END_DECLS
