/* The life of a profile, and reading its tables. */
#include "base/spares.h"
#include "model/event-log.h"
#include "model/profile-private.h"

#include <glib/gi18n-lib.h>

HlProfile *hl_profile_new(const char *format, const char *path)
{
    HlProfile *profile = g_atomic_rc_box_new0(HlProfile);
    profile->strings = hl_texts_new();
    profile->format = hl_strings_add(profile->strings, format);
    profile->path = g_strdup(path);
    profile->machine.size = sizeof profile->machine;
    profile->label_sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    profile->bodies = g_ptr_array_new_with_free_func(g_free);
    profile->other_members = g_ptr_array_new_with_free_func(g_free);
    return profile;
}

static void profile_clear(void *data)
{
    HlProfile *profile = data;
    for (uint32_t i = 0; i < profile->metrics.count; i++) {
        HlMetricStore *store = &HL_AT(&profile->metrics, HlMetricStore, i);
        hl_vector_clear(&store->time_ns);
        hl_vector_clear(&store->thread);
        hl_vector_clear(&store->stack);
        hl_vector_clear(&store->weight);
        hl_vector_clear(&store->cpu);
        hl_vector_clear(&store->labels);
        hl_vector_clear(&store->freed_ns);
    }
    for (uint32_t i = 0; i < profile->counters.count; i++) {
        HlCounterStore *store = &HL_AT(&profile->counters, HlCounterStore, i);
        hl_vector_clear(&store->time_ns);
        hl_vector_clear(&store->value);
    }
    for (uint32_t i = 0; i < profile->schedules.count; i++) {
        HlScheduleStore *store = &HL_AT(&profile->schedules, HlScheduleStore, i);
        hl_vector_clear(&store->time_ns);
        hl_vector_clear(&store->state);
        hl_vector_clear(&store->waker);
        hl_vector_clear(&store->waker_stack);
    }
    HlVector *tables[] = {&profile->processes,  &profile->threads, &profile->modules,
                          &profile->frames,     &profile->stacks,  &profile->metrics,
                          &profile->markers,    &profile->fields,  &profile->counters,
                          &profile->categories, &profile->notes,   &profile->missed_binaries,
                          &profile->schedules,  &profile->numbers, &profile->transfers};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        hl_vector_clear(tables[i]);
    g_clear_pointer(&profile->events, hl_event_store_free);
    g_clear_pointer(&profile->marker_events, hl_event_store_free);
    hl_attachment_clear(&profile->name_cache);
    hl_attachment_clear(&profile->saved_symbols);
    hl_attachment_clear(&profile->saved_sources);
    hl_attachment_clear(&profile->saved_work);
    hl_texts_free(profile->strings);
    g_free(profile->path);
    g_ptr_array_unref(profile->other_members);
    g_ptr_array_unref(profile->label_sets);
    g_ptr_array_unref(profile->bodies);
    g_free(profile->first_copies);
    g_free(profile->marker_index);
    g_free(profile->rule_categories);
    hl_spares_free();
}

HlProfile *hl_profile_ref(HlProfile *profile)
{
    return g_atomic_rc_box_acquire(profile);
}

void hl_profile_unref(HlProfile *profile)
{
    g_atomic_rc_box_release_full(profile, profile_clear);
}

HlTimeRange hl_profile_match_range(const HlProfile *profile, HlTimeRange range,
                                   const HlProfile *other)
{
    int64_t shift_ns = hl_profiles_are_of_one_recording(profile, other)
                           ? profile->origin_ns - other->origin_ns
                           : 0;
    return (HlTimeRange){range.start_ns + (range.start_ns == HL_TIME_MIN ? 0 : shift_ns),
                         range.end_ns + (range.end_ns == HL_TIME_MAX ? 0 : shift_ns)};
}

const char *hl_profile_get_format(const HlProfile *profile)
{
    return profile->format;
}

const char *hl_profile_get_path(const HlProfile *profile)
{
    return profile->path;
}

char *hl_profile_dup_name(const HlProfile *profile)
{
    return profile->is_member_chosen
               ? g_strdup(profile->member)
               : g_filename_display_basename(profile->path ? profile->path : "-");
}

char *hl_profile_dup_location(const HlProfile *profile)
{
    return g_strjoin("/", profile->path ? profile->path : "-",
                     profile->is_member_chosen ? profile->member : NULL, NULL);
}

const char *hl_profile_get_member(const HlProfile *profile)
{
    return profile->member;
}

const GPtrArray *hl_profile_get_other_members(const HlProfile *profile)
{
    return profile->other_members;
}

bool hl_profile_get_exit_status(const HlProfile *profile, int64_t *status)
{
    *status = profile->exit_status;
    return profile->has_exit_status;
}

int64_t hl_profile_get_duration(const HlProfile *profile)
{
    return profile->duration_ns;
}

/* Defines hl_profile_count_TABLE() and hl_profile_get_ROW(). A `Store` starts with its `Row`. */
#define DEFINE_TABLE(table, row, Row, Store)                                                       \
    uint32_t hl_profile_count_##table(const HlProfile *profile)                                    \
    {                                                                                              \
        return profile->table.count;                                                               \
    }                                                                                              \
    const Row *hl_profile_get_##row(const HlProfile *profile, uint32_t id)                         \
    {                                                                                              \
        g_return_val_if_fail(id < profile->table.count, NULL);                                     \
        return (const Row *)&HL_AT(&profile->table, Store, id);                                    \
    }

DEFINE_TABLE(processes, process, HlProcess, HlProcess)
DEFINE_TABLE(threads, thread, HlThread, HlThread)
DEFINE_TABLE(modules, module, HlModule, HlModule)
DEFINE_TABLE(frames, frame, HlFrame, HlFrame)
DEFINE_TABLE(metrics, metric, HlMetric, HlMetricStore)
DEFINE_TABLE(markers, marker, HlMarker, HlMarker)
DEFINE_TABLE(counters, counter, HlCounter, HlCounterStore)
DEFINE_TABLE(notes, note, HlNote, HlNote)

HlModuleId hl_profile_get_first_copy(const HlProfile *profile, HlModuleId module)
{
    return module < profile->modules.count ? profile->first_copies[module] : HL_NONE;
}

uint32_t hl_profile_count_stacks(const HlProfile *profile)
{
    return profile->stacks.count;
}

const HlStack *hl_profile_get_stacks(const HlProfile *profile)
{
    return profile->stacks.data;
}

const HlSchedule *hl_profile_get_schedule(const HlProfile *profile, HlThreadId thread)
{
    return thread < profile->schedules.count
               ? &HL_AT(&profile->schedules, HlScheduleStore, thread).schedule
               : NULL;
}

HlMetricId hl_profile_find_metric(const HlProfile *profile, const char *name)
{
    for (HlMetricId id = 0; id < profile->metrics.count; id++) {
        if (g_str_equal(hl_profile_get_metric(profile, id)->name, name))
            return id;
    }
    return HL_NONE;
}

HlMetricId hl_profile_find_span_metric(const HlProfile *profile, const char *name)
{
    for (HlMetricId id = profile->metrics.count; id-- > 0;) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        if (metric->has_spans && g_str_has_prefix(metric->name, name))
            return id;
    }
    return HL_NONE;
}

HlMetricId hl_profile_get_default_metric(const HlProfile *profile)
{
    HlMetricId first_with_samples = HL_NONE;
    for (HlMetricId id = 0; id < profile->metrics.count; id++) {
        const HlMetric *metric = hl_profile_get_metric(profile, id);
        if (metric->count > 0 && metric->is_cpu_time)
            return id;
        if (metric->count > 0 && first_with_samples == HL_NONE)
            first_with_samples = id;
    }
    return first_with_samples == HL_NONE ? 0 : first_with_samples;
}

uint32_t hl_profile_count_categories(const HlProfile *profile)
{
    return HL_CATEGORY_FIRST_OWN + profile->categories.count;
}

const char *hl_profile_get_category_key(const HlProfile *profile, HlCategoryId id)
{
    static const char *const names[HL_CATEGORY_FIRST_OWN] = {
        N_("Other"), N_("Application"), N_("Library"), N_("System"), N_("Kernel"), N_("Managed"),
        N_("GC"),    N_("JIT"),         N_("Runtime"), N_("Red"),    N_("Orange"), N_("Green"),
        N_("Teal"),  N_("Purple"),      N_("Pink"),    N_("Brown"),
    };
    g_return_val_if_fail(id < hl_profile_count_categories(profile), "");
    return id < HL_CATEGORY_FIRST_OWN
               ? names[id]
               : HL_AT(&profile->categories, const char *, id - HL_CATEGORY_FIRST_OWN);
}

const char *hl_profile_get_category_name(const HlProfile *profile, HlCategoryId id)
{
    static const char *const of_rules[] = {
        N_("Allocation"), N_("Copying"), N_("Locking"),    N_("Page faults"),
        N_("File I/O"),   N_("Network"), N_("Exceptions"), NULL};
    const char *key = hl_profile_get_category_key(profile, id);
    return id < HL_CATEGORY_FIRST_OWN || g_strv_contains(of_rules, key) ? _(key) : key;
}

const HlNote *hl_profile_find_note(const HlProfile *profile, const char *kind)
{
    for (uint32_t i = 0; i < profile->notes.count; i++) {
        if (g_str_equal(hl_profile_get_note(profile, i)->kind, kind))
            return hl_profile_get_note(profile, i);
    }
    return NULL;
}

uint32_t hl_times_bisect(const int64_t *times, uint32_t count, int64_t time_ns)
{
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (times[middle] < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
