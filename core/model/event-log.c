/* A log of events: its kinds, its columns, and reading its fields. */
#include "model/event-log.h"
#include "model/profile-private.h"

#include <hotloupe/keyed-table.h>
#include <math.h>

enum {
    MAX_FIELDS = 256 /* that a kind lists */
};

typedef struct {
    HlRowKey key;
    uint32_t number; /* from 1 */
} Numbered;

static void kind_free(void *data)
{
    g_array_unref(((HlKindRow *)data)->fields);
    g_free(data);
}

static void form_clear(void *data)
{
    hl_layout_free(((HlFormRow *)data)->layout);
}

HlEventStore *hl_event_store_new(void)
{
    HlEventStore *store = g_new0(HlEventStore, 1);
    store->log.size = sizeof store->log;
    store->kinds = g_ptr_array_new_with_free_func(kind_free);
    store->forms = g_array_new(FALSE, FALSE, sizeof(HlFormRow));
    g_array_set_clear_func(store->forms, form_clear);
    store->kind_ids = hl_keyed_table_new(NULL);
    store->field_ids = hl_keyed_table_new(NULL);
    return store;
}

void hl_event_store_free(HlEventStore *store)
{
    HlVector *columns[] = {&store->time_ns, &store->duration_ns, &store->kind, &store->process,
                           &store->thread,  &store->stack,       &store->place};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        hl_vector_clear(columns[i]);
    g_ptr_array_unref(store->kinds);
    g_array_unref(store->forms);
    g_clear_pointer(&store->bytes, g_bytes_unref);
    g_hash_table_unref(store->kind_ids);
    g_hash_table_unref(store->field_ids);
    g_free(store);
}

/* --- Filling it in --- */

HlEventKindId hl_event_store_add_kind(HlEventStore *store, const char *provider, const char *name)
{
    Numbered *known = hl_keyed_table_ensure(
        store->kind_ids, HL_ROW_KEY((uintptr_t)provider, (uintptr_t)name), sizeof *known);
    if (known->number == 0) {
        HlKindRow row = {{sizeof row.kind, provider, name},
                         g_array_new(FALSE, FALSE, sizeof(HlEventField))};
        g_ptr_array_add(store->kinds, g_memdup2(&row, sizeof row));
        known->number = store->kinds->len;
    }
    return known->number - 1;
}

void hl_event_store_add_field(HlEventStore *store, HlEventKindId kind, HlEventField field)
{
    GArray *fields = ((HlKindRow *)store->kinds->pdata[kind])->fields;
    HlRowKey key = HL_ROW_KEY(kind, (uintptr_t)field.key);
    const Numbered *known = hl_keyed_table_find(store->field_ids, key);
    if (!known && fields->len < MAX_FIELDS) {
        Numbered *added = hl_keyed_table_ensure(store->field_ids, key, sizeof *added);
        added->number = g_array_append_val(fields, field)->len;
    } else if (known) {
        HlEventField *own = &g_array_index(fields, HlEventField, known->number - 1);
        bool are_numbers =
            hl_value_type_is_number(own->type) && hl_value_type_is_number(field.type);
        bool has_real = own->type == HL_VALUE_REAL || field.type == HL_VALUE_REAL;
        if (own->type != field.type)
            own->type = !are_numbers ? HL_VALUE_TEXT : has_real ? HL_VALUE_REAL : HL_VALUE_SIGNED;
        if (own->unit != field.unit)
            own->unit = HL_UNIT_COUNT;
    }
}

#define PUSH(column, Type, value)                                                                  \
    (hl_vector_push(column, sizeof(Type)) &&                                                       \
     (HL_AT(column, Type, (column)->count - 1) = (value), 1))

bool hl_event_store_append(HlEventStore *store, const HlLoggedEvent *event, HlEventKindId kind,
                           uint64_t place)
{
    return PUSH(&store->time_ns, int64_t, event->time_ns) &&
           PUSH(&store->duration_ns, int64_t, event->duration_ns > 0 ? event->duration_ns : -1) &&
           PUSH(&store->kind, uint32_t, kind) && PUSH(&store->process, uint32_t, event->process) &&
           PUSH(&store->thread, uint32_t, event->thread) &&
           PUSH(&store->stack, uint32_t, event->stack) && PUSH(&store->place, uint64_t, place);
}

bool hl_event_store_sort(HlEventStore *store, GCancellable *cancellable)
{
    HlVector *wide[] = {&store->time_ns, &store->duration_ns, &store->place};
    HlVector *narrow[] = {&store->kind, &store->process, &store->thread, &store->stack};
    g_autofree uint32_t *order =
        hl_sort_order(store->time_ns.data, store->time_ns.count, cancellable);
    bool is_sorted = order != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(wide); i++)
        is_sorted = is_sorted && hl_vector_permute(wide[i], sizeof(uint64_t), order);
    for (size_t i = 0; i < G_N_ELEMENTS(narrow); i++)
        is_sorted = is_sorted && hl_vector_permute(narrow[i], sizeof(uint32_t), order);
    return is_sorted;
}

void hl_event_store_finish(HlEventStore *store)
{
    HlEventLog *log = &store->log;
    *log = (HlEventLog){sizeof *log,
                        log->is_unread,
                        store->place.count,
                        store->time_ns.data,
                        store->duration_ns.data,
                        store->kind.data,
                        store->process.data,
                        store->thread.data,
                        store->stack.data,
                        store->kinds->len,
                        (const void *)store->kinds->pdata};
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < store->kinds->len; i++) {
        HlKindRow *row = store->kinds->pdata[i];
        HlKindRow *namesake = g_hash_table_lookup(by_name, row->kind.name);
        if (namesake)
            namesake->has_namesake = row->has_namesake = true;
        g_hash_table_insert(by_name, (void *)row->kind.name, row);
        row->kind.n_fields = row->fields->len;
        row->kind.fields = (const void *)row->fields->data;
    }
    for (HlEventId id = 0; id < log->count; id++) {
        HlEventKind *kind = store->kinds->pdata[log->kind[id]];
        kind->count++;
        kind->has_durations |= log->duration_ns[id] >= 0;
    }
}

/* --- Markers as events --- */

static HlValue read_marker_field(const HlMarker *marker, uint32_t index)
{
    HlValue value = {marker->fields[index].key, marker->fields[index].value};
    if (!marker->numbers || !marker->numbers[index].is_number)
        return value;
    value.unit = marker->numbers[index].unit;
    value.real = marker->numbers[index].value;
    value.type = HL_VALUE_REAL;
    /* A double lacks the last digits of a long number. */
    if (fabs(value.real) < 0x1p53 && value.real == floor(value.real)) {
        value.type = value.real < 0 ? HL_VALUE_SIGNED : HL_VALUE_UNSIGNED;
        value.integer = (int64_t)value.real;
    } else if (g_ascii_string_to_unsigned(value.text, 10, 0, UINT64_MAX, (guint64 *)&value.integer,
                                          NULL)) {
        value.type = HL_VALUE_UNSIGNED;
    }
    return value;
}

/* A name such as "sched:sched_switch" may repeat its category. */
static HlEventKindId add_marker_kind(HlEventStore *store, const HlMarker *marker)
{
    const char *provider = hl_profile_get_category_key(store->markers_of, marker->category);
    size_t length = strlen(provider);
    bool repeats = strncmp(marker->name, provider, length) == 0 && marker->name[length] == ':';
    return hl_event_store_add_kind(store, provider, marker->name + (repeats ? length + 1 : 0));
}

HlEventStore *hl_event_store_new_for_markers(const HlProfile *profile)
{
    HlEventStore *store = hl_event_store_new();
    store->markers_of = profile;
    for (HlMarkerId id = 0; id < profile->markers.count; id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        HlEventKindId kind = add_marker_kind(store, marker);
        for (uint32_t i = 0; i < marker->n_fields; i++) {
            HlValue value = read_marker_field(marker, i);
            hl_event_store_add_field(store, kind,
                                     (HlEventField){value.key, value.type, value.unit});
        }
        HlLoggedEvent event = {.time_ns = marker->time.start_ns,
                               .duration_ns = marker->time.end_ns - marker->time.start_ns,
                               .process = hl_profile_get_thread(profile, marker->thread)->process,
                               .thread = marker->thread,
                               .stack = marker->has_stack ? marker->stack : HL_NONE};
        if (!hl_event_store_append(store, &event, kind, id))
            g_error("%s: failed to allocate the log of %u markers", G_STRLOC, id);
    }
    hl_event_store_finish(store);
    return store;
}

const HlEventLog *hl_profile_get_marker_events(const HlProfile *profile)
{
    HlEventStore **made = (HlEventStore **)&profile->marker_events;
    if (g_once_init_enter(made))
        g_once_init_leave(made, hl_event_store_new_for_markers(profile));
    return &(*made)->log;
}

bool hl_profile_has_event_log(const HlProfile *profile)
{
    return profile->events != NULL;
}

const HlEventLog *hl_profile_get_events(const HlProfile *profile)
{
    return profile->events ? &profile->events->log : hl_profile_get_marker_events(profile);
}

bool hl_profile_has_unread_events(const HlProfile *profile)
{
    return profile->events && profile->events->log.is_unread;
}

/* --- Reading it --- */

const HlFormRow *hl_event_store_get_bytes(const HlEventStore *store, HlEventId event,
                                          HlCursor *bytes)
{
    const uint8_t *start = g_bytes_get_data(store->bytes, NULL);
    start += HL_AT(&store->place, uint64_t, event);
    HlEventHead head;
    memcpy(&head, start, sizeof head);
    *bytes = hl_cursor(start + sizeof head, head.size);
    return &g_array_index(store->forms, HlFormRow, head.form);
}

const HlValue *hl_event_reader_read(HlEventReader *reader, const HlEventLog *log, HlEventId event,
                                    uint32_t *count)
{
    const HlEventStore *store = (const HlEventStore *)log;
    if (!store->markers_of) {
        HlCursor bytes;
        const HlFormRow *form = hl_event_store_get_bytes(store, event, &bytes);
        return hl_event_reader_decode(reader, form->layout, bytes, count);
    }
    const HlMarker *marker = hl_profile_get_marker(store->markers_of, event);
    HlValue *values = (void *)g_array_set_size(reader->values, marker->n_fields)->data;
    for (uint32_t i = 0; i < marker->n_fields; i++)
        values[i] = read_marker_field(marker, i);
    *count = marker->n_fields;
    return values;
}

HlMarker *hl_event_log_dup_marker(const HlEventLog *log, HlEventId event)
{
    g_autoptr(HlEventReader) reader = hl_event_reader_new();
    uint32_t count = 0;
    const HlValue *values = hl_event_reader_read(reader, log, event, &count);
    size_t size = sizeof(HlMarker) + count * (sizeof(HlField) + sizeof(HlFieldNumber));
    for (uint32_t i = 0; i < count; i++)
        size += strlen(values[i].text) + 1;
    HlMarker *marker = g_malloc(size);
    HlField *fields = (HlField *)(marker + 1);
    HlFieldNumber *numbers = (HlFieldNumber *)(fields + count);
    char *text = (char *)(numbers + count);
    for (uint32_t i = 0; i < count; i++) {
        fields[i] = (HlField){values[i].key, text};
        numbers[i] = (HlFieldNumber){hl_value_type_is_number(values[i].type), values[i].unit,
                                     values[i].real};
        text = g_stpcpy(text, values[i].text) + 1;
    }
    int64_t start_ns = log->time_ns[event];
    *marker = (HlMarker){sizeof *marker,
                         log->kinds[log->kind[event]]->name,
                         {start_ns, start_ns + MAX(log->duration_ns[event], 0)},
                         log->thread[event],
                         HL_CATEGORY_DEFAULT,
                         count,
                         fields,
                         numbers,
                         log->stack[event] != HL_NONE,
                         log->stack[event]};
    return marker;
}

HlEventKindId hl_event_log_find_kind(const HlEventLog *log, const char *name)
{
    HlEventKindId found = HL_NONE;
    for (HlEventKindId id = 0; id < log->n_kinds; id++) {
        const HlEventKind *kind = log->kinds[id];
        size_t length = strlen(kind->provider);
        if (strncmp(name, kind->provider, length) == 0 && name[length] &&
            strchr("/:", name[length]) && g_str_equal(name + length + 1, kind->name))
            return id;
        if (g_str_equal(name, kind->name) &&
            (found == HL_NONE || kind->count > log->kinds[found]->count))
            found = id;
    }
    for (HlEventKindId id = 0; id < log->n_kinds && found == HL_NONE; id++)
        found = g_ascii_strcasecmp(name, log->kinds[id]->name) == 0 ? id : HL_NONE;
    return found;
}

char *hl_event_log_dup_kind_name(const HlEventLog *log, HlEventKindId kind)
{
    const HlEventKind *row = log->kinds[kind];
    return ((const HlKindRow *)row)->has_namesake ? g_strjoin("/", row->provider, row->name, NULL)
                                                  : g_strdup(row->name);
}
