/* What the steps of an import share, and how they turn the file's indices and times into the
 * builder's. */
#pragma once

#include "document.h"

#include <hotloupe/builder.h>

/* The whole file. */
typedef struct {
    HlBuilder *builder;
    const FfDocument *document;
    const FfMeta *meta;    /* of the outermost profile */
    bool is_gecko;         /* else it is processed */
    bool is_export;        /* Hotloupe wrote it, so its names mean just what they say */
    GHashTable *processes; /* from a pid, as text, to its HlProcessId */
    GHashTable *metrics;   /* from a name to its HlMetricId */
    double tick_ns;        /* what 1 is in a time: a millisecond, as a rule */
    HlTimeRange seen;      /* by the samples and markers so far */

    /* For the notes. */
    uint64_t n_bad_indices;
    uint64_t n_bad_numbers;
    uint64_t n_false_lengths;
} FfImport;

/* One profile of the file. */
typedef struct {
    FfImport *import;
    const FfProfile *profile;
    int64_t offset_ns;  /* from the outermost profile's clock to this one's */
    GArray *categories; /* HlCategoryId, by the file's index */
    HlThreadId *threads;
} FfContext;

/* Of times and weights: larger ones cannot be added up. */
#define FF_MAX_NUMBER 0x1p61

/* Rounds a number that may be anything. False for NAN, and for what is too large to add up. */
static inline bool ff_round(double number, int64_t *whole)
{
    if (!(fabs(number) < FF_MAX_NUMBER))
        return false;
    *whole = (int64_t)(number + copysign(fabs(number) < 0x1p52 ? 0.5 : 0, number));
    return true;
}

/* False, with `time_ns` left alone, if `time` is impossible. */
static inline bool ff_convert_time(const FfContext *context, double time, int64_t *time_ns)
{
    if (!ff_round(time * context->import->tick_ns, time_ns))
        return false;
    *time_ns += context->offset_ns;
    return true;
}

static inline void ff_see_time(FfImport *import, int64_t time_ns)
{
    import->seen.start_ns = MIN(import->seen.start_ns, time_ns);
    import->seen.end_ns = MAX(import->seen.end_ns, time_ns);
}

static inline const FfThread *ff_get_thread(const FfContext *context, guint index)
{
    return &g_array_index(context->profile->threads, FfThread, index);
}

/* Whether `index` is below `count`. If it is not, and not HL_NONE either, it counts as damage. */
static inline bool ff_check_index(const FfContext *context, uint32_t index, uint32_t count)
{
    if (G_UNLIKELY(index >= count && index != HL_NONE))
        context->import->n_bad_indices++;
    return index < count;
}

/* One of the thread's strings or of the shared ones; NULL for none. `thread` may be NULL. */
static inline const char *ff_get_string(const FfContext *context, const FfThread *thread,
                                        uint32_t index)
{
    const GPtrArray *strings = thread && thread->tables.strings ? thread->tables.strings
                                                                : context->profile->shared.strings;
    return ff_check_index(context, index, FF_LENGTH(strings)) && strings ? strings->pdata[index]
                                                                         : NULL;
}

/* Files without a list of categories have bit flags in their place, which mean nothing here. */
static inline HlCategoryId ff_get_category(const FfContext *context, uint32_t index)
{
    return index < context->categories->len
               ? g_array_index(context->categories, HlCategoryId, index)
               : HL_CATEGORY_DEFAULT;
}
