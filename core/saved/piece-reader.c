/* The reading end of pieces.h. All goes through the builder, as from any importer. */
#include "saved/pieces.h"

#include <glib/gi18n-lib.h>

typedef struct {
    HlUnpacker *in;
    HlBuilder *builder;
    int64_t start_ns;
    HlVector categories;
    uint32_t n_own_notes; /* that the builder had before */
    HlMarkerRoom room;

    /* Of the piece at hand. */
    HlVector stacks; /* HlStackHandle */
    int64_t time_ns; /* the last that was read */
} Replay;

/* --- Tables --- */

static void unpack_series(HlUnpacker *in, HlBuilder *builder)
{
    HL_UNPACK_EACH (in, i) {
        const char *name = hl_unpack_name(in);
        HlUnit unit = hl_unpack_below(in, HL_UNIT_MILLIONTHS + 1);
        bool is_cpu_time = hl_unpack_below(in, 2);
        if (hl_unpack_below(in, 2))
            hl_builder_add_span_metric(builder, name);
        else if (hl_unpacker_is_ok(in))
            hl_builder_add_metric(builder, name, unit, is_cpu_time);
    }
    HL_UNPACK_EACH (in, i) {
        const char *name = hl_unpack_name(in);
        HlUnit unit = hl_unpack_below(in, HL_UNIT_BYTES_A_SECOND + 1);
        HlProcessId process = hl_unpack_id(in, builder->profile->processes.count);
        if (hl_unpacker_is_ok(in))
            hl_builder_add_counter(builder, process, name, unit);
    }
}

static void unpack_tables(Replay *self)
{
    HlUnpacker *in = self->in;
    HlBuilder *builder = self->builder;
    hl_unpack_categories(in, builder, &self->categories);
    HL_UNPACK_EACH (in, i)
        hl_unpack_process(in, builder, hl_unpack_below(in, builder->profile->processes.count + 1));
    HL_UNPACK_EACH (in, i)
        hl_unpack_thread(in, builder, hl_unpack_below(in, builder->profile->threads.count + 1));
    hl_unpack_modules(in, builder, &self->categories);
    hl_unpack_bodies(in, builder);
    hl_unpack_frames(in, builder, &self->categories);
    hl_unpack_label_sets(in, builder);
    unpack_series(in, builder);
}

/* --- Events --- */

static int64_t unpack_time(Replay *self)
{
    return self->time_ns =
               (int64_t)((uint64_t)self->time_ns + hl_unzigzag(hl_unpack_number(self->in)));
}

static HlStackHandle get_handle(const Replay *self, HlStackId id)
{
    return id < self->stacks.count ? HL_AT(&self->stacks, HlStackHandle, id) : HL_NONE;
}

static HlStackHandle unpack_stack(Replay *self)
{
    return get_handle(self, hl_unpack_id(self->in, self->stacks.count));
}

static HlThreadId unpack_thread(Replay *self)
{
    return hl_unpack_below(self->in, self->builder->profile->threads.count);
}

/* Whether the event that has just been read is whole, and is not too old. */
static bool is_wanted(const Replay *self, int64_t time_ns)
{
    return hl_unpacker_is_ok(self->in) && time_ns >= self->start_ns;
}

static void unpack_stacks(Replay *self)
{
    HlUnpacker *in = self->in;
    self->stacks.count = 0;
    for (uint32_t length; (length = hl_unpack_below(in, HL_MAX_STACK_RUN + 1)) > 0;) {
        HlStackHandle stack = unpack_stack(self);
        while (length-- > 0) {
            HlFrameId frame = hl_unpack_below(in, self->builder->profile->frames.count);
            if (!hl_unpacker_is_ok(in))
                return;
            stack = hl_builder_add_stack(self->builder, stack, &frame, 1, HL_ROOT_FIRST);
            HL_UNPACKER_APPEND(in, &self->stacks, stack);
        }
    }
}

static double unpack_fraction(Replay *self)
{
    double fraction = hl_unpack_real(self->in);
    return hl_unpacker_require(self->in, fraction >= 0 && fraction < 1) ? fraction : 0;
}

static void unpack_samples(Replay *self, HlMetricId metric)
{
    HlUnpacker *in = self->in;
    HlBuilder *builder = self->builder;
    bool has_spans = hl_profile_get_metric(builder->profile, metric)->has_spans;
    HL_UNPACK_EACH (in, i) {
        int64_t time_ns = unpack_time(self);
        HlStackHandle stack = unpack_stack(self);
        HlThreadId thread = unpack_thread(self);
        uint32_t cpu = hl_unpack_below(in, HL_CPU_UNKNOWN + 1);
        builder->labels = hl_unpack_below(in, hl_profile_count_label_sets(builder->profile));
        uint64_t weight = hl_unpack_number(in);
        double fraction = unpack_fraction(self);
        if (!is_wanted(self, time_ns))
            continue;
        if (has_spans) {
            int64_t start_ns = (int64_t)((uint64_t)time_ns + 1 - weight);
            hl_builder_add_span(
                builder, metric,
                (HlTimeRange){MAX(start_ns, self->start_ns), (int64_t)((uint64_t)time_ns + 1)},
                thread, cpu, stack);
        } else if (fraction > 0) {
            hl_builder_add_real_sample(builder, metric, time_ns, thread, cpu, stack,
                                       (double)weight + fraction);
        } else {
            hl_builder_add_sample(builder, metric, time_ns, thread, cpu, stack, (int64_t)weight);
        }
    }
    builder->labels = HL_NO_LABELS;
}

static void unpack_values(Replay *self, HlCounterId counter)
{
    HL_UNPACK_EACH (self->in, i) {
        int64_t time_ns = unpack_time(self);
        int64_t value = hl_unpack_signed(self->in);
        double fraction = unpack_fraction(self);
        if (is_wanted(self, time_ns) && fraction > 0)
            hl_builder_add_real_counter_value(self->builder, counter, time_ns,
                                              (double)value + fraction);
        else if (is_wanted(self, time_ns))
            hl_builder_add_counter_value(self->builder, counter, time_ns, value);
    }
}

static void unpack_markers(Replay *self)
{
    HlMarker *marker = &self->room.marker;
    HL_UNPACK_EACH (self->in, i) {
        HlPieceMarkerKind kind = hl_unpack_below(self->in, HL_PIECE_SCOPE_END + 1);
        int64_t start_ns = unpack_time(self);
        int64_t end_ns = unpack_time(self);
        hl_unpack_marker(self->in, self->builder->profile, &self->categories, self->stacks.count,
                         &self->room);
        marker->stack = get_handle(self, marker->stack);
        marker->time =
            (HlTimeRange){kind == HL_PIECE_SCOPE_END ? HL_TIME_MIN : MAX(start_ns, self->start_ns),
                          kind == HL_PIECE_SCOPE_START ? HL_TIME_MAX : end_ns};
        if (is_wanted(self, end_ns))
            (kind == HL_PIECE_MARKER ? hl_builder_add_marker : hl_builder_add_scope)(self->builder,
                                                                                     marker);
    }
}

static void unpack_switches(Replay *self)
{
    HlUnpacker *in = self->in;
    int64_t start_ns = hl_unpack_signed(in);
    HlTimeRange cover = {MAX(start_ns, self->start_ns), hl_unpack_signed(in)};
    if (hl_unpacker_is_ok(in))
        hl_builder_limit_switches(self->builder, cover);
    self->builder->has_all_switches = hl_unpack_below(in, 2);
    HL_UNPACK_EACH (in, i) {
        HlSwitch event = {sizeof event, hl_unpack_below(in, HL_SWITCH_STACK + 1),
                          .is_stack_of_waker = true};
        event.time_ns = unpack_time(self);
        event.thread = unpack_thread(self);
        event.cpu = hl_unpack_below(in, HL_CPU_UNKNOWN + 1);
        event.stack = unpack_stack(self);
        event.waker = hl_unpack_id(in, self->builder->profile->threads.count);
        event.reason = hl_unpack_text(in);
        if (is_wanted(self, event.time_ns))
            hl_builder_add_switch(self->builder, &event);
    }
}

static void unpack_memory_events(Replay *self)
{
    HlUnpacker *in = self->in;
    HL_UNPACK_EACH (in, i) {
        HlMemoryEvent event = {sizeof event, hl_unpack_below(in, HL_MEMORY_FREE + 1)};
        event.time_ns = unpack_time(self);
        event.thread = unpack_thread(self);
        event.process = hl_unpack_below(in, self->builder->profile->processes.count);
        event.stack = unpack_stack(self);
        event.address = hl_unpack_number(in);
        event.bytes = hl_unpack_number(in);
        if (is_wanted(self, event.time_ns))
            hl_builder_add_memory_event(self->builder, &event);
    }
}

static void unpack_events(Replay *self)
{
    HlUnpacker *in = self->in;
    HlBuilder *builder = self->builder;
    HlProfile *profile = builder->profile;
    profile->walks_frame_pointers |= hl_unpack_below(in, 2);
    profile->has_exit_status = hl_unpack_below(in, 2);
    profile->exit_status = hl_unpack_signed(in);
    self->time_ns = 0;
    int64_t last_ns = unpack_time(self);
    int64_t first_ns = unpack_time(self);
    if (first_ns <= last_ns && is_wanted(self, last_ns)) {
        hl_builder_include_time(builder, MAX(first_ns, self->start_ns));
        hl_builder_include_time(builder, last_ns);
    }
    unpack_stacks(self);
    for (HlMetricId id = 0, n = hl_unpack_below(in, profile->metrics.count + 1); id < n; id++)
        unpack_samples(self, id);
    for (HlCounterId id = 0, n = hl_unpack_below(in, profile->counters.count + 1); id < n; id++)
        unpack_values(self, id);
    unpack_markers(self);
    unpack_switches(self);
    unpack_memory_events(self);
    if (hl_unpacker_is_ok(in))
        profile->notes.count = self->n_own_notes;
    hl_unpack_notes(in, builder);
    hl_unpack_machine(in, builder);
}

bool hl_pieces_replay(HlSource *source, uint64_t offset, int64_t start_ns, HlBuilder *builder,
                      GError **error)
{
    HlUnpacker *in = hl_unpacker_new(source, offset, 2, builder->profile->strings);
    Replay self = {in, builder, start_ns, .n_own_notes = builder->profile->notes.count};
    do {
        if (hl_unpack_below(in, HL_PIECE_EVENTS + 1) == HL_PIECE_EVENTS)
            unpack_events(&self);
        else
            unpack_tables(&self);
    } while (hl_unpacker_enter_next_frame(in));
    HlVector *vectors[] = {&self.categories, &self.stacks, &self.room.fields, &self.room.numbers};
    for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
        hl_vector_clear(vectors[i]);
    return hl_unpacker_finish(in, error);
}

/* --- The file that a crash leaves --- */

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    return length >= HL_PIECES_HEADER_BYTES &&
                   memcmp(head, HL_PIECES_HEADER, HL_PIECES_HEADER_BYTES) == 0
               ? HL_PROBE_CERTAIN
               : HL_PROBE_NO;
}

/* Its last piece may be a part of one, or after a loss of power, anything. */
static bool import(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (!hl_pieces_replay(source, HL_PIECES_HEADER_BYTES, HL_TIME_MIN, builder, &cause) &&
        !g_error_matches(cause, HL_ERROR, HL_ERROR_DAMAGED)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (builder->first_ns > builder->last_ns) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("It is a recording that was broken off before its first sample."));
        return false;
    }
    hl_builder_add_note(
        builder,
        &(HlNote){
            sizeof(HlNote), "cut-short", _("The recording was not finished"),
            cause ? _("It was broken off, or it is damaged. All that can be read is shown.")
                  : _("It was broken off, or is still running. Its last seconds may be missing."),
            _("Names come from the binaries. To keep them, save the profile before you "
              "build again.")});
    return true;
}

const HlImporter hl_pieces_importer = {sizeof(HlImporter),
                                       "unfinished",
                                       N_("Unfinished Recording"),
                                       (const char *const[]){"*" HL_SAVED_ENDING, NULL},
                                       probe,
                                       import};
