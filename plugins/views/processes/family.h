/* Which process started which, and what each weighs. */
#pragma once

#include <hotloupe/hotloupe.h>

typedef struct {
    HlProcessId parent; /* HL_NONE if the trace lacks it. Parents never form a circle */
    uint32_t n_threads;
    uint32_t n_children;
    int64_t weight;
    int64_t total; /* with all its descendants */
} Member;

static inline int compare_numbers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

/* One for each process, by its id. Free them with g_free(). */
Member *family_new(const HlSnapshot *snapshot);
