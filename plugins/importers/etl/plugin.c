/* The importer of Windows ETW traces. Much of what explains a sample is written after it, so the
 * records are read more than once, in pieces: a survey collects events, tasks and mappings, and
 * then stacks are joined to the events that own them. */
#include "exit-status.h"
#include "log.h"
#include "machine.h"
#include "mappings.h"
#include "notes.h"
#include "probe/reader.h"
#include "runtime.h"
#include "tasks.h"
#include "virtual-memory.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/plugin.h>

/* The survey's share of the time, and where the log's begins if all events are wanted. */
#define SURVEY_PROGRESS 0.25
#define LOG_PROGRESS 0.6

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return etl_file_detect(head, length) ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

/* A probe's clock is the performance counter, as is that of wpr's recordings. */
static void add_probes(const EtlRecording *recording, const EtlCoverage *coverage,
                       HlBuilder *builder)
{
    uint64_t start_ticks = MIN(recording->start_ticks, (uint64_t)recording->ticks_per_second << 28);
    ProbeHost host = {-etl_recording_to_ns(recording, (int64_t)start_ticks),
                      coverage->may_have_wrapped ? MAX(coverage->kernel.start_ns, 0) : 0};
    g_autoptr(ProbesBeside) probes = probes_beside_new(builder, &host);
    probes_beside_read(probes, HL_TIME_MAX, NULL);
    probes_beside_explain(probes);
}

static bool read_recording(HlSource *source, HlBuilder *builder, GError **error)
{
    hl_source_set_progress(source, 0);
    g_autoptr(EtlRecording) recording = etl_recording_open(source, error);
    g_autoptr(EtlSurvey) survey =
        recording ? etl_survey_new(recording, builder, SURVEY_PROGRESS, error) : NULL;
    if (!survey)
        return false;

    EtlJournal *journal = &survey->journal;
    etl_add_tasks(journal, &survey->coverage, builder);
    g_autoptr(EtlBinaries) binaries = etl_binaries_new(journal, builder);
    etl_add_mappings(journal, binaries, builder);
    g_autoptr(ClrPauses) pauses = clr_pauses_new(builder);
    g_autoptr(ClrActivity) activity =
        etl_start_activity(journal, &survey->coverage, pauses, builder);
    etl_add_machine(journal, builder);

    EtlJoin join;
    g_autoptr(EtlHalves) halves = etl_halves_new();
    if (!etl_join_stacks(recording, survey, halves, builder, SURVEY_PROGRESS,
                         survey->logs_all ? LOG_PROGRESS : 1, &join, error))
        return false;
    EtlTally tally = etl_add_samples(recording, survey, halves, activity, pauses, builder);
    clr_activity_flush(activity, HL_TIME_MAX);
    etl_transfers_add(survey->transfers, journal, builder);
    if (!etl_add_events(recording, survey, halves, builder, LOG_PROGRESS, error))
        return false;
    add_probes(recording, &survey->coverage, builder);
    etl_read_exit_status(source, builder);
    etl_add_notes(recording, survey, binaries, &join, &tally, builder);
    return true;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "etl",
    .name = N_("Windows ETW"),
    .patterns = (const char *const[]){"*.etl", "*.etl.zip", NULL},
    .probe = probe,
    .read = read_recording,
    .options = (const HlOption *const[]){&etl_memory_option, NULL},
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "etl",
    .name = N_("Windows ETW traces"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
