/* See notes.h. */
#include "notes.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/format.h>

static void add_note(HlBuilder *builder, const char *kind, double share, const char *title,
                     const char *cause, const char *remedy)
{
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), kind, title, cause, remedy, share});
}

static void explain_damage(const NettracePass *pass, HlBuilder *builder)
{
    if (pass->is_cut)
        add_note(builder, "cut-short", 0, _("The file is cut short"),
                 _("Every whole event is shown. The runtime lists its methods and assemblies last, "
                   "so their names may be missing."),
                 _("Let the recording stop before the program is killed, or copy the file again."));
    if (pass->n_damaged_bytes > 0 || pass->n_damaged_events > 0) {
        g_autofree char *cause = g_strdup_printf(
            _("What makes no sense is left out (single events: %s, other data: %s). The rest is "
              "shown."),
            hl_format_count((int64_t)pass->n_damaged_events).text,
            hl_format_weight(HL_UNIT_BYTES, (int64_t)pass->n_damaged_bytes).text);
        add_note(builder, "damaged", 0, _("The file is damaged"), cause,
                 _("Copy the file again, or record again."));
    }
    if (pass->n_lost_events > 0) {
        g_autofree char *cause =
            g_strdup_printf(_("The recorder’s buffer was full (events dropped: %s). Samples, "
                              "markers or names may be missing."),
                            hl_format_count((int64_t)pass->n_lost_events).text);
        add_note(builder, "lost-events", 0, _("Events were lost"), cause,
                 _("Record fewer kinds of event, or with a larger buffer (dotnet-trace collect "
                   "--buffersize 1024)."));
    }
}

void notes_add(const NettracePass *pass, const Samples *samples, bool has_rundown,
               HlBuilder *builder)
{
    explain_damage(pass, builder);
    if (samples->n_wall_samples == 0) {
        if (samples->cpu == HL_NONE && samples->wait == HL_NONE && !pass->is_cut)
            add_note(builder, "no-samples", 0, _("The trace has no samples of time"),
                     _("It holds other events, but the runtime’s sampler was not on."),
                     _("Add the provider Microsoft-DotNETCore-SampleProfiler, and record again."));
        return;
    }
    add_note(builder, "wall-time", 0, _("Samples are wall-clock time, not CPU time"),
             _("The runtime samples every managed thread, whether it runs or waits, and only where "
               "it can stop that thread. Stacks hold only managed code."),
             _("For CPU time, record with perf on Linux or with WPR on Windows."));
    if (!has_rundown && !pass->is_cut && pass->n_damaged_bytes == 0)
        add_note(builder, "no-rundown", 0, _("The trace does not list its methods"),
                 _("Only those that were compiled during the recording have names."),
                 _("Record with the rundown, which is on unless it is turned off."));
    if (samples->n_cut > 0)
        add_note(builder, "cut-stacks", (double)samples->n_cut / (double)samples->n_wall_samples,
                 _("Deep stacks lost their roots"),
                 _("The runtime stops at 100 frames, so the outermost callers are missing."), NULL);
}
