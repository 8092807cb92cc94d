/* The tables of a saved profile that have a time axis. Each time is the step from the one before.
 */
#include "saved/sections.h"

enum {
    BLOCK = 4096,  /* samples, whose columns lie apart so that they compress well */
    N_COLUMNS = 5, /* and one more for labels */
    MOST_RESERVED = 1 << 21,
};

enum {
    IS_CPU_TIME = 1 << 0,
    HAS_SPANS = 1 << 1,
    HAS_LABELS = 1 << 2, /* from version 2, as are the next */
    HAS_FREES = 1 << 3,
    IS_PATH = 1 << 4, /* which has no samples of its own */
};

/* --- Writing --- */

static void pack_time(HlPacker *out, const int64_t *times, uint32_t index)
{
    hl_pack_number(out, (uint64_t)(times[index] - (index ? times[index - 1] : 0)));
}

static void pack_metric(HlPacker *out, const HlMetric *metric)
{
    hl_pack_text(out, metric->name);
    hl_pack_number(out, metric->unit);
    if (metric->is_path) {
        hl_pack_number(out, IS_PATH);
        return;
    }
    hl_pack_number(out, (metric->is_cpu_time ? IS_CPU_TIME : 0) |
                            (metric->has_spans ? HAS_SPANS : 0) |
                            (metric->labels ? HAS_LABELS : 0) | (metric->freed_ns ? HAS_FREES : 0));
    hl_pack_number(out, metric->count);
    for (uint32_t first = 0; first < metric->count; first += BLOCK) {
        uint32_t end = MIN(first + BLOCK, metric->count);
        for (uint32_t i = first; i < end; i++)
            pack_time(out, metric->time_ns, i);
        for (uint32_t i = first; i < end; i++)
            hl_pack_number(out, metric->thread[i]);
        for (uint32_t i = first; i < end; i++)
            hl_pack_signed(out, (int64_t)metric->stack[i] - (i ? metric->stack[i - 1] : 0));
        for (uint32_t i = first; i < end; i++)
            hl_pack_signed(out, metric->weight[i] - (i ? metric->weight[i - 1] : 0));
        for (uint32_t i = first; i < end; i++)
            hl_pack_number(out, (uint16_t)(metric->cpu[i] + 1));
        for (uint32_t i = first; metric->labels && i < end; i++)
            hl_pack_number(out, metric->labels[i]);
    }
    for (uint32_t i = 0; metric->freed_ns && i < metric->count; i++)
        hl_pack_number(out, metric->freed_ns[i] == HL_TIME_MAX
                                ? 0
                                : (uint64_t)(metric->freed_ns[i] - metric->time_ns[i]) + 1);
}

static void pack_counter(HlPacker *out, const HlCounter *counter)
{
    hl_pack_text(out, counter->name);
    hl_pack_number(out, counter->unit);
    hl_pack_id(out, counter->process);
    hl_pack_number(out, counter->count);
    for (uint32_t i = 0; i < counter->count; i++) {
        pack_time(out, counter->time_ns, i);
        hl_pack_signed(out, counter->value[i]);
    }
}

static void pack_schedule(HlPacker *out, const HlSchedule *schedule)
{
    hl_pack_number(out, schedule->count);
    for (uint32_t i = 0; i < schedule->count; i++) {
        pack_time(out, schedule->time_ns, i);
        hl_pack_number(out, schedule->state[i]);
        hl_pack_id(out, schedule->waker[i]);
        if (schedule->waker[i] != HL_NONE)
            hl_pack_id(out, schedule->waker_stack[i]);
    }
}

static void pack_fields(HlPacker *out, const HlField *fields, uint32_t count)
{
    hl_pack_number(out, count);
    for (uint32_t i = 0; i < count; i++) {
        hl_pack_text(out, fields[i].key);
        hl_pack_text(out, fields[i].value);
    }
}

void hl_pack_marker(HlPacker *out, const HlMarker *marker)
{
    hl_pack_text(out, marker->name);
    hl_pack_number(out, marker->thread);
    hl_pack_number(out, marker->category);
    pack_fields(out, marker->fields, marker->n_fields);
    hl_pack_id(out, marker->has_stack ? marker->stack : HL_NONE);
    hl_pack_number(out, marker->numbers != NULL);
    for (uint32_t i = 0; marker->numbers && i < marker->n_fields; i++) {
        hl_pack_id(out, marker->numbers[i].is_number ? marker->numbers[i].unit : HL_NONE);
        if (marker->numbers[i].is_number)
            hl_pack_real(out, marker->numbers[i].value);
    }
}

void hl_pack_label_sets(HlPacker *out, const HlProfile *profile, HlLabelsId first)
{
    hl_pack_number(out, hl_profile_count_label_sets(profile) - first);
    for (HlLabelsId id = first; id < hl_profile_count_label_sets(profile); id++) {
        uint32_t count = 0;
        const HlField *labels = hl_profile_get_labels(profile, id, &count);
        pack_fields(out, labels, count);
    }
}

void hl_pack_events(HlPacker *out, const HlProfile *profile)
{
    hl_pack_number(out, (uint64_t)hl_profile_get_duration(profile));
    hl_pack_label_sets(out, profile, HL_NO_LABELS + 1);
    hl_pack_number(out, hl_profile_count_metrics(profile));
    for (HlMetricId id = 0; id < hl_profile_count_metrics(profile); id++)
        pack_metric(out, hl_profile_get_metric(profile, id));
    hl_pack_number(out, hl_profile_count_counters(profile));
    for (HlCounterId id = 0; id < hl_profile_count_counters(profile); id++)
        pack_counter(out, hl_profile_get_counter(profile, id));
    hl_pack_number(out, profile->schedules.count);
    for (HlThreadId id = 0; id < profile->schedules.count; id++)
        pack_schedule(out, hl_profile_get_schedule(profile, id));
    hl_pack_number(out, hl_profile_count_markers(profile));
    int64_t last_start_ns = 0;
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        hl_pack_number(out, (uint64_t)(marker->time.start_ns - last_start_ns));
        hl_pack_number(out, (uint64_t)(marker->time.end_ns - marker->time.start_ns));
        hl_pack_marker(out, marker);
        last_start_ns = marker->time.start_ns;
    }
}

/* --- Reading --- */

typedef struct {
    HlUnpacker *in;
    HlBuilder *builder;
    int64_t last_ns; /* of the trace */
} Reading;

static int64_t advance(const Reading *self, int64_t time_ns, uint64_t step, int64_t last_ns)
{
    bool fits = step <= (uint64_t)(last_ns - time_ns);
    return G_LIKELY(fits) || hl_unpacker_require(self->in, false) ? time_ns + (int64_t)step
                                                                  : time_ns;
}

static int64_t unpack_time(const Reading *self, int64_t before_ns)
{
    return advance(self, before_ns, hl_unpack_number(self->in), self->last_ns);
}

/* Only so many, because the count is not yet known to be true. */
static void reserve(HlVector *column, size_t item_size, uint32_t count)
{
    count = MIN(count, MOST_RESERVED);
    while (column->capacity < count && hl_vector_grow(column, item_size))
        ;
    hl_populate_soon(column->data, MIN(count, column->capacity) * item_size);
}

static void unpack_samples(const Reading *self, HlMetricId metric, uint32_t flags)
{
    bool has_labels = flags & HAS_LABELS;
    HlUnpacker *in = self->in;
    const HlProfile *profile = self->builder->profile;
    g_autofree uint64_t *block = g_new(uint64_t, (size_t)(N_COLUMNS + 1) * BLOCK);
    int64_t time_ns = 0;
    uint64_t stack = 0;
    uint64_t weight = 0;
    uint32_t left = hl_unpack_below(in, HL_MAX_ROWS);
    HlMetricStore *store = &HL_AT(&profile->metrics, HlMetricStore, metric);
    reserve(&store->time_ns, sizeof(int64_t), left);
    reserve(&store->weight, sizeof(int64_t), left);
    reserve(&store->thread, sizeof(HlThreadId), left);
    reserve(&store->stack, sizeof(HlStackId), left);
    while (left > 0 && hl_unpacker_is_ok(in)) {
        uint32_t count = MIN(left, BLOCK);
        hl_unpack_numbers(in, block, (size_t)(N_COLUMNS + has_labels) * count);
        for (const uint64_t *row = block; row < block + count; row++) {
            time_ns = advance(self, time_ns, row[0], self->last_ns);
            stack += hl_unzigzag(row[2 * count]);
            weight += hl_unzigzag(row[3 * count]);
            if (row[count] >= profile->threads.count || stack >= profile->stacks.count ||
                (has_labels && row[5 * count] >= hl_profile_count_label_sets(profile)) ||
                ((flags & HAS_SPANS) && weight > (uint64_t)time_ns + 1)) {
                hl_unpacker_require(in, false);
                return;
            }
            self->builder->labels = has_labels ? (HlLabelsId)row[5 * count] : HL_NO_LABELS;
            hl_builder_add_sample(self->builder, metric, time_ns, (HlThreadId)row[count],
                                  (uint16_t)(row[4 * count] - 1), (HlStackHandle)stack,
                                  (int64_t)weight);
        }
        hl_saved_check_row(in, self->builder, metric, metric);
        left -= count;
    }
    for (uint32_t i = 0; flags & HAS_FREES && i < store->time_ns.count && hl_unpacker_is_ok(in);
         i++) {
        uint64_t life = hl_unpack_number(in);
        int64_t freed_ns =
            life ? advance(self, HL_AT(&store->time_ns, int64_t, i), life - 1, self->last_ns)
                 : HL_TIME_MAX;
        HL_UNPACKER_APPEND(in, &store->freed_ns, freed_ns);
    }
}

static void unpack_metric(const Reading *self, HlMetricId id)
{
    const char *name = hl_unpack_name(self->in);
    HlUnit unit = hl_unpack_below(self->in, HL_UNIT_MILLIONTHS + 1);
    uint32_t flags = hl_unpack_below(self->in, hl_unpacker_get_version(self->in) >= 2 ? IS_PATH + 1
                                                                                      : HAS_LABELS);
    hl_saved_check_row(self->in, self->builder, id,
                       hl_builder_add_metric(self->builder, name, unit, flags & IS_CPU_TIME));
    if (!hl_unpacker_is_ok(self->in))
        return;
    HL_AT(&self->builder->profile->metrics, HlMetricStore, id).metric.has_spans = flags & HAS_SPANS;
    if (flags == IS_PATH)
        self->builder->path = id;
    else
        unpack_samples(self, id, flags);
}

static void unpack_counter(const Reading *self, HlCounterId id)
{
    HlUnpacker *in = self->in;
    const char *name = hl_unpack_name(in);
    HlUnit unit = hl_unpack_below(in, HL_UNIT_BYTES_A_SECOND + 1);
    HlProcessId process = hl_unpack_id(in, self->builder->profile->processes.count);
    hl_saved_check_row(in, self->builder, id,
                       hl_builder_add_counter(self->builder, process, name, unit));
    int64_t time_ns = 0;
    HL_UNPACK_EACH (in, i) {
        time_ns = unpack_time(self, time_ns);
        hl_builder_add_counter_value(self->builder, id, time_ns, hl_unpack_signed(in));
        hl_saved_check_row(in, self->builder, i, i);
    }
}

static void unpack_schedule(const Reading *self, HlScheduleStore *store)
{
    HlUnpacker *in = self->in;
    HlBuilder *builder = self->builder;
    int64_t time_ns = 0;
    uint8_t state = HL_THREAD_UNKNOWN;
    *store = (HlScheduleStore){0};
    HL_UNPACK_EACH (in, i) {
        time_ns = advance(self, time_ns, hl_unpack_number(in), self->last_ns + 1);
        state = (uint8_t)hl_unpack_below(in, HL_THREAD_BLOCKED + 1);
        HlThreadId waker = hl_unpack_id(in, builder->profile->threads.count);
        HlStackId stack = waker != HL_NONE && hl_unpacker_get_version(in) >= 2
                              ? hl_unpack_id(in, builder->profile->stacks.count)
                              : HL_NONE;
        hl_builder_add_state(builder, store, time_ns, state, waker, stack);
        hl_saved_check_row(in, builder, i, i);
    }
    hl_unpacker_require(in, state == HL_THREAD_UNKNOWN);
}

static void unpack_fields(HlUnpacker *in, HlVector *fields)
{
    fields->count = 0;
    HL_UNPACK_EACH (in, i) {
        HlField field = {hl_unpack_name(in)};
        field.value = hl_unpack_name(in);
        HL_UNPACKER_APPEND(in, fields, field);
    }
}

void hl_unpack_label_sets(HlUnpacker *in, HlBuilder *builder)
{
    HlLabelsId first = hl_profile_count_label_sets(builder->profile);
    HlVector labels = {0};
    HL_UNPACK_EACH (in, i) {
        unpack_fields(in, &labels);
        hl_saved_check_row(in, builder, first + i,
                           hl_builder_add_labels(builder, labels.data, labels.count));
    }
    hl_vector_clear(&labels);
}

/* NULL if the marker has none. */
static const HlFieldNumber *unpack_numbers(HlUnpacker *in, uint32_t count, HlVector *numbers)
{
    numbers->count = 0;
    bool has_numbers = hl_unpack_below(in, 2);
    for (uint32_t i = 0; has_numbers && i < count; i++) {
        uint32_t unit = hl_unpack_id(in, HL_UNIT_MILLIONTHS + 1);
        HlFieldNumber number =
            unit == HL_NONE ? (HlFieldNumber){0} : (HlFieldNumber){true, unit, hl_unpack_real(in)};
        has_numbers = HL_UNPACKER_APPEND(in, numbers, number);
    }
    return has_numbers ? numbers->data : NULL;
}

void hl_unpack_marker(HlUnpacker *in, const HlProfile *profile, const HlVector *categories,
                      uint32_t n_stacks, HlMarkerRoom *room)
{
    HlMarker *marker = &room->marker;
    marker->size = sizeof *marker;
    marker->name = hl_unpack_name(in);
    marker->thread = hl_unpack_below(in, profile->threads.count);
    marker->category = hl_unpack_category(in, categories);
    unpack_fields(in, &room->fields);
    marker->n_fields = room->fields.count;
    marker->fields = room->fields.data;
    if (hl_unpacker_get_version(in) >= 2) {
        marker->stack = hl_unpack_id(in, n_stacks);
        marker->has_stack = marker->stack != HL_NONE;
        marker->numbers = unpack_numbers(in, marker->n_fields, &room->numbers);
    }
}

static void unpack_markers(const Reading *self, const HlVector *categories)
{
    HlUnpacker *in = self->in;
    const HlProfile *profile = self->builder->profile;
    HlMarkerRoom room = {0};
    HL_UNPACK_EACH (in, id) {
        HlTimeRange *time = &room.marker.time;
        time->start_ns = advance(self, time->start_ns, hl_unpack_number(in), self->last_ns + 1);
        time->end_ns = advance(self, time->start_ns, hl_unpack_number(in), self->last_ns + 1);
        hl_unpack_marker(in, profile, categories, profile->stacks.count, &room);
        hl_builder_add_marker(self->builder, &room.marker);
        hl_saved_check_row(in, self->builder, id, id);
    }
    hl_vector_clear(&room.fields);
    hl_vector_clear(&room.numbers);
}

void hl_unpack_events(HlUnpacker *in, HlBuilder *builder, const HlVector *categories)
{
    HlProfile *profile = builder->profile;
    uint64_t duration_ns = hl_unpack_number(in);
    if (!hl_unpacker_require(in, duration_ns <= UINT64_C(1) << 62))
        return;
    Reading self = {in, builder, MAX((int64_t)duration_ns - 1, 0)};
    if (hl_unpacker_get_version(in) >= 2)
        hl_unpack_label_sets(in, builder);
    HL_UNPACK_EACH (in, id)
        unpack_metric(&self, id);
    HL_UNPACK_EACH (in, id)
        unpack_counter(&self, id);
    HL_UNPACK_EACH (in, id) {
        HlScheduleStore *store = hl_unpacker_require(in, id_count == profile->threads.count)
                                     ? hl_unpacker_push(in, &profile->schedules, sizeof *store)
                                     : NULL;
        if (store)
            unpack_schedule(&self, store);
    }
    unpack_markers(&self, categories);
    builder->timeless = duration_ns == 0;
    builder->first_ns = 0;
    builder->last_ns = self.last_ns;
}
