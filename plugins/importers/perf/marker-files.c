/* See marker-files.h. */
#include "marker-files.h"

#include "side-files.h"

#include <glib/gi18n-lib.h>

static bool parse_line(char *line, HlMarker *marker)
{
    int64_t *times[] = {&marker->time.start_ns, &marker->time.end_ns};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
        char *space = strchr(line, ' ');
        if (!space)
            return false;
        *space = '\0';
        if (!g_ascii_string_to_signed(line, 10, 0, INT64_MAX, (gint64 *)times[i], NULL))
            return false;
        line = space + 1;
    }
    marker->name = line;
    return *line && marker->time.start_ns <= marker->time.end_ns;
}

/* Returns whether every line could be read. The last may be unfinished, if the program runs on. */
static bool add_markers(HlSource *source, HlTimeRange recorded, HlThreadId thread,
                        HlBuilder *builder)
{
    g_autoptr(HlLineReader) reader = hl_line_reader_new(source);
    g_autoptr(GError) error = NULL;
    bool is_whole = true;
    for (char *line; (line = hl_line_reader_next(reader, &(size_t){0}, &error)) &&
                     !hl_line_reader_is_unterminated(reader) && hl_builder_check(builder, NULL);) {
        HlMarker marker = {sizeof marker, .thread = thread};
        if (!parse_line(line, &marker))
            is_whole = false;
        else if (marker.time.start_ns >= recorded.start_ns && marker.time.end_ns <= recorded.end_ns)
            hl_builder_add_marker(builder, &marker);
    }
    return is_whole && !error;
}

/* From the first thing that the kernel stamped. */
static HlTimeRange get_recorded_time(const PerfSurvey *survey)
{
    HlTimeRange time = {survey->first_sample_ns, survey->last_ns};
    for (guint i = 0; i < survey->changes.list->len; i++) {
        int64_t time_ns = g_array_index(survey->changes.list, PerfChange, i).time_ns;
        time.start_ns = time_ns > 0 ? MIN(time.start_ns, time_ns) : time.start_ns;
    }
    return time;
}

void perf_marker_files_read(const PerfRecording *recording, const PerfSurvey *survey,
                            PerfTasks *tasks, HlBuilder *builder)
{
    bool is_timed = perf_events_get(recording->events, 0)->has_monotonic_times;
    HlTimeRange recorded = get_recorded_time(survey);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* names are interned */
    g_autofree char *cause = NULL;
    const char *remedy = NULL;
    for (guint i = 0; i < survey->changes.list->len; i++) {
        const PerfChange *change = &g_array_index(survey->changes.list, PerfChange, i);
        if (!perf_side_file_is_announced(change, "marker-[^/\\\\]*", ".txt") ||
            !g_hash_table_add(seen, (void *)change->name))
            continue;
        bool is_stale = false;
        g_autoptr(HlSource) source =
            is_timed ? perf_side_file_open(change, survey, builder, &is_stale) : NULL;
        HlThreadId thread =
            perf_tasks_find(tasks, change->pid, change->tid, change->time_ns).thread;
        if ((source && add_markers(source, recorded, thread, builder)) || cause)
            continue;
        if (!is_timed) {
            cause = g_strdup_printf(_("%s is not on the recording’s clock."), change->name);
            remedy = _("Record with -k mono.");
        } else if (source) {
            cause = g_strdup_printf(_("Some lines of %s are not “START END NAME”."), change->name);
        } else {
            cause = perf_side_file_explain(change->name, is_stale, &remedy);
        }
    }
    if (cause)
        hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), "marker-file",
                                               _("Some markers are missing"), cause, remedy});
}
