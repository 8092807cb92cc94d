/* See notes.h. */
#include "notes.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

static void add_note(HlBuilder *builder, const char *kind, double share, const char *title,
                     const char *cause, const char *remedy)
{
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), kind, title, cause, remedy, share});
}

/* A count as ngettext takes it. */
static gulong for_plural(uint64_t count)
{
    return (gulong)MIN(count, G_MAXUINT32);
}

static void explain_damage(const EtlSurvey *survey, bool is_unfinished, HlBuilder *builder)
{
    const EtlDamage *damage = &survey->damage;
    if (damage->n_damaged_bytes > 0) {
        g_autofree char *cause = g_strdup_printf(
            _("Some of its buffers make no sense, and %s of them is left out. The rest is shown."),
            hl_format_weight(HL_UNIT_BYTES, (int64_t)damage->n_damaged_bytes).text);
        add_note(builder, "damaged", 0, _("The file is damaged"), cause,
                 _("Copy the file again, or record again."));
    } else if (damage->is_cut && !is_unfinished) {
        add_note(builder, "cut-short", 0, _("The file is cut short"),
                 _("Every whole buffer is shown, but later ones are missing. Names of processes, "
                   "modules and methods, and cached stacks, may be lost with them."),
                 _("Copy the file again, or check that the disk had room for the recording."));
    }
    if (is_unfinished)
        add_note(builder, "cut-short", 0, _("The recording was not finished"),
                 _("The recorder is still running, or the machine stopped. What it had written is "
                   "shown, but the closing list of processes, modules and methods is missing."),
                 _("Stop the recording with “wpr -stop”, and open the file that this writes."));

    uint64_t n_records = damage->n_damaged_records + survey->journal.n_damaged;
    if (n_records > 0) {
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%s record is too short or holds an impossible value, and is left out.",
                        "%s records are too short or hold impossible values, and are left out.",
                        for_plural(n_records)),
            hl_format_count((int64_t)n_records).text);
        add_note(builder, "damaged", 0, _("Some records cannot be read"), cause, NULL);
    }
}

static void explain_losses(uint64_t n_events, uint64_t n_buffers, HlBuilder *builder)
{
    if (n_events == 0 && n_buffers == 0)
        return;
    g_autofree char *cause = g_strdup_printf(
        _("Windows dropped events before it could write them (single events: %s, whole buffers: "
          "%s). Samples, stacks or names may be missing."),
        hl_format_count((int64_t)n_events).text, hl_format_count((int64_t)n_buffers).text);
    add_note(
        builder, "lost-events", 0, _("Events were lost"), cause,
        _("Record fewer kinds of event, or with larger buffers (PerfView /BufferSizeMB:1024)."));
}

static void explain_coverage(const EtlCoverage *coverage, HlBuilder *builder)
{
    const int64_t negligible_ns = 100000000;
    if (!coverage->may_have_wrapped || coverage->incomplete_ns < negligible_ns)
        return;
    g_autofree char *cause = g_strdup_printf(
        _("For the first %s, some CPUs have no events, as when a recorder keeps only the newest. "
          "Samples may be missing there, and no waits or committed memory are counted."),
        hl_format_weight(HL_UNIT_NANOSECONDS, coverage->incomplete_ns).text);
    add_note(builder, "incomplete-start", 0, _("The start of the trace is incomplete"), cause,
             _("Select the time after that, or record with “wpr -start CPU -filemode”."));
}

static void explain_keys(const EtlJoin *join, HlBuilder *builder)
{
    const char *remedy = _("Open the recording as it was before it was filtered or cut, or record "
                           "without stack caching (PerfView /StackCompression:false).");
    if (join->distrusts_keys) {
        add_note(
            builder, "broken-stack-keys", 0, _("Cached stacks are left out"),
            _("Many samples refer to cached stacks that cannot be theirs, so no cached stack "
              "is used. Those samples show where the time went, but not who called that code."),
            remedy);
    } else if (join->n_broken_keys > 0) {
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(
                GETTEXT_PACKAGE,
                "%s reference to a cached stack leads nowhere, so some callers are missing.",
                "%s references to cached stacks lead nowhere, so some callers are missing.",
                for_plural(join->n_broken_keys)),
            hl_format_count((int64_t)join->n_broken_keys).text);
        add_note(builder, "broken-stack-keys", 0, _("Some cached stacks are missing"), cause,
                 remedy);
    }
}

static void explain_samples(const EtlSurvey *survey, const EtlJoin *join, const EtlTally *tally,
                            HlBuilder *builder)
{
    const char *how_to_record = _("As an administrator, run “wpr -start CPU”, use the program, and "
                                  "run “wpr -stop trace.etl”. Or record with “PerfView collect”.");
    bool is_partial = survey->damage.is_cut || survey->damage.n_damaged_bytes > 0;
    if (survey->n_samples == 0 && survey->first_sample_ticks <= survey->last_sample_ticks)
        add_note(builder, "no-samples", 0, _("The trace has no CPU samples"),
                 _("Every CPU was idle whenever it was sampled."),
                 _("Record while the program is busy."));
    else if (survey->n_samples == 0 && is_partial)
        add_note(builder, "no-samples", 0, _("The trace has no CPU samples"),
                 _("There are none in the part of the file that can be read."),
                 _("Copy the file again, or record again."));
    else if (survey->n_samples == 0)
        add_note(builder, "no-samples", 0, _("The trace has no CPU samples"),
                 _("CPU sampling was not on."),
                 _("The view Events lists what it holds. For samples, run “wpr -start CPU” as an "
                   "administrator, use the program, and run “wpr -stop trace.etl”."));
    else if (tally->n_with_stack == 0 && join->n_key_uses == 0)
        add_note(builder, "no-stacks", 1, _("The recording has no stacks"),
                 _("Samples show where the time went, but not who called that code."),
                 how_to_record);
    if (tally->n_cut > 0)
        add_note(builder, "cut-stacks", (double)tally->n_cut / (double)survey->n_samples,
                 _("Deep stacks lost their roots"),
                 _("Windows stops at 192 frames, so the outermost callers are missing."), NULL);
}

void etl_add_notes(const EtlRecording *recording, const EtlSurvey *survey,
                   const EtlBinaries *binaries, const EtlJoin *join, const EtlTally *tally,
                   HlBuilder *builder)
{
    uint64_t n_lost_events = 0;
    uint64_t n_lost_buffers = 0;
    bool is_unfinished = false;
    for (guint i = 0; i < recording->files->len; i++) {
        const EtlFile *file = recording->files->pdata[i];
        n_lost_events += file->n_lost_events;
        n_lost_buffers += file->n_lost_buffers;
        is_unfinished |= file->end_filetime == 0;
    }
    for (guint i = 0; i < recording->failures->len; i++)
        add_note(builder, "unread-file", 0, _("A file of the recording is left out"),
                 recording->failures->pdata[i], NULL);
    explain_damage(survey, is_unfinished, builder);
    explain_losses(n_lost_events, n_lost_buffers, builder);
    explain_coverage(&survey->coverage, builder);
    explain_keys(join, builder);
    explain_samples(survey, join, tally, builder);
    if (etl_transfers_lack_files(survey->transfers))
        add_note(builder, "unread-file-operations", 0, _("Operations on files are not read yet"),
                 _("The trace has very many. Until they are read, waits and the summary know only "
                   "of disks and the network."),
                 _("Open the view I/O, or convert the trace to a .hotloupe file."));
    if (survey->n_samples > 0 && etl_binaries_lack_ids(binaries))
        add_note(builder, "not-merged", 0, _("The trace does not name its PDBs"),
                 _("It was not merged, so symbols are found only through the binaries themselves."),
                 _("On the machine that recorded it, run “wpr -merge” or “PerfView merge”."));
}
