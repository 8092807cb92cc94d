/* Makes the metrics in which each event of one kind is a sample, such as "event:Read:Size". The
 * stacks are merged by then, so a handle is an id. */
#include "model/builder-private.h"
#include "model/event-log.h"

#include <math.h>

typedef struct {
    const HlEventLog *log;
    HlEventKindId kind;
    const HlEventField *field; /* or NULL */
    bool is_duration;
} Choice;

static bool choose(const HlEventLog *log, const char *name, Choice *choice)
{
    *choice = (Choice){log, hl_event_log_find_kind(log, name)};
    const char *colon = strrchr(name, ':');
    if (choice->kind != HL_NONE || !colon)
        return choice->kind != HL_NONE;
    g_autofree char *kind_name = g_strndup(name, (size_t)(colon - name));
    choice->kind = hl_event_log_find_kind(log, kind_name);
    if (choice->kind == HL_NONE)
        return false;
    const HlEventKind *kind = log->kinds[choice->kind];
    choice->is_duration = kind->has_durations && g_str_equal(colon + 1, "duration");
    for (uint32_t i = 0; i < kind->n_fields && !choice->is_duration; i++) {
        if (g_str_equal(kind->fields[i].key, colon + 1) &&
            hl_value_type_is_number(kind->fields[i].type))
            choice->field = &kind->fields[i];
    }
    return choice->is_duration || choice->field;
}

static HlStackId find_no_stack(HlBuilder *builder)
{
    HlVector *stacks = &builder->profile->stacks;
    HlStack root = {HL_NONE, hl_builder_add_frame(
                                 builder, &(HlFrame){sizeof(HlFrame), HL_NONE, HL_FRAME_NO_STACK})};
    HlStackId id = 0;
    while (id < stacks->count && memcmp(&HL_AT(stacks, HlStack, id), &root, sizeof root) != 0)
        id++;
    if (id == stacks->count)
        hl_builder_append(builder, stacks, &root, sizeof root);
    builder->n_stack_handles = stacks->count;
    return id;
}

/* A sample needs a thread, so a process gets one without an id for the events that name none. */
static HlThreadId find_stand_in(HlBuilder *builder, GHashTable *known, HlProcessId process)
{
    void *thread = NULL;
    if (g_hash_table_lookup_extended(known, GUINT_TO_POINTER(process), NULL, &thread))
        return GPOINTER_TO_UINT(thread);
    HlThreadId added = hl_builder_add_thread(
        builder, process == HL_NONE ? hl_builder_add_process(builder, -1, HL_TIME_MIN) : process,
        -1, HL_TIME_MIN);
    if (builder->profile->schedules.count > 0)
        hl_builder_append(builder, &builder->profile->schedules, &(HlScheduleStore){0},
                          sizeof(HlScheduleStore));
    g_hash_table_insert(known, GUINT_TO_POINTER(process), GUINT_TO_POINTER(added));
    return added;
}

/* NAN if the event lacks it. */
static double weigh(const Choice *choice, HlEventReader *reader, HlEventId event)
{
    if (choice->is_duration)
        return choice->log->duration_ns[event] < 0 ? NAN : (double)choice->log->duration_ns[event];
    if (!choice->field)
        return 1;
    hl_event_reader_read(reader, choice->log, event, &(uint32_t){0});
    const HlValue *value = hl_event_reader_find(reader, choice->field->key);
    return value && hl_value_type_is_number(value->type) ? value->real : NAN;
}

static void add_metric(HlBuilder *builder, const char *name, const Choice *choice,
                       GHashTable *stand_ins)
{
    const HlEventLog *log = choice->log;
    HlUnit unit = choice->is_duration ? HL_UNIT_NANOSECONDS
                  : choice->field     ? choice->field->unit
                                      : HL_UNIT_COUNT;
    HlMetricId metric = hl_builder_add_metric(builder, name, unit, false);
    HlStackId no_stack = find_no_stack(builder);
    g_autoptr(HlEventReader) reader = hl_event_reader_new();
    for (HlEventId id = 0; id < log->count && !builder->error; id++) {
        double weight = log->kind[id] == choice->kind ? weigh(choice, reader, id) : NAN;
        if (!isfinite(weight))
            continue;
        HlThreadId thread = log->thread[id] != HL_NONE
                                ? log->thread[id]
                                : find_stand_in(builder, stand_ins, log->process[id]);
        hl_builder_add_real_sample(
            builder, metric, CLAMP(log->time_ns[id], builder->first_ns, builder->last_ns), thread,
            HL_CPU_UNKNOWN, log->stack[id] == HL_NONE ? no_stack : log->stack[id], weight);
    }
}

void hl_builder_add_event_metrics(HlBuilder *builder)
{
    const HlProfile *profile = builder->profile;
    g_autoptr(HlEventStore) markers = NULL;
    g_autoptr(GHashTable) stand_ins = g_hash_table_new(NULL, NULL);
    for (const char *const *name = builder->event_metrics; name && *name && !builder->error;
         name++) {
        if (!g_str_has_prefix(*name, HL_EVENT_METRIC_PREFIX) ||
            builder->first_ns > builder->last_ns ||
            g_hash_table_contains(builder->metric_names, hl_builder_intern(builder, *name)))
            continue;
        const char *wanted = *name + strlen(HL_EVENT_METRIC_PREFIX);
        Choice choice;
        bool is_logged = profile->events && choose(&profile->events->log, wanted, &choice);
        if (!is_logged && !markers)
            markers = hl_event_store_new_for_markers(profile);
        if (is_logged || choose(&markers->log, wanted, &choice))
            add_metric(builder, *name, &choice, stand_ins);
    }
}
