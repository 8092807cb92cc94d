/* See replacements.h. */
#include "replacements.h"

#include <hotloupe/keyed-table.h>

/* By process, end and start. */
typedef struct {
    HlRowKey key;
    PerfTierFrame frame;
} Body;

GTree *perf_replacements_new(void)
{
    return g_tree_new_full(hl_row_keys_compare, NULL, g_free, NULL);
}

/* A first tier begins with "push rbp; sub rsp, BYTES". */
static uint32_t measure_frame(GBytes *bytes)
{
    const uint32_t with_byte = 0xec834855;
    const uint32_t with_word = 0xec814855;
    HlCursor code = hl_cursor(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    uint32_t start = hl_cursor_u32(&code);
    return start == with_byte ? hl_cursor_u8(&code) : start == with_word ? hl_cursor_u32(&code) : 0;
}

void perf_replacements_add(GTree *replacements, HlProcessId process, HlExtent place,
                           const char *tier, const PerfJitCode *code)
{
    Body body = {HL_ROW_KEY(process, place.address + place.length, place.address),
                 {g_str_has_suffix(tier, "OSR")}};
    if (code && code->bytes &&
        (g_str_equal(tier, "QuickJitted") || g_str_equal(tier, "InstrumentedTier")))
        body.frame.frame_bytes = measure_frame(code->bytes);
    if (body.frame.is_replacement || body.frame.frame_bytes > 0)
        g_tree_replace(replacements, g_memdup2(&body, sizeof body), NULL);
}

PerfTierFrame perf_replacements_find(GTree *replacements, HlProcessId process, uint64_t address)
{
    GTreeNode *next = g_tree_upper_bound(replacements, &HL_ROW_KEY(process, address, UINT64_MAX));
    const Body *body = next ? g_tree_node_key(next) : NULL;
    return body && body->key.numbers[0] == process && body->key.numbers[2] <= address
               ? body->frame
               : (PerfTierFrame){0};
}
