/* The importer of Linux perf.data. The records are read twice, in pieces: a survey collects tasks
 * and mappings, which are applied in order of time, and then each sample finds those of its own
 * time. */
#include "exit-status.h"
#include "jitdump.h"
#include "mappings.h"
#include "marker-files.h"
#include "notes.h"
#include "samples.h"
#include "switches.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

/* The survey's share of the time. */
#define SURVEY_PROGRESS 0.2

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    static const char *const magics[] = {PERF_MAGIC, PERF_MAGIC_BIG_ENDIAN, PERF_MAGIC_OBSOLETE,
                                         PERF_MAGIC_OBSOLETE_BIG_ENDIAN};
    for (size_t i = 0; i < G_N_ELEMENTS(magics) && length >= PERF_MAGIC_BYTES; i++) {
        if (memcmp(head, magics[i], PERF_MAGIC_BYTES) == 0)
            return HL_PROBE_CERTAIN;
    }
    return HL_PROBE_NO;
}

static void apply_changes(const PerfRecording *recording, const PerfSurvey *survey,
                          PerfTasks *tasks, HlBuilder *builder)
{
    PerfMappings mappings;
    perf_mappings_init(&mappings, recording, survey, tasks, builder);
    for (guint i = 0; i < survey->changes.list->len; i++) {
        const PerfChange *change = &g_array_index(survey->changes.list, PerfChange, i);
        if (change->type == PERF_RECORD_MMAP || change->type == PERF_RECORD_KSYMBOL ||
            change->type == PERF_CHANGE_JIT_CODE) {
            perf_mappings_apply(&mappings, change);
        } else {
            perf_tasks_apply(tasks, change);
            perf_mappings_follow_task(&mappings, change);
        }
    }
    perf_mappings_clear(&mappings);
}

static bool read_recording(HlSource *source, HlBuilder *builder, GError **error)
{
    hl_source_set_progress(source, 0);
    g_autoptr(PerfRecording) recording = perf_recording_open(source, error);
    if (!recording)
        return false;
    g_autoptr(PerfSurvey) survey = perf_survey_new(recording, SURVEY_PROGRESS, error);
    if (!survey)
        return false;
    if (perf_events_count(recording->events) == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It ends, or is damaged, before it says what was recorded."));
        return false;
    }

    g_autoptr(PerfTasks) tasks = perf_tasks_new(recording, builder);
    g_autoptr(PerfStacks) stacks = perf_stacks_new(builder);
    perf_jitdump_add_changes(recording, survey, builder);
    apply_changes(recording, survey, tasks, builder);
    if (!perf_read_samples(recording, survey, tasks, stacks, builder, SURVEY_PROGRESS, error))
        return false;
    perf_marker_files_read(recording, survey, tasks, builder);
    perf_read_exit_status(recording, builder);
    perf_add_notes(recording, survey, builder);
    perf_switches_explain(recording, survey, builder);
    perf_cuts_explain(perf_stacks_get_cuts(stacks), survey->n_samples, builder);
    return true;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "perf",
    .name = N_("Linux perf"),
    .patterns = (const char *const[]){"perf.data*", "*.data", "*.perf", NULL},
    .probe = probe,
    .read = read_recording,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "perf",
    .name = N_("Linux perf recordings"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
