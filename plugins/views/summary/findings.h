/* The findings that any profile can have. Each function needs a snapshot that has weight. Their
 * sentences name no unit, since the weight may be time, bytes or a count. */
#pragma once

#include <hotloupe/hotloupe.h>

#define KIND_DOUBT "doubt"
#define KIND_SLOW_FRAMES "slow-frames"

static inline bool reaches(int64_t part, int64_t whole, double share)
{
    return part > 0 && (double)part >= share * (double)whole;
}

/* doubts.c */
void findings_add_doubts(const HlSnapshot *snapshot, HlSummary *summary);

/* lines.c */
void findings_add_lines(const HlSnapshot *snapshot, HlSummary *summary);

/* timing.c */
void findings_add_lone_thread(const HlSnapshot *snapshot, HlSummary *summary);
void findings_add_slow_frames(const HlSnapshot *snapshot, HlSummary *summary);

/* Where the timeline shows a finding best. */
typedef struct {
    HlTimeRange range; /* empty if nowhere */
    HlMarkerId frame;  /* or HL_NONE */
} Moment;

Moment findings_find_moment(const HlSnapshot *snapshot, const HlSummaryItem *item);
