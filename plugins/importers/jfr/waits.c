/* Adds the times in which threads waited. Those for a lock that another thread held are also
 * contention, which has a metric and markers of its own. */
#include "import.h"

/* A thread also parks on a condition, a queue or a future, where it only waits for work. */
static bool is_lock(const char *class)
{
    return g_str_has_prefix(class, "java.util.concurrent.locks.Reentrant") ||
           g_str_equal(class, "java.util.concurrent.locks.StampedLock");
}

static void add_contention(JfrImport *import, const JfrRecord *event, HlMarker marker)
{
    JfrRecord owner;
    g_autofree char *owner_name = jfr_get_record(&import->chunk, event, JFR_OWNER, &owner)
                                      ? jfr_dup_text(&import->chunk, &owner, JFR_JAVA_NAME)
                                      : g_strdup("");
    const HlField fields[] = {{"class", jfr_get_class_name(import, event)}, {"owner", owner_name}};
    marker.fields = fields;
    marker.n_fields = *owner_name ? 2 : 1;
    hl_builder_add_marker(import->builder, &marker);
    hl_builder_add_span(import->builder, jfr_get_metric(import, JFR_METRIC_CONTENTION), marker.time,
                        marker.thread, HL_CPU_UNKNOWN, marker.stack);
}

void jfr_take_wait(void *data, const JfrRecord *event)
{
    static const char *const reasons[JFR_N_EVENTS] = {
        [JFR_MONITOR_ENTER] = "Monitor",
        [JFR_MONITOR_WAIT] = "Object.wait",
        [JFR_PARK] = "Park",
        [JFR_SLEEP] = "Sleep",
        [JFR_ALLOCATION_STALL] = "Allocation stall",
    };
    JfrImport *import = data;
    HlBuilder *builder = import->builder;
    HlStackHandle stack = HL_NONE;
    if (!jfr_get_stack(import, event, &stack))
        return;
    JfrEvent kind = event->type->event;
    HlThreadId thread = jfr_get_thread(import, event, JFR_THREAD);
    HlTimeRange time = jfr_get_time(&import->chunk, event);
    time.start_ns =
        MAX(time.start_ns, import->jvm->time.start_ns); /* it may have begun long before */
    if (kind == JFR_MONITOR_ENTER ||
        (kind == JFR_PARK && is_lock(jfr_get_class_name(import, event))))
        add_contention(import, event,
                       (HlMarker){sizeof(HlMarker), "Contention", time, thread, HL_CATEGORY_RUNTIME,
                                  .has_stack = true, .stack = stack});

    const HlField reason = {HL_LABEL_WAIT_REASON, reasons[kind]};
    hl_builder_use_labels(builder, hl_builder_add_labels(builder, &reason, 1));
    hl_builder_add_span(builder, jfr_get_metric(import, JFR_METRIC_WAIT), time, thread,
                        HL_CPU_UNKNOWN, stack);
    hl_builder_use_labels(builder, HL_NO_LABELS);
    import->has_events = true;
}
