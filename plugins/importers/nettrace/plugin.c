/* The importer of .nettrace files. The runtime lists its methods last, so a file is read twice:
 * first for processes and mappings, and then for all that has a stack. */
#include "clr/activity.h"
#include "clr/code.h"
#include "log.h"
#include "machine.h"
#include "notes.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/keyed-table.h>
#include <hotloupe/plugin.h>

/* The first reading's share of the time. */
#define SURVEY_PROGRESS 0.3

typedef enum {
    ROLE_NONE,
    ROLE_RUNTIME,
    ROLE_PROCESS_INFO,
    ROLE_MACHINE,
    ROLE_MANAGED_SAMPLE,
    ROLE_CPU_SAMPLE,
    ROLE_WAIT,
    ROLE_MARKER,
} Role;

/* What the events of one type are. */
typedef struct {
    Role role;
    ClrMeaning meaning;
    HlLayout *layout; /* in the first reading, of those whose fields it needs */
    bool is_used;     /* in the second, for more than the log */
} Kind;

typedef struct {
    HlRowKey key; /* a type's number, and a version */
    bool is_added;
    HlEventFormId id;
} Form;

typedef struct {
    HlBuilder *builder;
    NettracePass survey;
    GArray *kinds; /* by a type's number */
    GHashTable *forms;
    bool logs_all;
    HlEventReader *values;
    Tasks tasks;
    Stacks stacks;
    Samples samples;
    Machine *machine;
    ClrCode *code;
    ClrActivity *activity;
    bool has_rundown;
    char *system; /* or NULL */
} Import;

static Role find_role(const NettraceType *type)
{
    if (clr_find_provider(type->provider) != CLR_OTHER_PROVIDER)
        return ROLE_RUNTIME;
    if (g_str_equal(type->provider, "Microsoft-DotNETCore-SampleProfiler"))
        return type->id == 0 ? ROLE_MANAGED_SAMPLE : ROLE_NONE;
    if (g_str_equal(type->provider, "Microsoft-DotNETCore-EventPipe"))
        return g_str_equal(type->name, "ProcessInfo") ? ROLE_PROCESS_INFO : ROLE_NONE;
    if (g_str_equal(type->provider, "Universal.System"))
        return ROLE_MACHINE;
    if (g_str_equal(type->provider, "Universal.Events") && g_str_equal(type->name, "cpu"))
        return ROLE_CPU_SAMPLE;
    if (g_str_equal(type->provider, "Universal.Events") && g_str_equal(type->name, "cswitch"))
        return ROLE_WAIT;
    return *type->name ? ROLE_MARKER : ROLE_NONE;
}

static void kind_clear(void *data)
{
    g_clear_pointer(&((Kind *)data)->layout, hl_layout_free);
}

static Kind *learn_kind(Import *self, const NettraceType *type)
{
    Kind kind = {find_role(type), clr_get_meaning(clr_find_provider(type->provider), type->id)};
    g_array_append_val(g_array_set_size(self->kinds, type->number), kind);
    return &g_array_index(self->kinds, Kind, type->number);
}

static ClrEvent make_clr_event(const Import *self, const NettraceEvent *event, const Kind *kind,
                               Task task)
{
    return (ClrEvent){kind->meaning,  event->version, self->survey.header.pointer_size,
                      event->payload, event->time_ns, task.process,
                      task.thread,    event->cpu,     HL_NONE};
}

/* --- The first reading --- */

static bool survey_wants(void *data, const NettraceType *type)
{
    Import *self = data;
    Kind *kind = learn_kind(self, type);
    self->has_rundown |= clr_find_provider(type->provider) == CLR_RUNDOWN;
    if (kind->role == ROLE_PROCESS_INFO || kind->role == ROLE_MACHINE) {
        g_autofree char *layout = nettrace_type_dup_layout(type);
        kind->layout = hl_layout_new(layout, self->survey.header.pointer_size);
    }
    return kind->layout || clr_code_uses(kind->meaning);
}

static void survey_event(void *data, NettraceEvent *event)
{
    Import *self = data;
    const Kind *kind = &g_array_index(self->kinds, Kind, event->type->number);
    if (kind->role == ROLE_RUNTIME) {
        Task task = {tasks_get_process(&self->tasks, event), HL_NONE};
        ClrEvent managed = make_clr_event(self, event, kind, task);
        clr_code_add(self->code, &managed);
        event->payload = managed.payload;
        return;
    }
    hl_event_reader_decode(self->values, kind->layout, event->payload, &(uint32_t){0});
    if (kind->role == ROLE_MACHINE) {
        machine_add(self->machine, event, self->values);
        return;
    }
    tasks_set_command_line(&self->tasks, event, nettrace_get_text(self->values, "CommandLine"));
    g_free(self->system);
    self->system = g_strstrip(g_strjoin(" ", nettrace_get_text(self->values, "OSInformation"),
                                        nettrace_get_text(self->values, "ArchInformation"), NULL));
}

static void note_mapping(void *stacks, HlMapping *mapping, bool is_jitted, int64_t seen_ns)
{
    if (mapping->time_ns != HL_TIME_MIN)
        stacks_note_change(stacks, mapping->time_ns);
}

/* --- The second reading --- */

static bool wants(void *data, const NettraceType *type)
{
    Import *self = data;
    Kind *kind = learn_kind(self, type);
    kind->is_used = kind->role >= ROLE_MANAGED_SAMPLE || clr_activity_uses(kind->meaning);
    return kind->is_used || self->logs_all;
}

static void add_activity(Import *self, NettraceEvent *event, const Kind *kind, Task task)
{
    ClrEvent managed = make_clr_event(self, event, kind, task);
    if (clr_activity_uses_stack(kind->meaning))
        managed.stack = stacks_resolve(&self->stacks, event, task.process, false);
    clr_activity_add(self->activity, &managed);
    event->payload = managed.payload;
}

static void log_event(Import *self, const NettraceEvent *event, const Kind *kind, Task task)
{
    Form *form = hl_keyed_table_ensure(self->forms, HL_ROW_KEY(event->type->number, event->version),
                                       sizeof *form);
    if (!form->is_added)
        form->id = log_add_form(self->builder, event, self->survey.header.pointer_size,
                                kind->role == ROLE_MARKER);
    form->is_added = true;
    if (kind->role == ROLE_MARKER)
        hl_builder_include_time(self->builder, event->time_ns);
    /* The stack of a sample is resolved once, in the way that the sample needs. */
    HlCursor payload = event->payload;
    bool starts_at_leaf = kind->role == ROLE_MANAGED_SAMPLE
                              ? samples_is_in_managed_code(&payload)
                              : kind->role == ROLE_CPU_SAMPLE || kind->role == ROLE_WAIT;
    hl_builder_add_event(
        self->builder,
        &(HlLoggedEvent){sizeof(HlLoggedEvent), form->id, event->time_ns, 0, task.process,
                         task.thread,
                         stacks_resolve(&self->stacks, event, task.process, starts_at_leaf),
                         event->activity, event->payload});
}

static void add_event(void *data, NettraceEvent *event)
{
    Import *self = data;
    const Kind *kind = &g_array_index(self->kinds, Kind, event->type->number);
    Task task = tasks_get(&self->tasks, event);
    if (task.thread == HL_NONE)
        return; /* the builder has failed */
    if (self->logs_all || kind->role == ROLE_MARKER)
        log_event(self, event, kind, task);
    if (kind->role == ROLE_MANAGED_SAMPLE)
        samples_add_managed(&self->samples, event, task);
    else if (kind->role == ROLE_RUNTIME && kind->is_used)
        add_activity(self, event, kind, task);
    else if (kind->role == ROLE_CPU_SAMPLE)
        samples_add_cpu(&self->samples, event, task);
    else if (kind->role == ROLE_WAIT)
        samples_add_wait(&self->samples, event, task);
}

/* --- The whole --- */

static bool read_twice(Import *self, HlSource *source, GError **error)
{
    if (!nettrace_read(source, &self->survey, error))
        return false;
    clr_code_map(self->code, &(ClrCodeHooks){.adjust = note_mapping, .data = &self->stacks});
    stacks_settle(&self->stacks);

    NettracePass pass = {wants, add_event, self, true, SURVEY_PROGRESS, 1};
    if (!nettrace_read(source, &pass, error))
        return false;
    clr_activity_flush(self->activity, HL_TIME_MAX);
    pass.n_damaged_events += self->survey.n_damaged_events;
    const NettraceHeader *header = &self->survey.header;
    hl_builder_set_machine(self->builder,
                           &(HlMachine){sizeof(HlMachine), .system = self->system,
                                        .n_processors = header->n_processors,
                                        .origin_ns = header->start_ns,
                                        .unix_ns = header->start_unix_ns, .origin_of = "PerfView"});
    notes_add(&pass, &self->samples, self->has_rundown, self->builder);
    return true;
}

static bool read_trace(HlSource *source, HlBuilder *builder, GError **error)
{
    hl_source_set_progress(source, 0);
    g_autoptr(GArray) kinds = g_array_new(FALSE, TRUE, sizeof(Kind));
    g_array_set_clear_func(kinds, kind_clear);
    g_autoptr(GHashTable) forms = hl_keyed_table_new(NULL);
    g_autoptr(HlEventReader) values = hl_event_reader_new();
    g_autoptr(ClrCode) code = clr_code_new(builder);
    g_autoptr(ClrActivity) activity =
        clr_activity_new(builder, &(ClrActivityOptions){HL_METRIC_ALLOCATED});
    Import self = {builder,
                   {survey_wants, survey_event, &self, false, 0, SURVEY_PROGRESS},
                   kinds,
                   forms,
                   hl_builder_offer_events(builder),
                   values,
                   .code = code,
                   .activity = activity};
    tasks_init(&self.tasks, builder);
    stacks_init(&self.stacks, builder, &self.survey.header);
    samples_init(&self.samples, builder, &self.stacks);
    self.machine = machine_new(builder, &self.tasks, &self.stacks);

    bool is_read = read_twice(&self, source, error);
    machine_free(self.machine);
    samples_clear(&self.samples);
    stacks_clear(&self.stacks);
    tasks_clear(&self.tasks);
    g_free(self.system);
    return is_read;
}

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return nettrace_detect(head, length) ? HL_PROBE_CERTAIN : HL_PROBE_NO;
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "nettrace",
    .name = N_(".NET EventPipe"),
    .patterns = (const char *const[]){"*.nettrace", "*.nettrace.zip", NULL},
    .probe = probe,
    .read = read_trace,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "nettrace",
    .name = N_(".NET traces (.nettrace)"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
