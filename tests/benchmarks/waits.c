/* Times a million context switches, and four million, from the builder to each view of waits. The
 * threads hand one lock round, in a thousand different stacks. */
#include "timing.h"

#include <hotloupe/builder.h>

enum {
    N_THREADS = 50,
    N_STACKS = 1000,
    MILLION = 1000000,
    TARGET_MS = 1000,
};

static HlStackHandle add_stack(HlBuilder *builder, int number)
{
    g_autofree char *own = g_strdup_printf("serve_%d", number);
    const char *const names[] = {"main", own, "pthread_mutex_lock", "futex_wait", "schedule"};
    HlFrameId frames[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        frames[i] = hl_builder_add_frame(
            builder, &(HlFrame){sizeof(HlFrame), HL_NONE, .name = names[i],
                                .file = i < 2 ? "/app.c" : "/usr/include/lock.h", .line = 1});
    return hl_builder_add_stack(builder, HL_NONE, frames, G_N_ELEMENTS(frames), HL_ROOT_FIRST);
}

static HlBuilder *plant(int n_switches)
{
    HlBuilder *builder = hl_builder_new("benchmark", NULL);
    g_autoptr(GRand) rand = g_rand_new_with_seed(1);
    HlProcessId process = hl_builder_add_process(builder, 1, HL_TIME_MIN);
    for (int i = 0; i < N_THREADS; i++)
        hl_builder_add_thread(builder, process, i + 1, HL_TIME_MIN);
    HlStackHandle stacks[N_STACKS];
    for (int i = 0; i < N_STACKS; i++)
        stacks[i] = add_stack(builder, i);
    HlThreadId holder = 0;
    for (int64_t at = 0; at < n_switches / 2 * INT64_C(1000); at += 1000) {
        HlThreadId next = (holder + (HlThreadId)g_rand_int_range(rand, 1, N_THREADS)) % N_THREADS;
        HlStackHandle stack = stacks[g_rand_int_range(rand, 0, N_STACKS)];
        hl_builder_add_switch(builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_WAKE, at, next, 0,
                                                   stack, holder, .is_stack_of_waker = true});
        hl_builder_add_switch(
            builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_BLOCK, at + 10, holder, 0, stack});
        hl_builder_add_switch(
            builder, &(HlSwitch){sizeof(HlSwitch), HL_SWITCH_IN, at + 20, next, 0, HL_NONE});
        holder = next;
    }
    return builder;
}

static double measure(const HlRegistry *registry, int n_switches)
{
    g_autoptr(HlBuilder) builder = plant(n_switches);
    double started_ms = now_ms();
    g_autoptr(HlProfile) profile = hl_builder_finish(builder, NULL);
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, registry, NULL, false);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autoptr(HlSnapshot) snapshot = hl_snapshot_new(&(HlQuery){symbols}, NULL, NULL, NULL);
    g_autoptr(HlAnalysis) analysis = hl_analysis_new(snapshot);
    double open_ms = now_ms() - started_ms;
    double worst_ms = 0;
    g_print("%d switches: %.0f ms to pair them", n_switches, open_ms);
    for (const char *const *id = (const char *const[]){"waits", "critical-path", "timeline", NULL};
         *id; id++) {
        started_ms = now_ms();
        HlView *view = open_wide_view(registry, analysis, *id);
        hl_view_settle(view);
        worst_ms = MAX(worst_ms, now_ms() - started_ms);
        g_print(", %s %.0f ms", *id, now_ms() - started_ms);
        hl_view_free(view);
    }
    g_print("\n");
    return open_ms + worst_ms;
}

int main(void)
{
    g_autoptr(HlRegistry) registry = hl_registry_new();
    hl_registry_load_all(registry);
    double ready_ms = measure(registry, MILLION);
    measure(registry, 4 * MILLION);
    return ready_ms > TARGET_MS;
}
