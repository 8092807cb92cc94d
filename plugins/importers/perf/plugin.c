/* The importer of Linux perf.data. The records are read twice, in pieces: a survey collects tasks
 * and mappings, which are applied in order of time, and then each sample finds those of its own
 * time. */
#include "live.h"
#include "reading.h"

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

static bool survey_file(PerfRecording *recording, PerfSurvey *survey, GError **error)
{
    g_autoptr(PerfRecords) records = perf_records_new(recording, 0, SURVEY_PROGRESS);
    for (PerfRecord record; perf_records_next(records, &record);) {
        if (!perf_survey_add(survey, &record, error))
            return false;
    }
    return perf_survey_finish(survey, records, error);
}

static bool read_recording(HlSource *source, HlBuilder *builder, GError **error)
{
    hl_source_set_progress(source, 0);
    g_autoptr(PerfRecording) recording = perf_recording_open(source, error);
    if (!recording)
        return false;
    g_autoptr(PerfSurvey) survey = perf_survey_new(recording);
    if (recording->is_live)
        return perf_read_live(recording, survey, builder, error);
    if (!survey_file(recording, survey, error))
        return false;
    g_autoptr(PerfReading) reading = perf_reading_new(recording, survey, builder);
    perf_reading_apply_changes(reading, HL_TIME_MAX);
    if (!perf_samples_read(reading->samples, SURVEY_PROGRESS, error))
        return false;
    perf_reading_finish(reading);
    return true;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "perf",
    .name = N_("Linux perf"),
    .patterns = (const char *const[]){"perf.data*", "*.data", "*.perf", NULL},
    .probe = probe,
    .read = read_recording,
    .can_be_live = true,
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
