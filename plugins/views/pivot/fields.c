/* The fields of markers and events: which there are, and their values for the keys and series. */
#include "pivot.h"

#include <math.h>

enum {
    EVENTS_PER_REPORT = 1 << 14,
};

char *field_dup_choice(const char *prefix, const char *field)
{
    g_autoptr(GString) escaped = g_string_new(field);
    g_string_replace(escaped, "%", "%25", 0);
    g_string_replace(escaped, ",", "%2C", 0);
    return g_strjoin(":", prefix, escaped->str, NULL);
}

/* Some formats give a number only as text. */
static HlFieldNumber read_number(const HlMarker *marker, uint32_t index)
{
    if (marker->numbers && marker->numbers[index].is_number)
        return marker->numbers[index];
    const char *text = marker->fields[index].value;
    if (!text || !*text || text[strspn(text, "0123456789+-.eE")])
        return (HlFieldNumber){0};
    char *end = NULL;
    double value = g_ascii_strtod(text, &end);
    return (HlFieldNumber){!*end, HL_UNIT_COUNT, value};
}

static void add_field(GPtrArray *fields, GHashTable *seen, const char *key)
{
    if (g_hash_table_add(seen, (void *)key))
        g_ptr_array_add(fields, (void *)key);
}

GPtrArray *fields_list(HlSnapshot *snapshot, const HlChoices *choices, bool only_numbers)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    const HlOptions *options = hl_choices_get_options(choices);
    const char *name = options ? hl_options_get_text(options, HL_EVENT_KIND_OPTION) : "";
    GPtrArray *fields = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (HlMarkerId id = 0; !*name && id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        for (uint32_t i = 0; i < marker->n_fields; i++) {
            if (!only_numbers || read_number(marker, i).is_number)
                add_field(fields, seen, marker->fields[i].key);
        }
    }
    if (options && !*name)
        return fields;
    const HlEventLog *log = hl_profile_get_events(profile);
    HlEventKindId chosen = options ? hl_event_log_find_kind(log, name) : HL_NONE;
    for (HlEventKindId id = 0; id < log->n_kinds; id++) {
        const HlEventKind *kind = log->kinds[id];
        for (uint32_t i = 0; (!options || id == chosen) && i < kind->n_fields; i++) {
            if (!only_numbers || hl_value_type_is_number(kind->fields[i].type))
                add_field(fields, seen, kind->fields[i].key);
        }
    }
    return fields;
}

uint32_t marker_find_field(const HlMarker *marker, const char *key)
{
    for (uint32_t i = 0; i < marker->n_fields; i++) {
        if (g_str_equal(marker->fields[i].key, key))
            return i;
    }
    return HL_NONE;
}

void fields_measure_markers(Pivot *pivot)
{
    uint32_t count = hl_profile_count_markers(pivot->profile);
    for (Series *series = pivot->series; series < pivot->series + pivot->n_series; series++) {
        series->values = series->field ? g_new(double, count + 1) : NULL;
        for (HlMarkerId id = 0; series->field && id < count; id++) {
            const HlMarker *marker = hl_profile_get_marker(pivot->profile, id);
            uint32_t i = marker_find_field(marker, series->field);
            HlFieldNumber number = i == HL_NONE ? (HlFieldNumber){0} : read_number(marker, i);
            series_set(series, id, number.is_number ? number.value : (double)NAN, number.unit);
        }
    }
}

static GArray *list_events(const Pivot *pivot)
{
    const HlEventLog *log = pivot->log;
    GArray *events = g_array_new(FALSE, FALSE, sizeof(HlEventId));
    for (HlEventId id = 0; id < log->count; id++) {
        if (log->kinds[log->kind[id]] != pivot->kind)
            continue;
        HlTimeRange time = {log->time_ns[id], log->time_ns[id] + MAX(log->duration_ns[id], 0)};
        if (hl_snapshot_keeps(pivot->snapshot, log->process[id], log->thread[id], time))
            g_array_append_val(events, id);
    }
    return events;
}

/* Equal texts get one pointer, which lasts. */
static const char *keep_text(Pivot *pivot, const HlValue *value)
{
    return value ? g_string_chunk_insert_const(pivot->texts, value->text) : NULL;
}

static void take_event(Pivot *pivot, const HlEventReader *reader, uint32_t index)
{
    HlEventId event = pivot_get_event(pivot, index);
    for (Key *key = pivot->keys; key < pivot->keys + pivot->n_keys; key++) {
        if (key->kind == KEY_PROCESS || key->kind == KEY_THREAD)
            key->values[index] =
                (key->kind == KEY_PROCESS ? pivot->log->process : pivot->log->thread)[event];
        else
            key->values[index] = key_number_text(
                key, key->field ? keep_text(pivot, hl_event_reader_find(reader, key->field))
                                : pivot->kind->name);
    }
    for (Series *series = pivot->series; series < pivot->series + pivot->n_series; series++) {
        const HlValue *value = series->field ? hl_event_reader_find(reader, series->field) : NULL;
        if (value && hl_value_type_is_number(value->type))
            series_set(series, index, value->real, value->unit);
        else if (!series->field && pivot->log->duration_ns[event] >= 0)
            series_set(series, index, (double)pivot->log->duration_ns[event], HL_UNIT_NANOSECONDS);
        else
            series_set(series, index, NAN, HL_UNIT_COUNT);
    }
}

bool fields_read_events(Pivot *pivot, GCancellable *cancellable)
{
    pivot->events = list_events(pivot);
    uint32_t count = pivot->events->len;
    bool needs_fields = false;
    for (Key *key = pivot->keys; key < pivot->keys + pivot->n_keys; key++) {
        key->values = g_new(uint32_t, count + 1);
        needs_fields |= key->field != NULL;
    }
    for (Series *series = pivot->series; series < pivot->series + pivot->n_series; series++) {
        series->values = g_new(double, count + 1);
        needs_fields |= series->field != NULL;
    }
    g_autoptr(HlEventReader) reader = hl_event_reader_new();
    for (uint32_t i = 0; i < count; i++) {
        if (i % EVENTS_PER_REPORT == 0 && !hl_report_progress(cancellable, (double)i / count))
            return false;
        if (needs_fields)
            hl_event_reader_read(reader, pivot->log, pivot_get_event(pivot, i), &(uint32_t){0});
        take_event(pivot, reader, i);
    }
    return true;
}
