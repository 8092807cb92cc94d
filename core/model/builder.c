/* The builder's life, its failed state, and the tables that have a time axis. */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

HlBuilder *hl_builder_new(const char *format, const char *path)
{
    HlBuilder *builder = g_new0(HlBuilder, 1);
    builder->profile = hl_profile_new(format, path);
    builder->first_ns = HL_TIME_MAX;
    builder->last_ns = HL_TIME_MIN;
    builder->process_owners = hl_owners_new();
    builder->thread_owners = hl_owners_new();
    builder->module_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    builder->frame_ids = hl_frame_ids_new();
    builder->category_ids = g_hash_table_new(NULL, NULL);
    builder->label_ids = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    builder->reason_ids = g_hash_table_new(NULL, NULL);
    builder->metric_names = g_hash_table_new(NULL, NULL);
    builder->stack_queue = hl_stack_queue_new();
    builder->no_stack = HL_NONE;
    builder->path = HL_NONE;
    builder->switches_cover = (HlTimeRange){HL_TIME_MIN, HL_TIME_MAX};
    builder->negatives = g_hash_table_new(NULL, NULL);
    hl_builder_add_rule_categories(builder);
    return builder;
}

void hl_builder_free(HlBuilder *builder)
{
    hl_stack_queue_free(builder->stack_queue);
    hl_builder_clear_spaces(builder);
    g_hash_table_unref(builder->process_owners);
    g_hash_table_unref(builder->thread_owners);
    g_hash_table_unref(builder->module_ids);
    g_hash_table_unref(builder->frame_ids);
    g_hash_table_unref(builder->category_ids);
    g_hash_table_unref(builder->label_ids);
    g_hash_table_unref(builder->reason_ids);
    g_hash_table_unref(builder->metric_names);
    hl_vector_clear(&builder->are_modules_expected);
    hl_vector_clear(&builder->scopes);
    hl_vector_clear(&builder->switches);
    hl_vector_clear(&builder->memory_events);
    g_clear_pointer(&builder->ledger, hl_ledger_free);
    g_clear_pointer(&builder->logging, hl_logging_free);
    g_clear_pointer(&builder->decoders, g_ptr_array_unref);
    hl_vector_clear(&builder->weight_fractions);
    hl_vector_clear(&builder->counter_fractions);
    g_hash_table_unref(builder->negatives);
    g_clear_pointer(&builder->publisher.strings, hl_texts_free);
    g_clear_error(&builder->error);
    hl_profile_unref(builder->profile);
    g_free(builder);
}

void hl_builder_fail(HlBuilder *builder, HlError code, const char *message)
{
    if (!builder->error)
        builder->error = g_error_new_literal(HL_ERROR, (int)code, message);
}

static void fail_memory(HlBuilder *builder)
{
    if (!builder->error)
        hl_fail_memory(&builder->error);
}

bool hl_builder_check(HlBuilder *builder, GError **error)
{
    if (builder->error)
        g_propagate_error(error, g_error_copy(builder->error));
    return !builder->error;
}

bool hl_builder_check_id(HlBuilder *builder, uint32_t id, uint32_t count)
{
    if (G_UNLIKELY(id >= count))
        hl_builder_fail(builder, HL_ERROR_DAMAGED,
                        _("It refers to a thread, frame or other entry that it does not hold."));
    return id < count;
}

bool hl_builder_check_times(HlBuilder *builder, int64_t start_ns, int64_t duration_ns)
{
    bool fits = start_ns >= -HL_MAX_TIME && start_ns <= HL_MAX_TIME &&
                duration_ns <= HL_MAX_TIME - start_ns;
    if (G_UNLIKELY(!fits))
        hl_builder_fail(builder, HL_ERROR_DAMAGED, _("It holds an impossible time stamp."));
    return fits;
}

/* Inline, so that the size of each column of a sample is a constant. */
static inline uint32_t append(HlBuilder *builder, HlVector *table, const void *row, size_t size)
{
    void *slot = hl_vector_push(table, size);
    if (G_UNLIKELY(!slot)) {
        fail_memory(builder);
        return HL_NONE;
    }
    memcpy(slot, row, size);
    return table->count - 1;
}

uint32_t hl_builder_append(HlBuilder *builder, HlVector *table, const void *row, size_t size)
{
    return append(builder, table, row, size);
}

#define APPEND(builder, table, value) append(builder, table, &(value), sizeof(value))

void hl_builder_set_timeless(HlBuilder *builder)
{
    builder->timeless = true;
}

void hl_builder_include_time(HlBuilder *builder, int64_t time_ns)
{
    builder->first_ns = MIN(builder->first_ns, time_ns);
    builder->last_ns = MAX(builder->last_ns, time_ns);
}

static const char *intern_or_empty(HlBuilder *builder, const char *text)
{
    return hl_builder_intern(builder, text ? text : "");
}

/* For the text of a marker or a note, which a live builder keeps only until it publishes. */
static const char *intern_passing(HlBuilder *builder, const char *text)
{
    HlStrings *strings = builder->publisher.strings;
    return hl_strings_add(strings ? strings : builder->profile->strings, text ? text : "");
}

void hl_builder_add_note(HlBuilder *builder, const HlNote *note)
{
    HlNote row;
    hl_struct_copy(&row, sizeof row, note);
    row.kind = intern_passing(builder, row.kind);
    row.title = intern_passing(builder, row.title);
    row.cause = intern_passing(builder, row.cause);
    row.remedy = row.remedy ? intern_passing(builder, row.remedy) : NULL;
    row.share = row.share > 0 ? MIN(row.share, 1) : 0;
    APPEND(builder, &builder->profile->notes, row);
}

void hl_builder_set_exit_status(HlBuilder *builder, int64_t status)
{
    builder->profile->has_exit_status = true;
    builder->profile->exit_status = status;
    if (status == 0)
        return;
    g_autofree char *number =
        g_strdup_printf("%" G_GUINT64_FORMAT, status < 0 ? -(uint64_t)status : (uint64_t)status);
    g_autofree char *cause = g_strdup_printf(
        status < 0 ? _("It was killed by signal %s, so it may not have done all of its work.")
                   : _("It exited with status %s, so it may not have done all of its work."),
        number);
    hl_builder_add_note(builder, &(HlNote){sizeof(HlNote), "command-failed",
                                           _("The recorded command failed"), cause,
                                           _("Make the command succeed, and record it again.")});
}

HlCategoryId hl_builder_add_category(HlBuilder *builder, const char *name)
{
    name = intern_or_empty(builder, name);
    HlCategoryId id = GPOINTER_TO_UINT(g_hash_table_lookup(builder->category_ids, name));
    if (id == HL_CATEGORY_DEFAULT &&
        APPEND(builder, &builder->profile->categories, name) != HL_NONE) {
        id = hl_profile_count_categories(builder->profile) - 1;
        g_hash_table_insert(builder->category_ids, (void *)name, GUINT_TO_POINTER(id));
    }
    return id;
}

HlStackHandle hl_builder_add_stack(HlBuilder *builder, HlStackHandle parent,
                                   const HlFrameId *frames, size_t count, HlStackOrder order)
{
    if (parent != HL_NONE && !hl_builder_check_id(builder, parent, builder->n_stack_handles))
        return HL_NONE;
    if (count == 0)
        return parent;
    if (count > HL_MAX_STACK_FRAMES || builder->n_stack_handles == HL_MAX_ROWS) {
        hl_builder_fail(builder, HL_ERROR_LIMIT,
                        _("It has a stack of more than 16 million frames, or more than 2 billion "
                          "stacks, which are the limits."));
        return HL_NONE;
    }
    HlFrameId *restrict copy = hl_stack_queue_add(builder->stack_queue, parent, (uint32_t)count);
    HlFrameId highest = 0;
    ptrdiff_t step = order == HL_LEAF_FIRST ? -1 : 1;
    const HlFrameId *root = order == HL_LEAF_FIRST ? frames + count - 1 : frames;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)count; i++) {
        copy[i] = root[i * step];
        highest = MAX(highest, copy[i]);
    }
    hl_builder_check_id(builder, highest, builder->profile->frames.count);
    return builder->n_stack_handles++;
}

static const char *claim_metric_name(HlBuilder *builder, const char *wanted)
{
    const char *name = wanted;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(builder->metric_names, wanted));
    while (g_hash_table_contains(builder->metric_names, name)) {
        g_autofree char *numbered = g_strdup_printf("%s-%u", wanted, ++number);
        name = hl_builder_intern(builder, numbered);
    }
    g_hash_table_insert(builder->metric_names, (void *)wanted, GUINT_TO_POINTER(number));
    g_hash_table_insert(builder->metric_names, (void *)name, GUINT_TO_POINTER(1));
    return name;
}

HlMetricId hl_builder_add_metric(HlBuilder *builder, const char *name, HlUnit unit,
                                 bool is_cpu_time)
{
    hl_builder_check_id(builder, unit, HL_UNIT_MILLIONTHS + 1);
    HlMetricStore store = {.metric = {
                               .size = sizeof(HlMetric),
                               .name = claim_metric_name(builder, intern_or_empty(builder, name)),
                               .unit = unit,
                               .is_cpu_time = is_cpu_time,
                           }};
    return APPEND(builder, &builder->profile->metrics, store);
}

static HlStackHandle get_no_stack(HlBuilder *builder)
{
    if (builder->no_stack == HL_NONE) {
        HlFrame frame = {.size = sizeof frame, .module = HL_NONE, .flags = HL_FRAME_NO_STACK};
        HlFrameId id = hl_builder_add_frame(builder, &frame);
        builder->no_stack = hl_builder_add_stack(builder, HL_NONE, &id, 1, HL_ROOT_FIRST);
    }
    return builder->no_stack;
}

void hl_builder_add_sample(HlBuilder *builder, HlMetricId metric, int64_t time_ns,
                           HlThreadId thread, uint32_t cpu, HlStackHandle stack, int64_t weight)
{
    HlProfile *profile = builder->profile;
    if (stack == HL_NONE)
        stack = get_no_stack(builder);
    if (builder->error || !hl_builder_check_id(builder, metric, profile->metrics.count) ||
        !hl_builder_check_id(builder, thread, profile->threads.count) ||
        !hl_builder_check_id(builder, stack, builder->n_stack_handles))
        return;

    HlMetricStore *store = &HL_AT(&profile->metrics, HlMetricStore, metric);
    if (weight < 0 || weight > INT64_MAX - store->metric.total_weight) {
        hl_builder_fail(builder, HL_ERROR_DAMAGED,
                        _("Its samples have weights that are negative or too large to add up."));
        return;
    }
    uint16_t short_cpu = (uint16_t)MIN(cpu, HL_CPU_UNKNOWN);
    store->metric.total_weight += weight;
    hl_builder_include_time(builder, time_ns);
    APPEND(builder, &store->time_ns, time_ns);
    APPEND(builder, &store->thread, thread);
    APPEND(builder, &store->stack, stack);
    APPEND(builder, &store->weight, weight);
    APPEND(builder, &store->cpu, short_cpu);
    if (builder->labels != HL_NO_LABELS || store->labels.count > 0)
        hl_builder_label_last_sample(builder, store);
}

HlMetricId hl_builder_add_span_metric(HlBuilder *builder, const char *name)
{
    HlMetricId id = hl_builder_add_metric(builder, name, HL_UNIT_NANOSECONDS, false);
    if (id != HL_NONE)
        HL_AT(&builder->profile->metrics, HlMetricStore, id).metric.has_spans = true;
    return id;
}

void hl_builder_add_span(HlBuilder *builder, HlMetricId metric, HlTimeRange time, HlThreadId thread,
                         uint32_t cpu, HlStackHandle stack)
{
    if (time.end_ns <= time.start_ns)
        return;
    /* A length that overflows comes out negative, which fails the builder. */
    hl_builder_include_time(builder, time.start_ns);
    hl_builder_add_sample(builder, metric, time.end_ns - 1, thread, cpu, stack,
                          (int64_t)((uint64_t)time.end_ns - (uint64_t)time.start_ns));
}

static void add_field(HlBuilder *builder, HlField given, const HlFieldNumber *number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (number) {
        HlFieldNumber row =
            number->is_number && isfinite(number->value) ? *number : (HlFieldNumber){0};
        hl_builder_check_id(builder, row.unit, HL_UNIT_MILLIONTHS + 1);
        APPEND(builder, &builder->profile->numbers, row);
        if (row.is_number && !given.value)
            given.value = g_ascii_formatd(text, sizeof text, "%.15g", row.value);
    }
    HlField field = {intern_passing(builder, given.key), intern_passing(builder, given.value)};
    APPEND(builder, &builder->profile->fields, field);
}

void hl_builder_add_marker(HlBuilder *builder, const HlMarker *marker)
{
    HlProfile *profile = builder->profile;
    HlMarker row;
    hl_struct_copy(&row, sizeof row, marker);
    hl_builder_check_id(builder, row.thread, profile->threads.count);
    hl_builder_check_id(builder, row.category, hl_profile_count_categories(profile));
    row.time.end_ns = MAX(row.time.end_ns, row.time.start_ns);
    hl_builder_include_time(builder, row.time.start_ns);
    hl_builder_include_time(builder, row.time.end_ns);
    if (row.has_stack && row.stack == HL_NONE)
        row.has_stack = false;
    if (row.has_stack)
        hl_builder_check_id(builder, row.stack, builder->n_stack_handles);
    row.numbers = row.n_fields > 0 ? row.numbers : NULL; /* from here on, only whether it has any */
    for (uint32_t i = 0; i < row.n_fields; i++)
        add_field(builder, row.fields[i], row.numbers ? &row.numbers[i] : NULL);
    row.name = intern_passing(builder, row.name);
    row.fields = NULL;
    APPEND(builder, &profile->markers, row);
}

HlCounterId hl_builder_add_counter(HlBuilder *builder, HlProcessId process, const char *name,
                                   HlUnit unit)
{
    hl_builder_check_id(builder, unit, HL_UNIT_BYTES_A_SECOND + 1);
    if (process != HL_NONE)
        hl_builder_check_id(builder, process, builder->profile->processes.count);
    HlCounterStore store = {.counter = {
                                .size = sizeof(HlCounter),
                                .name = intern_or_empty(builder, name),
                                .unit = unit,
                                .process = process,
                            }};
    return APPEND(builder, &builder->profile->counters, store);
}

void hl_builder_add_counter_value(HlBuilder *builder, HlCounterId counter, int64_t time_ns,
                                  int64_t value)
{
    if (!hl_builder_check_id(builder, counter, builder->profile->counters.count))
        return;
    HlCounterStore *store = &HL_AT(&builder->profile->counters, HlCounterStore, counter);
    hl_builder_include_time(builder, time_ns);
    APPEND(builder, &store->time_ns, time_ns);
    APPEND(builder, &store->value, value);
}
