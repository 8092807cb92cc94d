/* See pauses.h. */
#include "pauses.h"

#include <hotloupe/format.h>
#include <hotloupe/profile.h>

struct ClrPauses {
    HlBuilder *builder;
    GPtrArray
        *edges; /* by process, or NULL: the times at which its pauses start and end, in turn */
    HlModuleId library; /* the last that was seen to be the runtime's, or HL_NONE */
    HlFrameId frame;
};

static void edges_free(void *edges)
{
    if (edges)
        g_array_unref(edges);
}

ClrPauses *clr_pauses_new(HlBuilder *builder)
{
    ClrPauses *self = g_new(ClrPauses, 1);
    *self = (ClrPauses){builder, g_ptr_array_new_with_free_func(edges_free), HL_NONE};
    return self;
}

void clr_pauses_free(ClrPauses *pauses)
{
    g_ptr_array_unref(pauses->edges);
    g_free(pauses);
}

static int64_t get_last_edge(const GArray *edges)
{
    return edges->len > 0 ? g_array_index(edges, int64_t, edges->len - 1) : HL_TIME_MIN;
}

void clr_pauses_add(ClrPauses *pauses, HlProcessId process, HlTimeRange time)
{
    if (pauses->edges->len <= process)
        g_ptr_array_set_size(pauses->edges, (int)process + 1);
    if (!pauses->edges->pdata[process])
        pauses->edges->pdata[process] = g_array_new(FALSE, FALSE, sizeof(int64_t));
    GArray *edges = pauses->edges->pdata[process];
    if (get_last_edge(edges) == HL_TIME_MAX)
        g_array_set_size(edges, edges->len - 2);
    int64_t pair[] = {MAX(time.start_ns, get_last_edge(edges)), time.end_ns};
    if (pair[0] < pair[1])
        g_array_append_vals(edges, pair, 2);
}

static bool is_runtime(const HlModule *module)
{
    static const char *const names[] = {"libcoreclr.so", "libclrgc.so", "coreclr.dll",
                                        "clrgc.dll",     "clr.dll",     "mscorwks.dll"};
    for (size_t i = 0; module && i < G_N_ELEMENTS(names); i++) {
        if (g_ascii_strcasecmp(hl_path_get_last_part(module->path), names[i]) == 0)
            return true;
    }
    return false;
}

HlStackHandle clr_pauses_mark(ClrPauses *pauses, HlProcessId process, int64_t time_ns,
                              uint64_t address, HlStackHandle stack)
{
    const GArray *edges = process < pauses->edges->len ? pauses->edges->pdata[process] : NULL;
    if (!edges || hl_times_bisect((const void *)edges->data, edges->len, time_ns) % 2 == 0)
        return stack;
    HlBuilder *builder = pauses->builder;
    HlModuleId module = hl_builder_find_module(builder, process, time_ns, address, &(uint64_t){0},
                                               &(HlTimeRange){0});
    if (module == HL_NONE ||
        (module != pauses->library && !is_runtime(hl_builder_get_module(builder, module))))
        return stack;
    if (pauses->library == HL_NONE)
        pauses->frame =
            hl_builder_add_frame(builder, &(HlFrame){sizeof(HlFrame), HL_NONE, HL_FRAME_IN_PAUSE});
    pauses->library = module;
    return hl_builder_add_stack(builder, stack, &pauses->frame, 1, HL_LEAF_FIRST);
}
