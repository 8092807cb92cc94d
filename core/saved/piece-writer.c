/* The writing end of pieces.h. */
#include "saved/pieces.h"

typedef struct {
    GOutputStream *stream;
    HlPacker *out;
} Piece;

static Piece start_piece(HlPieceKind kind)
{
    Piece piece = {g_memory_output_stream_new_resizable()};
    piece.out = hl_packer_new(piece.stream, NULL);
    hl_pack_number(piece.out, kind);
    return piece;
}

static GBytes *finish_piece(Piece piece)
{
    g_autoptr(GOutputStream) stream = piece.stream;
    return hl_packer_finish(piece.out, NULL) && g_output_stream_close(stream, NULL, NULL)
               ? g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(stream))
               : NULL;
}

/* --- Tables --- */

void hl_piece_writer_clear(HlPieceWriter *self)
{
    hl_vector_clear(&self->processes);
    hl_vector_clear(&self->threads);
}

/* The ids of the rows that are not as in `packed`, which is brought up to date. */
static GArray *list_changes(HlVector *packed, const HlVector *rows, size_t size)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t id = 0; id < rows->count; id++) {
        const char *row = (const char *)rows->data + id * size;
        if (id < packed->count && memcmp((char *)packed->data + id * size, row, size) == 0)
            continue;
        if (id == packed->count && !hl_vector_push(packed, size))
            return NULL;
        memcpy((char *)packed->data + id * size, row, size);
        g_array_append_val(ids, id);
    }
    return g_steal_pointer(&ids);
}

static void pack_tasks(HlPacker *out, const HlProfile *profile, const GArray *processes,
                       const GArray *threads)
{
    hl_pack_number(out, processes->len);
    for (guint i = 0; i < processes->len; i++) {
        hl_pack_number(out, g_array_index(processes, HlProcessId, i));
        hl_pack_process(out,
                        hl_profile_get_process(profile, g_array_index(processes, HlProcessId, i)));
    }
    hl_pack_number(out, threads->len);
    for (guint i = 0; i < threads->len; i++) {
        hl_pack_number(out, g_array_index(threads, HlThreadId, i));
        hl_pack_thread(out, hl_profile_get_thread(profile, g_array_index(threads, HlThreadId, i)));
    }
}

static void pack_series(HlPieceWriter *self, HlPacker *out, const HlProfile *profile)
{
    hl_pack_number(out, profile->metrics.count - self->n_metrics);
    for (; self->n_metrics < profile->metrics.count; self->n_metrics++) {
        const HlMetric *metric = hl_profile_get_metric(profile, self->n_metrics);
        hl_pack_text(out, metric->name);
        hl_pack_number(out, metric->unit);
        hl_pack_number(out, metric->is_cpu_time);
        hl_pack_number(out, metric->has_spans);
    }
    hl_pack_number(out, profile->counters.count - self->n_counters);
    for (; self->n_counters < profile->counters.count; self->n_counters++) {
        const HlCounter *counter = hl_profile_get_counter(profile, self->n_counters);
        hl_pack_text(out, counter->name);
        hl_pack_number(out, counter->unit);
        hl_pack_id(out, counter->process);
    }
}

GBytes *hl_piece_writer_pack_tables(HlPieceWriter *self, const HlProfile *profile)
{
    g_autoptr(GArray) processes =
        list_changes(&self->processes, &profile->processes, sizeof(HlProcess));
    g_autoptr(GArray) threads = list_changes(&self->threads, &profile->threads, sizeof(HlThread));
    if (!processes || !threads)
        return NULL;
    if (processes->len + threads->len == 0 && self->n_categories == profile->categories.count &&
        self->n_modules == profile->modules.count && self->n_frames == profile->frames.count &&
        self->n_label_sets == profile->label_sets->len &&
        self->n_metrics == profile->metrics.count && self->n_counters == profile->counters.count)
        return g_bytes_new(NULL, 0);

    Piece piece = start_piece(HL_PIECE_TABLES);
    hl_pack_categories(piece.out, profile, HL_CATEGORY_FIRST_OWN + self->n_categories);
    pack_tasks(piece.out, profile, processes, threads);
    hl_pack_modules(piece.out, profile, self->n_modules);
    hl_pack_bodies(piece.out, profile, self->n_bodies, true);
    hl_pack_frames(piece.out, profile, self->n_frames);
    hl_pack_label_sets(piece.out, profile, self->n_label_sets + 1);
    pack_series(self, piece.out, profile);
    self->n_categories = profile->categories.count;
    self->n_modules = profile->modules.count;
    self->n_bodies = profile->bodies->len;
    self->n_frames = profile->frames.count;
    self->n_label_sets = profile->label_sets->len;
    return finish_piece(piece);
}

/* --- Events --- */

typedef struct {
    HlPacker *out;
    int64_t time_ns; /* the last that was packed */
} Events;

static void pack_time(Events *self, int64_t time_ns)
{
    hl_pack_number(self->out, hl_zigzag((uint64_t)time_ns - (uint64_t)self->time_ns));
    self->time_ns = time_ns;
}

/* The fractions of one table, which come by rising row. `next` goes through those of all. */
static double take_fraction(const HlVector *fractions, uint32_t *next, uint32_t table, uint32_t row)
{
    while (*next < fractions->count && HL_AT(fractions, HlFraction, *next).table != table)
        ++*next;
    return *next < fractions->count && HL_AT(fractions, HlFraction, *next).row == row
               ? HL_AT(fractions, HlFraction, (*next)++).fraction
               : 0;
}

static void pack_samples(Events *self, const HlBuilder *builder, HlMetricId id)
{
    const HlMetricStore *store = &HL_AT(&builder->profile->metrics, HlMetricStore, id);
    HlPacker *out = self->out;
    hl_pack_number(out, store->time_ns.count);
    for (uint32_t i = 0, next = 0; i < store->time_ns.count; i++) {
        pack_time(self, HL_AT(&store->time_ns, int64_t, i));
        hl_pack_id(out, HL_AT(&store->stack, HlStackId, i));
        hl_pack_number(out, HL_AT(&store->thread, HlThreadId, i));
        hl_pack_number(out, HL_AT(&store->cpu, uint16_t, i));
        hl_pack_number(out, store->labels.count ? HL_AT(&store->labels, HlLabelsId, i) : 0);
        hl_pack_number(out, (uint64_t)HL_AT(&store->weight, int64_t, i));
        hl_pack_real(out, take_fraction(&builder->weight_fractions, &next, id, i));
    }
}

static void pack_values(Events *self, const HlBuilder *builder, HlCounterId id)
{
    const HlCounterStore *store = &HL_AT(&builder->profile->counters, HlCounterStore, id);
    hl_pack_number(self->out, store->time_ns.count);
    for (uint32_t i = 0, next = 0; i < store->time_ns.count; i++) {
        pack_time(self, HL_AT(&store->time_ns, int64_t, i));
        hl_pack_signed(self->out, HL_AT(&store->value, int64_t, i));
        hl_pack_real(self->out, take_fraction(&builder->counter_fractions, &next, id, i));
    }
}

static void pack_markers(Events *self, const HlBuilder *builder)
{
    const HlVector *scopes = &builder->scopes;
    hl_pack_number(self->out, builder->profile->markers.count);
    for (uint32_t id = 0, next = 0; id < builder->profile->markers.count; id++) {
        const HlMarker *marker = hl_profile_get_marker(builder->profile, id);
        const HlScopeRow *scope =
            next < scopes->count && HL_AT(scopes, HlScopeRow, next).marker == id
                ? &HL_AT(scopes, HlScopeRow, next++)
                : NULL;
        hl_pack_number(self->out, !scope                ? HL_PIECE_MARKER
                                  : scope->has_no_start ? HL_PIECE_SCOPE_END
                                  : scope->has_no_end   ? HL_PIECE_SCOPE_START
                                                        : HL_PIECE_SCOPE);
        pack_time(self, marker->time.start_ns);
        pack_time(self, marker->time.end_ns);
        hl_pack_marker(self->out, marker);
    }
}

static void pack_switches(Events *self, const HlBuilder *builder)
{
    HlPacker *out = self->out;
    hl_pack_signed(out, builder->switches_cover.start_ns);
    hl_pack_signed(out, builder->switches_cover.end_ns);
    hl_pack_number(out, builder->has_all_switches);
    hl_pack_number(out, builder->switches.count);
    for (uint32_t i = 0; i < builder->switches.count; i++) {
        const HlSwitchRow *row = &HL_AT(&builder->switches, HlSwitchRow, i);
        hl_pack_number(out, row->kind);
        pack_time(self, row->time_ns);
        hl_pack_number(out, row->thread);
        hl_pack_number(out, row->cpu);
        hl_pack_id(out, row->stack);
        hl_pack_id(out, row->waker);
        hl_pack_text(out,
                     hl_profile_find_label(builder->profile, row->reason, HL_LABEL_WAIT_REASON));
    }
}

static void pack_memory_events(Events *self, const HlVector *events)
{
    HlPacker *out = self->out;
    hl_pack_number(out, events->count);
    for (uint32_t i = 0; i < events->count; i++) {
        const HlMemoryEvent *event = &HL_AT(events, HlMemoryEvent, i);
        hl_pack_number(out, event->kind);
        pack_time(self, event->time_ns);
        hl_pack_number(out, event->thread);
        hl_pack_number(out, event->process);
        hl_pack_id(out, event->stack);
        hl_pack_number(out, event->address);
        hl_pack_number(out, event->bytes);
    }
}

GBytes *hl_piece_pack_events(const HlBuilder *builder)
{
    const HlProfile *profile = builder->profile;
    Piece piece = start_piece(HL_PIECE_EVENTS);
    Events events = {piece.out};
    hl_pack_number(piece.out, profile->walks_frame_pointers);
    hl_pack_number(piece.out, profile->has_exit_status);
    hl_pack_signed(piece.out, profile->exit_status);
    pack_time(&events, builder->last_ns);
    pack_time(&events, builder->first_ns);
    hl_pack_stacks(piece.out, profile);
    hl_pack_number(piece.out, profile->metrics.count);
    for (HlMetricId id = 0; id < profile->metrics.count; id++)
        pack_samples(&events, builder, id);
    hl_pack_number(piece.out, profile->counters.count);
    for (HlCounterId id = 0; id < profile->counters.count; id++)
        pack_values(&events, builder, id);
    pack_markers(&events, builder);
    pack_switches(&events, builder);
    pack_memory_events(&events, &builder->memory_events);
    hl_pack_notes(piece.out, profile);
    hl_pack_machine(piece.out, &profile->machine);
    return finish_piece(piece);
}
