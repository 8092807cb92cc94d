/* Tells what a file lacks. */
#include "import.h"

#include <glib/gi18n-lib.h>

void jfr_take_loss(void *data, const JfrRecord *event)
{
    JfrImport *import = data;
    import->has_lost_events |= event->type->event == JFR_DATA_LOSS;
    import->n_lost_samples += (double)jfr_get_amount(event, JFR_COUNT);
}

static void add_note(JfrImport *import, const char *kind, double share, const char *title,
                     const char *cause, const char *remedy)
{
    hl_builder_add_note(import->builder,
                        &(HlNote){sizeof(HlNote), kind, title, cause, remedy, share});
}

bool jfr_add_notes(JfrImport *import, GError **error)
{
    bool lacks_end = import->is_cut || import->is_unfinished;
    if (!import->has_events && (lacks_end || import->is_damaged)) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            lacks_end ? _("It ends before its first stacks and names. It is cut "
                                          "short, or is still being recorded.")
                                      : _("It is damaged, and none of its events can be read."));
        return false;
    }
    if (lacks_end)
        add_note(
            import, "cut-short", 0,
            import->is_cut ? _("The file is cut short") : _("The recording was not finished"),
            _("Every event whose stack had been written is shown, but later ones are missing."),
            _("Stop the recording before you copy its file."));
    if (import->is_damaged)
        add_note(import, "damaged", 0, _("The file is damaged"),
                 _("Some of its events or names make no sense, and are left out."),
                 _("Copy the file again, or record again."));
    if (import->has_lost_events)
        add_note(import, "lost-events", 0, _("Events were lost"),
                 _("The JVM made events faster than it could write them."),
                 _("Record fewer kinds of event, or give the recorder more memory with "
                   "-XX:FlightRecorderOptions:memorysize=100m."));
    if (import->n_lost_samples > 0)
        add_note(import, "lost-samples",
                 import->n_lost_samples / (import->n_lost_samples + import->n_cpu_samples),
                 _("Samples were lost"),
                 _("The JVM’s sampler of CPU time could not keep them all."),
                 _("Sample less often, with the setting jdk.CPUTimeSample#throttle."));
    if (import->has_cut_stacks)
        add_note(import, "cut-stacks", 0, _("Stacks cut short"),
                 _("The recorder kept only the innermost frames of deep stacks. They are under "
                   "“[cut stack]”."),
                 _("Start Java with -XX:FlightRecorderOptions:stackdepth=1024, or raise "
                   "async-profiler’s jstackdepth."));
    return true;
}
