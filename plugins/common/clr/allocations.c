/* See allocations.h. A tick comes about every 100 KB, and weighs all bytes since the last one. From
 * .NET 10 on, the runtime can pick bytes at random instead, which no pattern of allocation fools.
 */
#include "allocations.h"

#include "windows-values.h"

#include <hotloupe/texts.h>
#include <math.h>

/* No event stands for this much, and the sum of all that do not cannot overflow. */
#define MAX_BYTES (UINT64_C(1) << 40)

#define CHANCE_OF_A_BYTE (1.0 / 102400)

enum {
    RATE_STEP_NS = 20000000,
    MAX_RATE_STEPS = 10000,
    IDLE_NS = 500000000, /* without an allocation, after which the rate has fallen to 0 */
    WINDOW_NS = 100000000,
    SAMPLES_IN_A_WINDOW = 200,
    N_RECENT_STACKS = 4096,
};

typedef struct {
    int64_t time_ns;
    uint64_t bytes;
    HlProcessId process;
    HlThreadId thread;
    HlStackHandle stack;
    uint32_t type;
    uint16_t cpu;
    bool is_random;
} Allocation;

typedef struct {
    char *name;
    HlFrameId frame; /* HL_NONE until it is needed */
    HlLabelsId labels;
} Type;

/* A stack that ends in a type's frame. */
typedef struct {
    HlStackHandle parent;
    const Type *type;
    HlStackHandle stack;
} TypedStack;

/* The allocations of one kind in one process, since the last flush. */
typedef struct {
    bool has_begun;
    uint32_t count;
    int64_t first_ns;
    int64_t last_ns;
    uint32_t n_steps;
    double *bytes; /* in each of the equal steps between those times */
} Series;

/* Samples the samples again, as the runtime does: one for each `step` of bytes. */
typedef struct {
    int64_t window_ns; /* when the current window began */
    uint64_t n_in_window;
    double bytes_in_window;
    uint64_t step; /* by the last window; 0 keeps all */
    uint64_t carried;
} Thinning;

typedef struct {
    Thinning thinning;
    Series ticks;
    Series random;
    bool has_rate;
    bool is_rate_open; /* its last value is not 0 */
    HlCounterId rate;
} Process;

struct ClrAllocations {
    GArray *all;
    HlTexts *encoded_names;
    GArray *types;     /* by the number of their names */
    GArray *processes; /* by id */
};

static void clear_type(void *type)
{
    g_free(((Type *)type)->name);
}

ClrAllocations *clr_allocations_new(void)
{
    ClrAllocations *self = g_new(ClrAllocations, 1);
    *self = (ClrAllocations){g_array_new(FALSE, FALSE, sizeof(Allocation)), hl_texts_new(),
                             g_array_new(FALSE, FALSE, sizeof(Type)),
                             g_array_new(FALSE, TRUE, sizeof(Process))};
    g_array_set_clear_func(self->types, clear_type);
    return self;
}

void clr_allocations_free(ClrAllocations *allocations)
{
    g_array_unref(allocations->all);
    hl_texts_free(allocations->encoded_names);
    g_array_unref(allocations->types);
    g_array_unref(allocations->processes);
    g_free(allocations);
}

static uint64_t read_tick(ClrEvent *event, HlCursor *type_name)
{
    HlCursor *payload = &event->payload;
    uint64_t bytes = hl_cursor_u32(payload);
    if (event->version < 2)
        return bytes;
    hl_cursor_u32(payload); /* the kind of heap */
    hl_cursor_u16(payload); /* the runtime's instance */
    bytes = hl_cursor_u64(payload);
    win_read_pointer(payload, event->pointer_size); /* the type's id */
    *type_name = hl_cursor_utf16(payload);
    return bytes;
}

/* An object stands for its size divided by the chance that one of its bytes is picked. */
static uint64_t read_random_sample(ClrEvent *event, HlCursor *type_name)
{
    HlCursor *payload = &event->payload;
    hl_cursor_u32(payload);                         /* the kind of heap */
    hl_cursor_u16(payload);                         /* the runtime's instance */
    win_read_pointer(payload, event->pointer_size); /* the type's id */
    *type_name = hl_cursor_utf16(payload);
    win_read_pointer(payload, event->pointer_size); /* the object */
    uint64_t size = hl_cursor_u64(payload);
    if (size == 0 || size > MAX_BYTES)
        return size;
    return (uint64_t)llround((double)size / -expm1((double)size * log1p(-CHANCE_OF_A_BYTE)));
}

static uint32_t number_type(ClrAllocations *self, HlCursor name)
{
    uint32_t number =
        hl_texts_add(self->encoded_names, name.left ? (const char *)name.at : "", name.left);
    if (number == self->types->len) {
        Type type = {name.left ? hl_utf16_decode(name) : g_strdup("?"), HL_NONE};
        g_array_append_val(self->types, type);
    }
    return number;
}

/* The weight of an allocation, or 0 if its bytes go to a later one. */
static uint64_t thin(Thinning *self, int64_t time_ns, uint64_t bytes)
{
    if (time_ns - WINDOW_NS >= self->window_ns) {
        bool is_dense = self->n_in_window > SAMPLES_IN_A_WINDOW;
        double step = is_dense ? self->bytes_in_window / SAMPLES_IN_A_WINDOW : 0;
        *self = (Thinning){time_ns, .step = (uint64_t)MIN(step, (double)MAX_BYTES),
                           .carried = self->carried};
    }
    self->n_in_window++;
    self->bytes_in_window += (double)bytes;
    uint64_t sum = self->carried + bytes;
    self->carried = self->step ? sum % self->step : 0;
    return sum - self->carried;
}

void clr_allocations_add(ClrAllocations *allocations, ClrEvent *event, bool thins)
{
    bool is_random = event->meaning.kind == CLR_ALLOCATION_SAMPLE;
    HlCursor name = {0};
    uint64_t bytes = is_random ? read_random_sample(event, &name) : read_tick(event, &name);
    event->payload.failed |= bytes > MAX_BYTES;
    if (event->payload.failed)
        return;
    if (allocations->processes->len <= event->process)
        g_array_set_size(allocations->processes, event->process + 1);
    Process *process = &g_array_index(allocations->processes, Process, event->process);
    bytes = thins ? thin(&process->thinning, event->time_ns, bytes) : bytes;
    if (thins && bytes == 0)
        return;
    Allocation allocation = {event->time_ns,
                             bytes,
                             event->process,
                             event->thread,
                             event->stack,
                             number_type(allocations, name),
                             (uint16_t)MIN(event->cpu, HL_CPU_UNKNOWN),
                             is_random};
    g_array_append_val(allocations->all, allocation);

    Series *series = is_random ? &process->random : &process->ticks;
    if (!series->has_begun)
        *series = (Series){true, .first_ns = event->time_ns, .last_ns = event->time_ns};
    if (!process->has_rate)
        series->first_ns = MIN(series->first_ns, event->time_ns);
    series->last_ns = MAX(series->last_ns, event->time_ns);
    series->count++;
}

/* --- The rate --- */

static Series *choose_series(const ClrAllocations *self, HlProcessId id)
{
    Process *process = &g_array_index(self->processes, Process, id);
    return process->random.has_begun ? &process->random : &process->ticks;
}

static double get_step_ns(const Series *series)
{
    return (double)(series->last_ns - series->first_ns) / series->n_steps;
}

/* An event tells of the time before it, so the first one's bytes belong to no step. */
static void count_in_rate(Series *series, const Allocation *allocation)
{
    if (allocation->time_ns == series->first_ns || series->first_ns == series->last_ns)
        return;
    if (!series->bytes) {
        int64_t n_steps = (series->last_ns - series->first_ns) / RATE_STEP_NS;
        series->n_steps = (uint32_t)CLAMP(n_steps, 1, MIN(series->count, MAX_RATE_STEPS));
        series->bytes = g_new0(double, series->n_steps);
    }
    double step = (double)MAX(allocation->time_ns - series->first_ns - 1, 0) / get_step_ns(series);
    series->bytes[MIN((uint32_t)step, series->n_steps - 1)] += (double)allocation->bytes;
}

static void add_rate(const ClrAllocations *self, HlProcessId id, HlBuilder *builder,
                     int64_t until_ns)
{
    Process *process = &g_array_index(self->processes, Process, id);
    Series *series = choose_series(self, id);
    g_autofree double *bytes = g_steal_pointer(&series->bytes);
    if (bytes && !process->has_rate)
        process->rate =
            hl_builder_add_counter(builder, id, "Allocation Rate", HL_UNIT_BYTES_A_SECOND);
    process->has_rate |= bytes != NULL;
    process->is_rate_open |= bytes != NULL;
    for (uint32_t i = 0; bytes && i < series->n_steps; i++) {
        double step_ns = get_step_ns(series);
        hl_builder_add_counter_value(builder, process->rate,
                                     series->first_ns + llround(i * step_ns),
                                     llround(MIN(bytes[i] * 1e9 / step_ns, 1e18)));
    }
    if (process->is_rate_open && until_ns > series->last_ns + IDLE_NS) {
        hl_builder_add_counter_value(builder, process->rate, series->last_ns, 0);
        process->is_rate_open = false;
    }
    series->first_ns = series->last_ns;
    series->count = 0;
}

/* --- The metric --- */

static const Type *get_type(const ClrAllocations *self, uint32_t number, HlBuilder *builder)
{
    /* With a module, such a frame is not the user's code, so its bytes count for the line above. */
    static const HlModule heap = {sizeof heap, "[GC heap]", .category = HL_CATEGORY_GC};
    Type *type = &g_array_index(self->types, Type, number);
    if (type->frame == HL_NONE) {
        g_autofree char *name = g_strdup_printf("[new %s]", type->name);
        HlFrame frame = {.size = sizeof frame,
                         .module = hl_builder_add_module(builder, &heap),
                         .name = name,
                         .category = HL_CATEGORY_GC};
        type->frame = hl_builder_add_frame(builder, &frame);
        type->labels = hl_builder_add_labels(builder, &(HlField){"type", type->name}, 1);
    }
    return type;
}

static void add_samples(ClrAllocations *allocations, HlBuilder *builder, HlMetricId metric)
{
    g_autofree TypedStack *recent = g_new0(TypedStack, N_RECENT_STACKS);
    for (guint i = 0; i < allocations->all->len; i++) {
        const Allocation *one = &g_array_index(allocations->all, Allocation, i);
        const Process *process = &g_array_index(allocations->processes, Process, one->process);
        if (process->random.has_begun && !one->is_random)
            continue;
        count_in_rate(choose_series(allocations, one->process), one);
        const Type *type = get_type(allocations, one->type, builder);
        TypedStack *typed = &recent[(one->stack * 7 + one->type) % N_RECENT_STACKS];
        if (typed->parent != one->stack || typed->type != type)
            *typed = (TypedStack){
                one->stack, type,
                hl_builder_add_stack(builder, one->stack, &type->frame, 1, HL_LEAF_FIRST)};
        hl_builder_use_labels(builder, type->labels);
        hl_builder_add_sample(builder, metric, one->time_ns, one->thread, one->cpu, typed->stack,
                              (int64_t)one->bytes);
    }
    hl_builder_use_labels(builder, HL_NO_LABELS);
    g_array_set_size(allocations->all, 0);
}

void clr_allocations_flush(ClrAllocations *allocations, HlBuilder *builder,
                           const ClrActivityOptions *options, int64_t until_ns)
{
    HlMetricId *metric = options->shared_metric;
    if (allocations->all->len > 0 && *metric == HL_NONE)
        *metric = hl_builder_add_metric(builder, options->allocation_metric, HL_UNIT_BYTES, false);
    if (allocations->all->len > 0)
        add_samples(allocations, builder, *metric);
    for (HlProcessId id = 0; id < allocations->processes->len; id++)
        add_rate(allocations, id, builder, until_ns);
}
