/* See switches.h. */
#include "switches.h"

#include <glib/gi18n-lib.h>

enum {
    IDLE_THREAD = 0,

    /* Of sched_switch's prev_state. Higher bits say that it was preempted. */
    STATE_INTERRUPTIBLE = 1,
    STATE_UNINTERRUPTIBLE = 2,
    STATE_SLEEPING = 0xff,
    STATE_DEAD = 0x30,

    /* In the byte common_flags, with which every tracepoint starts. */
    COMMON_FLAGS_AT = 2,
    IN_INTERRUPT = 0x18,
};

static void add_switch(HlBuilder *builder, HlSwitchKind kind, int64_t time_ns, HlThreadId thread,
                       uint32_t cpu, HlStackHandle stack)
{
    if (thread != HL_NONE)
        hl_builder_add_switch(
            builder, &(HlSwitch){sizeof(HlSwitch), kind, time_ns, thread, cpu, stack, HL_NONE});
}

void perf_switches_add_record(const PerfRecord *record, PerfOrigin origin, PerfTasks *tasks,
                              HlBuilder *builder)
{
    HlSwitchKind kind = !(record->misc & PERF_MISC_SWITCH_OUT)    ? HL_SWITCH_IN
                        : record->misc & PERF_MISC_SWITCH_PREEMPT ? HL_SWITCH_PREEMPT
                                                                  : HL_SWITCH_BLOCK;
    if (origin.tid > IDLE_THREAD && origin.has_time && origin.time_ns != HL_TIME_MIN)
        add_switch(builder, kind, origin.time_ns,
                   perf_tasks_find(tasks, origin.pid, origin.tid, origin.time_ns).thread,
                   HL_CPU_UNKNOWN, HL_NONE);
}

static bool is_tracepoint(const PerfRecording *recording, const PerfEvent *event, const char *name)
{
    if (event->type != PERF_TYPE_TRACEPOINT)
        return false;
    const char *by_layout = perf_tracepoints_get_name(recording->tracepoints, event->config);
    return g_strcmp0(by_layout ? by_layout : event->name, name) == 0;
}

static bool gives_stacks(const PerfRecording *recording, const PerfEvent *event)
{
    return (event->type == PERF_TYPE_SOFTWARE && event->config == PERF_SOFTWARE_CONTEXT_SWITCHES) ||
           is_tracepoint(recording, event, "sched:sched_switch");
}

static bool is_wake_up(const PerfRecording *recording, const PerfEvent *event)
{
    return is_tracepoint(recording, event, "sched:sched_waking") ||
           is_tracepoint(recording, event, "sched:sched_wakeup") ||
           is_tracepoint(recording, event, "sched:sched_wakeup_new");
}

bool perf_switches_hide_marker(const PerfSwitches *switches, const PerfEvent *event)
{
    return switches->is_own_recording && is_wake_up(switches->recording, event);
}

static bool gives_times(const PerfRecording *recording, const PerfSurvey *survey,
                        const PerfEvent *event)
{
    return !survey->has_switches && survey->is_system_wide &&
           perf_tracepoints_get_name(recording->tracepoints, event->config) &&
           is_tracepoint(recording, event, "sched:sched_switch");
}

static int64_t read_field(const PerfRecording *recording, const PerfSample *sample,
                          const char *name)
{
    return perf_tracepoints_read_integer(recording->tracepoints, sample->event->config,
                                         perf_find_raw(sample), name);
}

static HlThreadId find_thread(const PerfRecording *recording, const PerfSample *sample,
                              const char *field, HlBuilder *builder)
{
    int64_t tid = read_field(recording, sample, field);
    return tid > IDLE_THREAD ? hl_builder_find_thread(builder, tid, sample->origin.time_ns)
                             : HL_NONE;
}

static void add_wake_up(const PerfRecording *recording, const PerfSample *sample, HlThreadId waker,
                        HlStackHandle stack, HlBuilder *builder)
{
    HlCursor raw = perf_find_raw(sample);
    hl_cursor_take(&raw, COMMON_FLAGS_AT);
    HlSwitch event = {sizeof event,
                      HL_SWITCH_WAKE,
                      sample->origin.time_ns,
                      find_thread(recording, sample, "pid", builder),
                      sample->cpu,
                      stack,
                      hl_cursor_u8(&raw) & IN_INTERRUPT ? HL_NONE : waker,
                      .is_stack_of_waker = true};
    if (event.thread != HL_NONE)
        hl_builder_add_switch(builder, &event);
}

static bool has_flags(const PerfRecording *recording, uint64_t flags)
{
    for (uint32_t i = 0; i < perf_events_count(recording->events); i++) {
        if ((perf_events_get(recording->events, i)->flags & flags) == flags)
            return true;
    }
    return false;
}

/* Not so if perf was told to watch only some threads, processors or groups. */
static bool watches_all_threads(const PerfRecording *recording, const PerfSurvey *survey)
{
    return !perf_recording_has_flag(recording, "[agq]*[CGtu]|-cpu|-cgroup|-tid|-uid") &&
           survey->n_lost == 0 &&
           has_flags(recording, PERF_FLAG_RECORDS_SWITCHES | PERF_FLAG_INHERIT);
}

bool perf_sample_is_only_for_waits(const PerfRecording *recording, const PerfSample *sample)
{
    return sample->mode == PERF_MODE_USER && gives_stacks(recording, sample->event) &&
           (sample->event->flags & PERF_FLAG_EXCLUDES_USER);
}

void perf_switches_init(PerfSwitches *switches, const PerfRecording *recording,
                        const PerfSurvey *survey, HlBuilder *builder)
{
    bool lacks_times = recording->traces_off_cpu && !survey->has_switches;
    *switches = (PerfSwitches){recording, survey, builder,
                               lacks_times ? g_hash_table_new(NULL, NULL) : NULL,
                               perf_recording_has_flag(recording, "-event=tracepoint/config")};
    hl_builder_limit_switches(builder, (HlTimeRange){survey->rings.complete_from_ns, HL_TIME_MAX});
    if (watches_all_threads(recording, survey))
        hl_builder_expect_all_switches(builder);
}

void perf_switches_clear(PerfSwitches *switches)
{
    g_clear_pointer(&switches->waiting, g_hash_table_unref);
}

/* `state` is the task's, or 0 if the recording does not tell. */
static void add_switch_out(HlBuilder *builder, HlSwitchKind kind, const PerfSample *sample,
                           HlThreadId thread, HlStackHandle stack, int64_t state)
{
    const char *reason = state <= 0                      ? NULL
                         : state & STATE_UNINTERRUPTIBLE ? "Uninterruptible"
                         : state & STATE_INTERRUPTIBLE   ? "Sleeping"
                                                         : NULL;
    if (thread != HL_NONE)
        hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), kind, sample->origin.time_ns,
                                                   thread, sample->cpu, stack, HL_NONE, reason});
}

static void infer_switches(PerfSwitches *switches, const PerfSample *sample, HlThreadId thread,
                           HlStackHandle stack)
{
    int64_t time_ns = sample->origin.time_ns;
    void *key = GUINT_TO_POINTER(thread);
    if (g_hash_table_remove(switches->waiting, key))
        add_switch(switches->builder, HL_SWITCH_IN, time_ns, thread, HL_CPU_UNKNOWN, HL_NONE);
    if (gives_stacks(switches->recording, sample->event)) {
        g_hash_table_add(switches->waiting, key);
        add_switch(switches->builder, HL_SWITCH_BLOCK, time_ns, thread, HL_CPU_UNKNOWN, stack);
    }
}

void perf_switches_add_sample(PerfSwitches *switches, const PerfSample *sample, HlThreadId thread,
                              HlStackHandle stack)
{
    const PerfRecording *recording = switches->recording;
    HlBuilder *builder = switches->builder;
    const PerfEvent *event = sample->event;
    int64_t time_ns = sample->origin.time_ns;
    thread = sample->origin.tid > IDLE_THREAD ? thread : HL_NONE;
    if (!sample->origin.has_time || time_ns == HL_TIME_MIN)
        return;
    if (switches->waiting) {
        infer_switches(switches, sample, thread, stack);
    } else if (gives_times(recording, switches->survey, event)) {
        int64_t state = read_field(recording, sample, "prev_state");
        HlSwitchKind kind = state & STATE_DEAD       ? HL_SWITCH_EXIT
                            : state & STATE_SLEEPING ? HL_SWITCH_BLOCK
                                                     : HL_SWITCH_PREEMPT;
        add_switch_out(builder, kind, sample, thread, stack, state);
        add_switch(builder, HL_SWITCH_IN, time_ns,
                   find_thread(recording, sample, "next_pid", builder), sample->cpu, HL_NONE);
    } else if (gives_stacks(recording, event)) {
        add_switch_out(builder, HL_SWITCH_STACK, sample, thread, stack,
                       is_tracepoint(recording, event, "sched:sched_switch")
                           ? read_field(recording, sample, "prev_state")
                           : 0);
    } else if (is_wake_up(recording, event)) {
        add_wake_up(recording, sample, thread, stack, builder);
    }
}

void perf_switches_explain(const PerfRecording *recording, const PerfSurvey *survey,
                           HlBuilder *builder)
{
    bool has_times = survey->has_switches || recording->traces_off_cpu ||
                     has_flags(recording, PERF_FLAG_RECORDS_SWITCHES);
    bool has_stacks = false;
    for (uint32_t i = 0; i < perf_events_count(recording->events); i++) {
        const PerfEvent *event = perf_events_get(recording->events, i);
        has_times |= gives_times(recording, survey, event);
        has_stacks |= gives_stacks(recording, event);
    }
    if (has_times != has_stacks)
        hl_builder_add_note(
            builder,
            &(HlNote){
                sizeof(HlNote), "partial-waits",
                has_times ? _("Waits have no stacks") : _("Waits have no lengths"),
                has_times ? _("The recording says when threads waited, but not where.")
                          : _("The recording says where threads waited, but not how long."),
                _("Record with -g --switch-events -e cpu-clock -e context-switches/period=1/.")});
}
