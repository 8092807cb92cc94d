/* See log.h. */
#include "log.h"

#include "descriptions.h"
#include "event-names.h"
#include "switches.h"
#include "tasks.h"
#include "tracelogging.h"

#include <hotloupe/texts.h>

/* What the events of an operation on a file gain, before their own fields. */
#define FILE_FIELDS "FileName:str "
#define END_FIELDS "ElapsedTime:u64/ns "

typedef enum {
    GAINS_FILE = 1 << 0,
    GAINS_TIME = 1 << 1,
} Gains;

typedef struct {
    HlRowKey key;
    bool is_added;
    HlEventFormId id; /* HL_NONE if its schema is damaged */
    Gains gains;
} Form;

typedef struct {
    const EtlRecording *recording;
    EtlSurvey *survey;
    const EtlHalves *halves;
    HlBuilder *builder;
    EtlDescriptions *descriptions;
    GHashTable *forms;
    Form *last_form;
    HlTexts *schemas;
    GByteArray *bytes;
} Logger;

/* --- Forms --- */

static const char *find_stated_provider(const EtlRecord *record)
{
    HlCursor traits = etl_record_find_item(record, ETL_ITEM_PROVIDER_NAME);
    hl_cursor_u16(&traits); /* their size */
    const char *name = hl_cursor_string(&traits);
    return *name ? name : NULL;
}

static HlEventFormId add_tracelogging_form(const Logger *self, const EtlRecord *record,
                                           const EtlIdentity *identity)
{
    HlCursor schema = etl_record_find_item(record, ETL_ITEM_SCHEMA);
    const char *stated = etl_tracelogging_read_name(&schema);
    if (!stated)
        return HL_NONE;
    const char *provider = find_stated_provider(record);
    HlEventPhase phase = event_find_phase(identity->opcode, stated);
    g_autofree char *name =
        g_strconcat(stated,
                    phase == event_find_phase(0, stated) || phase == HL_EVENT_INSTANT ? NULL
                    : phase == HL_EVENT_START                                         ? "/Start"
                                                                                      : "/Stop",
                    NULL);
    g_autofree char *layout = etl_tracelogging_dup_layout(schema);
    return hl_builder_add_event_form(
        self->builder,
        &(HlEventForm){sizeof(HlEventForm), provider ? provider : "TraceLogging", name, layout,
                       record->pointer_size, phase, NULL, HL_MARK_ALL});
}

/* A plugin's decoder goes before the trace's own description, so that names are the same in every
 * trace. */
static HlEventFormId add_described_form(const Logger *self, const EtlRecord *record,
                                        const EtlIdentity *identity, Gains *gains)
{
    static const HlEventDescription manifest = {
        .name = "ManifestData",
        .layout =
            "Format:u8 MajorVersion:u8 MinorVersion:u8 Magic:u8 TotalChunks:u16 ChunkNumber:u16"};
    HlGuid guid = etl_identity_spell_guid(identity);
    const char *provider = NULL;
    const HlEventDescription *known = hl_builder_describe_event(
        self->builder, guid.text, identity->id, record->version, &provider);
    g_auto(EtlDescription) own =
        known ? (EtlDescription){0}
              : etl_descriptions_find(self->descriptions, identity, record->version);
    known = record->type == ETL_MANIFEST ? &manifest : known;
    g_autofree char *number = event_dup_unknown_name(identity->id);
    g_autofree char *task = g_strdup_printf("Task(%u)", identity->task);
    const char *layout = known ? known->layout : own.layout;
    *gains = layout ? *gains : 0;
    g_autofree char *whole = g_strconcat(*gains & GAINS_FILE ? FILE_FIELDS : "",
                                         *gains & GAINS_TIME ? END_FIELDS : "", layout, NULL);
    bool is_named = known || own.name;
    /* Only the kernel's own GUID tells one of its unknown events from another. */
    provider = identity->group >= 0 && !known ? NULL : provider;
    provider = provider ? provider : own.provider ? own.provider : find_stated_provider(record);
    HlEventForm form = {sizeof form, provider ? provider : guid.text,
                        known      ? known->name
                        : own.name ? own.name
                                   : number,
                        layout ? whole : NULL, record->pointer_size};
    if (record->type == ETL_SPAN_EDGE) {
        form.phase = event_find_phase(identity->opcode, "");
        form.span = is_named && !g_str_has_prefix(form.name, "EventID(") ? NULL : task;
        form.marking = HL_MARK_SPANS;
    } else if (identity->has_event_header) {
        form.phase = event_find_phase(0, form.name); /* the runtime has opcodes of its own */
    }
    return hl_builder_add_event_form(self->builder, &form);
}

static const Form *get_form(Logger *self, const EtlRecord *record, const EtlIdentity *identity,
                            Gains gains)
{
    uint64_t which = (uint64_t)identity->id << 16 | identity->task;
    if (record->type == ETL_TRACELOGGING) {
        HlCursor schema = etl_record_find_item(record, ETL_ITEM_SCHEMA);
        which = hl_texts_add(self->schemas, (const char *)schema.at, schema.left);
    }
    which = which << 32 | (uint64_t)identity->opcode << 24 | (uint64_t)record->version << 16 |
            (uint64_t)record->type << 8 | (uint64_t)gains << 4 | record->pointer_size;
    HlRowKey key = HL_ROW_KEY(etl_u64_at(identity->guid, 0) + (uint64_t)identity->group,
                              etl_u64_at(identity->guid, sizeof(uint64_t)), which);
    if (self->last_form && memcmp(&self->last_form->key, &key, sizeof key) == 0)
        return self->last_form;
    Form *form = self->last_form = hl_keyed_table_ensure(self->forms, key, sizeof *form);
    if (!form->is_added) {
        form->gains = gains;
        form->id = record->type == ETL_TRACELOGGING
                       ? add_tracelogging_form(self, record, identity)
                       : add_described_form(self, record, identity, &form->gains);
    }
    form->is_added = true;
    return form;
}

/* --- Events --- */

static HlStackHandle find_stack(const Logger *self, uint32_t tid, uint16_t cpu, int64_t ticks)
{
    if (!self->survey->logs_all || !self->survey->has_stacks || tid == ETL_NOBODY)
        return HL_NONE;
    const EtlEvent *event = etl_lane_find(etl_lanes_get(&self->survey->lanes, tid, cpu), ticks);
    return event && event->ticks == ticks ? etl_halves_join(self->halves, event, self->builder)
                                          : HL_NONE;
}

static HlCursor add_gains(Logger *self, Gains gains, const EtlTransferFacts *facts,
                          HlCursor payload)
{
    if (!gains || !facts->path)
        return payload;
    uint64_t elapsed = GUINT64_TO_LE((uint64_t)facts->duration_ns);
    g_byte_array_set_size(self->bytes, 0);
    g_byte_array_append(self->bytes, (const uint8_t *)facts->path, (guint)strlen(facts->path) + 1);
    g_byte_array_append(self->bytes, (const uint8_t *)&elapsed,
                        gains & GAINS_TIME ? sizeof elapsed : 0);
    g_byte_array_append(self->bytes, payload.at, (guint)payload.left);
    return hl_cursor(self->bytes->data, self->bytes->len);
}

static void add_event(void *data, EtlRecord *record, int64_t time_ns)
{
    Logger *self = data;
    EtlIdentity identity = etl_identify(record);
    EtlSubject subject = etl_find_subject(record, &identity);
    uint32_t stack_tid = record->has_writer ? record->tid : subject.tid;
    EtlTransferFacts facts = {.begin_ticks = record->ticks};
    if (record->type == ETL_WAKE_UP && !record->has_writer)
        subject.tid = stack_tid = etl_get_waker(self->survey, record);
    if (record->type == ETL_TRANSFER &&
        etl_transfers_find(self->survey->transfers, record, &facts)) {
        subject = facts.subject;
        stack_tid = subject.tid == ETL_NOBODY ? stack_tid : subject.tid;
    }
    const Form *form = get_form(self, record, &identity,
                                !facts.path ? 0 : GAINS_FILE | (facts.begins ? 0 : GAINS_TIME));
    record->payload.failed |= form->id == HL_NONE;
    if (record->payload.failed)
        return;

    HlLoggedEvent event = {sizeof event,
                           form->id,
                           time_ns,
                           facts.begins ? facts.duration_ns : 0,
                           .stack = find_stack(self, stack_tid, record->cpu, facts.begin_ticks),
                           .activity = identity.activity,
                           .bytes = add_gains(self, form->gains, &facts, record->payload)};
    if (identity.has_event_header && subject.tid != ETL_NOBODY)
        event.thread = etl_ensure_writer(self->builder, record, time_ns);
    else
        etl_find_task(self->builder, subject,
                      etl_recording_to_ns(self->recording, facts.begin_ticks), &event.process,
                      &event.thread);
    if (record->type == ETL_TRACELOGGING)
        hl_builder_include_time(self->builder, time_ns);
    hl_builder_add_event(self->builder, &event);
}

static void visit(EtlRecord *record, void *data)
{
    const Logger *self = data;
    if (etl_record_is_listed(record))
        add_event(data, record, etl_recording_to_ns(self->recording, record->ticks));
    self->survey->journal.n_damaged += record->payload.failed;
}

bool etl_add_events(const EtlRecording *recording, EtlSurvey *survey, const EtlHalves *halves,
                    HlBuilder *builder, double progress, GError **error)
{
    static const EtlApply handlers[ETL_N_TYPES] = {
        [ETL_TRACELOGGING] = add_event, [ETL_SPAN_EDGE] = add_event};
    g_autoptr(EtlDescriptions) descriptions = etl_descriptions_new(&survey->journal);
    g_autoptr(GHashTable) forms = hl_keyed_table_new(NULL);
    g_autoptr(HlTexts) schemas = hl_texts_new();
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    Logger logger = {recording, survey, halves, builder, descriptions, forms, NULL, schemas, bytes};
    /* Without samples, the trace is its events. */
    if (survey->first_sample_ticks > survey->last_sample_ticks &&
        survey->first_ticks <= survey->last_ticks) {
        hl_builder_include_time(builder, etl_recording_to_ns(recording, survey->first_ticks));
        hl_builder_include_time(builder, etl_recording_to_ns(recording, survey->last_ticks));
    }
    if (survey->logs_all)
        return etl_recording_read(recording, &(EtlPass){visit, &logger, progress, 1, true}, error);
    etl_journal_replay(&survey->journal, handlers, &logger);
    return true;
}
