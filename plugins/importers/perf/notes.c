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
static gulong for_plural(double count)
{
    return count < G_MAXUINT32 ? (gulong)count : G_MAXUINT32;
}

static HlLabel spell(double count)
{
    return hl_format_count((int64_t)MIN(count, 1e18));
}

static void explain_end(const PerfRecording *recording, const PerfSurvey *survey,
                        HlBuilder *builder)
{
    if (survey->end.kind == PERF_END_DAMAGED) {
        g_autofree char *cause = g_strdup_printf(
            _("Its records stop making sense near byte %.0f of %.0f. What comes before is shown."),
            (double)survey->end.offset, (double)recording->file_size);
        add_note(builder, "damaged", 0, _("The file is damaged"), cause,
                 _("Copy the file again, or record again."));
    }
    if (recording->is_unfinished) {
        add_note(builder, "cut-short", 0, _("The recording was not finished"),
                 _("perf was killed, or is still running. The samples that it had written are "
                   "shown, but its list of build ids is missing."),
                 _("Stop perf with Ctrl+C or SIGTERM, and wait for it to exit."));
    } else if (survey->end.kind == PERF_END_CUT && !recording->is_live) {
        add_note(builder, "cut-short", 0, _("The file is cut short"),
                 _("It ends in the middle of its records. Every whole sample is shown, but later "
                   "ones are missing, and build ids may be too."),
                 _("Copy the file again, or check that the disk had room for the recording."));
    } else if (recording->lacks_features) {
        add_note(builder, "cut-short", 0, _("The file is cut short"),
                 _("It ends after its samples, so build ids and event names may be missing."),
                 _("Copy the file again, or check that the disk had room for the recording."));
    }
    if (survey->n_unreadable > 0) {
        double count = (double)survey->n_unreadable;
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "%s record does not fit the events that the file lists, and is left out.",
                        "%s records do not fit the events that the file lists, and are left out.",
                        for_plural(count)),
            spell(count).text);
        add_note(builder, "damaged", count / (count + (double)survey->n_samples),
                 _("Some records cannot be read"), cause, NULL);
    }
}

static void explain_losses(const PerfRecording *recording, const PerfSurvey *survey,
                           HlBuilder *builder)
{
    double n_samples = (double)survey->n_samples;
    if (survey->n_lost > 0) {
        g_autofree char *cause = g_strdup_printf(
            recording->is_live
                ? g_dngettext(GETTEXT_PACKAGE,
                              "%s sample was dropped, because reading and unwinding fell behind.",
                              "%s samples were dropped, because reading and unwinding fell behind.",
                              for_plural(survey->n_lost))
                : g_dngettext(GETTEXT_PACKAGE, "%s sample was dropped before perf could write it.",
                              "%s samples were dropped before perf could write them.",
                              for_plural(survey->n_lost)),
            spell(survey->n_lost).text);
        add_note(builder, "lost-samples", survey->n_lost / (survey->n_lost + n_samples),
                 _("Samples were lost"), cause,
                 recording->is_live
                     ? _("Record fewer samples a second, or a smaller part of the stack.")
                     : _("Record with a larger buffer (-m 16M) or at a lower frequency (-F)."));
    }
    if (survey->n_throttles > 0) {
        double count = (double)survey->n_throttles;
        g_autofree char *cause = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE,
                        "The kernel paused sampling %s time, because samples came too fast.",
                        "The kernel paused sampling %s times, because samples came too fast.",
                        for_plural(count)),
            spell(count).text);
        add_note(builder, "throttled",
                 survey->n_throttled / MAX(survey->n_throttled + n_samples, 1),
                 _("Sampling was throttled"), cause,
                 _("Record at a lower frequency (-F), or raise "
                   "kernel.perf_event_max_sample_rate."));
    }
    if (survey->has_partial_mappings)
        add_note(builder, "partial-mappings", 0, _("Some modules are missing"),
                 _("perf ran out of time while it listed what a running process had loaded, so "
                   "some of its samples may have no module."),
                 _("Record with a longer --proc-map-timeout."));
}

static void explain_stacks(const PerfSurvey *survey, HlBuilder *builder)
{
    double n_samples = (double)survey->n_samples;
    if (survey->n_samples > 0 && survey->n_without_chain == survey->n_samples &&
        !survey->has_stack_copies)
        add_note(builder, "no-stacks", 1, _("The recording has no stacks"),
                 _("Samples show where the time went, but not who called that code."),
                 _("Build with -fno-omit-frame-pointer and record with -g, or record with "
                   "--call-graph dwarf."));
    if (survey->n_with_branch_stack > 0)
        add_note(builder, "lbr-stacks", (double)survey->n_with_branch_stack / n_samples,
                 _("LBR stacks are not read"),
                 _("The callers in user code are in branch records (--call-graph lbr), which are "
                   "not read."),
                 _("Open the output of “perf script”, or build with -fno-omit-frame-pointer and "
                   "record with -g."));
}

static void explain_unread(const PerfRecording *recording, const PerfSurvey *survey,
                           HlBuilder *builder)
{
    if (survey->has_hardware_trace)
        add_note(builder, "hardware-trace", 0, _("The hardware trace is not read"),
                 _("The recording holds AUX data, such as Intel PT, CoreSight or Arm SPE. Only "
                   "its ordinary samples are shown."),
                 _("Turn the trace into samples with “perf inject --itrace”."));
    if (recording->is_folder_header)
        add_note(builder, "threads-folder", 0, _("The samples are in other files"),
                 _("This is the header of a folder made by “perf record --threads”. The samples "
                   "in the files beside it are not read."),
                 _("Open the output of “perf script -i FOLDER”, or record without --threads."));
    if (perf_own_symbols_are_partial(recording->own_symbols))
        add_note(builder, "embedded-symbols", 0, _("Some of simpleperf’s symbols are not read"),
                 _("The symbol tables in the file are damaged, or too large. Some functions have "
                   "names only if their binaries are found."),
                 NULL);
}

static void explain_times(const PerfSurvey *survey, HlBuilder *builder)
{
    const PerfRings *rings = &survey->rings;
    int64_t start_ns = survey->has_switches ? rings->oldest_ns : survey->first_sample_ns;
    if (rings->complete_from_ns > start_ns) {
        g_autofree char *cause = g_strdup_printf(
            _("With --overwrite, each CPU keeps only its newest records. For the first %s, samples "
              "are missing, and no waits are counted."),
            hl_format_weight(HL_UNIT_NANOSECONDS, rings->complete_from_ns - start_ns).text);
        add_note(builder, "incomplete-start", 0, _("The start of the trace is incomplete"), cause,
                 _("Select the time after that, or record with a larger buffer (-m 16M)."));
    }
    if (survey->n_wait_totals > 0)
        add_note(builder, "untimed-waits", 0, _("Some waits have no times"),
                 _("With --off-cpu, perf adds up the waits of each stack. These sums stand at the "
                   "end of the trace, so a range of time has either all of them or none."),
                 _("Record with -g --switch-events -e cpu-clock -e context-switches/period=1/."));
}

static bool takes_samples(const PerfEvents *events)
{
    for (uint32_t i = 0; i < perf_events_count(events); i++) {
        const PerfEvent *event = perf_events_get(events, i);
        if (!perf_event_is_dummy(event) && event->period > 0)
            return true;
    }
    return false;
}

static bool samples_running_code(const PerfEvents *events)
{
    for (uint32_t i = 0; i < perf_events_count(events); i++) {
        const PerfEvent *event = perf_events_get(events, i);
        if (perf_event_is_clock(event) ||
            (event->type != PERF_TYPE_SOFTWARE && event->type != PERF_TYPE_TRACEPOINT &&
             event->type != PERF_TYPE_BREAKPOINT))
            return true;
    }
    return false;
}

/* Says nothing where the usual advice is right, which is to record a busier program. */
static void explain_no_samples(const PerfRecording *recording, const PerfSurvey *survey,
                               HlBuilder *builder)
{
    const char *cause = NULL;
    const char *remedy = _("To sample CPU time, record with “perf record -g PROGRAM”.");
    if (recording->is_folder_header) {
        cause = _("The samples are in the other files of its folder.");
        remedy = _("Open the output of “perf script -i FOLDER”, or record without --threads.");
    } else if (survey->has_hardware_trace) {
        cause = _("It holds only a hardware trace.");
        remedy = _("Turn the trace into samples with “perf inject --itrace”.");
    } else if (recording->is_unfinished || survey->end.kind != PERF_END_WHOLE ||
               survey->n_unreadable > 0) {
        cause = _("There are none in the part of the file that can be read.");
        remedy = _("Copy the file again, or record again.");
    } else if (!takes_samples(recording->events)) {
        cause = _("Sampling was not on.");
    } else if (!samples_running_code(recording->events)) {
        cause = _("The events that were recorded did not happen.");
    }
    if (cause)
        add_note(builder, "no-samples", 0, _("No samples"), cause, remedy);
}

void perf_add_notes(const PerfRecording *recording, const PerfSurvey *survey, HlBuilder *builder)
{
    explain_end(recording, survey, builder);
    explain_losses(recording, survey, builder);
    explain_stacks(survey, builder);
    explain_unread(recording, survey, builder);
    explain_times(survey, builder);
    if (survey->n_samples == 0)
        explain_no_samples(recording, survey, builder);
}
