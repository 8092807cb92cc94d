/* The profiles that a plugin is tried on. They are the same on every run. */
#include "trial.h"

#include <hotloupe-host/load.h>

enum {
    DEEP_FRAMES = 10000,
    LARGE_SAMPLES = 100000,
    LARGE_FUNCTIONS = 5000,
    LARGE_MODULES = 40,
    LARGE_THREADS = 24,
    LARGE_DEPTH = 24,
    PERIOD_NS = 1000000,
};

static HlThreadId add_thread(HlBuilder *builder, HlProcessId process, int tid)
{
    HlThreadId thread = hl_builder_add_thread(builder, process, tid, HL_TIME_MIN);
    hl_builder_name_thread(builder, thread, tid % 2 ? "main" : "worker");
    return thread;
}

/* Every fiftieth has no name, and every seventieth no module. */
static HlFrameId add_function(HlBuilder *builder, int number)
{
    g_autofree char *path = g_strdup_printf("/generated/lib%d.so", number % LARGE_MODULES);
    g_autofree char *name = g_strdup_printf(
        number % 9 == 8 ? "größe::<b>&amp;%%s<T, \"%d\">(int, char *)" : "function_%d", number);
    HlModuleId module =
        number % 70 == 69
            ? HL_NONE
            : hl_builder_add_module(builder, &(HlModule){sizeof(HlModule), path,
                                                         .address_kind = HL_ADDRESS_FILE_OFFSET});
    return hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), module, HL_FRAME_HAS_ADDRESS,
                                                    0x1000 + 16 * (uint64_t)number,
                                                    number % 50 == 49 ? NULL : name});
}

static void add_chain(HlBuilder *builder, HlMetricId metric, int depth)
{
    HlThreadId thread = add_thread(builder, hl_builder_add_process(builder, 1, HL_TIME_MIN), 1);
    HlStackHandle stack = HL_NONE;
    for (int i = 0; i < depth; i++) {
        HlFrameId frame = add_function(builder, 1 + i % 7);
        stack = hl_builder_add_stack(builder, stack, &frame, 1, HL_ROOT_FIRST);
        if ((depth - 1 - i) % 1000 == 0)
            hl_builder_add_sample(builder, metric, (int64_t)i * PERIOD_NS, thread, 0, stack,
                                  PERIOD_NS);
    }
}

static void add_crowd(HlBuilder *builder, HlMetricId metric)
{
    HlMetricId bytes = hl_builder_add_metric(builder, "allocated", HL_UNIT_BYTES, false);
    HlThreadId threads[LARGE_THREADS];
    HlProcessId process = HL_NONE;
    for (int i = 0; i < LARGE_THREADS; i++) {
        process = i % 8 ? process : hl_builder_add_process(builder, i + 1, HL_TIME_MIN);
        threads[i] = add_thread(builder, process, i + 1);
    }
    HlCounterId counter = hl_builder_add_counter(builder, process, "memory", HL_UNIT_BYTES);
    g_autofree HlFrameId *functions = g_new(HlFrameId, LARGE_FUNCTIONS);
    for (int i = 0; i < LARGE_FUNCTIONS; i++)
        functions[i] = add_function(builder, i);

    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (int i = 0; i < LARGE_SAMPLES; i++) {
        HlFrameId frames[LARGE_DEPTH];
        int depth = g_rand_int_range(dice, 0, LARGE_DEPTH + 1);
        for (int level = 0, at = 0; level < depth; level++) {
            at = (at * 3 + 1 + (g_rand_int_range(dice, 0, 8) == 0)) % LARGE_FUNCTIONS;
            frames[level] = functions[at];
        }
        int64_t time = (int64_t)i * PERIOD_NS / 8;
        HlThreadId thread = threads[i % LARGE_THREADS];
        HlStackHandle stack = hl_builder_add_stack(builder, HL_NONE, frames, depth, HL_ROOT_FIRST);
        hl_builder_add_sample(builder, metric, time, thread, i % 8, stack, PERIOD_NS);
        if (i % 101 != 0)
            continue;
        hl_builder_add_sample(builder, bytes, time, thread, i % 8, stack, (int64_t)(i % 3) << 40);
        hl_builder_add_counter_value(builder, counter, time, i);
        hl_builder_add_marker(builder, &(HlMarker){sizeof(HlMarker),
                                                   i % 2 ? "Frame" : "Request",
                                                   {time, time + i % 5 * PERIOD_NS},
                                                   thread,
                                                   .n_fields = 1,
                                                   .fields = &(HlField){"key", "<b>"}});
    }
}

HlSymbolizer *trial_make_symbolizer(const HlRegistry *registry, const char *shape)
{
    g_autoptr(HlBuilder) builder = hl_builder_new("generated", NULL);
    HlMetricId metric = hl_builder_add_metric(builder, "cpu-clock", HL_UNIT_NANOSECONDS, true);
    if (g_str_equal(shape, "large"))
        add_crowd(builder, metric);
    else if (!g_str_equal(shape, "empty"))
        add_chain(builder, metric, g_str_equal(shape, "deep") ? DEEP_FRAMES : 1);
    g_autoptr(GError) error = NULL;
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, &error);
    if (!profile)
        trial_end("error", error->message);
    return hl_symbolizer_new(profile, registry, NULL, true);
}

HlSnapshot *trial_make_snapshot(HlSymbolizer *symbolizer)
{
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autoptr(GError) error = NULL;
    HlSnapshot *snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, &error);
    if (!snapshot)
        trial_end("error", error->message);
    return snapshot;
}
