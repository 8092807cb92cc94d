/* What the views of counters share. */
#pragma once

#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>

/* For each process, whether the filter keeps any of its threads, and so its counters. */
static inline bool *list_kept_processes(const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    bool *is_kept = g_new0(bool, hl_profile_count_processes(profile) + 1);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        is_kept[hl_profile_get_thread(profile, id)->process] |=
            hl_snapshot_keeps_thread(snapshot, id);
    return is_kept;
}

/* The labels of a lazy table's cells, which must last as long as it does. For any thread. */
typedef struct {
    GMutex lock;
    GStringChunk *texts;
} CellLabels;

static inline void cell_labels_init(CellLabels *labels)
{
    g_mutex_init(&labels->lock);
    labels->texts = g_string_chunk_new(1024);
}

static inline void cell_labels_clear(CellLabels *labels)
{
    g_mutex_clear(&labels->lock);
    g_string_chunk_free(labels->texts);
}

static inline void set_number(CellLabels *labels, HlCell *cell, int64_t number, HlLabel label)
{
    cell->number = number;
    g_mutex_lock(&labels->lock);
    cell->label = g_string_chunk_insert_const(labels->texts, label.text);
    g_mutex_unlock(&labels->lock);
}

static inline void set_unit(HlCell *cell, HlUnit unit)
{
    static const char *const units[][2] = {
        [HL_UNIT_COUNT] = {"count", N_("count")},
        [HL_UNIT_NANOSECONDS] = {"ns", N_("ns")},
        [HL_UNIT_BYTES] = {"bytes", N_("bytes")},
        [HL_UNIT_MILLIONTHS] = {"millionths", N_("millionths")},
        [HL_UNIT_BYTES_A_SECOND] = {"bytes/s", N_("bytes a second")}};
    cell->text = units[unit][0];
    cell->label = _(units[unit][1]);
}
