/* Sums the weights of a function's sites by line, instruction, block, loop and callee. */
#include "code/code-private.h"
#include "query/snapshot.h"

static const HlLocation *get_location(const HlCode *code, const HlSite *site, bool *is_innermost)
{
    uint32_t count = 0;
    const HlLocation *chain = hl_symbols_get_chain(code->snapshot->symbols, site->frame, &count);
    *is_innermost = site->link + 1 == count;
    return &chain[site->link];
}

HlCost *hl_code_sum_by_key(const HlCode *code, const uint32_t *keys, uint32_t n_keys, bool by_line)
{
    HlCost *costs = g_new0(HlCost, n_keys + 1);
    const HlSiteSet *sets = (const void *)code->sites->sets->data;
    for (uint32_t set = 1; set < code->sites->sets->len; set++) {
        uint32_t key = keys[sets[set].site];
        if (key == HL_NONE || code->set_weights[set] == 0)
            continue;
        const HlSite *site = hl_code_get_site(code, sets[set].site);
        bool is_self = true;
        if (by_line)
            get_location(code, site, &is_self);
        costs[key].self += is_self && site->called == HL_SITE_RUNNING ? code->set_weights[set] : 0;
        uint32_t above = sets[set].parent;
        while (above && keys[sets[above].site] != key)
            above = sets[above].parent;
        costs[key].total += above ? 0 : code->set_weights[set];
    }
    return costs;
}

static uint32_t *keys_new(const HlCode *code)
{
    size_t size = (code->sites->sites->len + 1) * sizeof(uint32_t);
    return memset(g_malloc(size), 0xff, size);
}

/* --- Lines --- */

static int compare_lines(const void *left, const void *right)
{
    const HlCodeLine *a = left;
    const HlCodeLine *b = right;
    int order = a->file == b->file ? 0 : g_strcmp0(a->file, b->file);
    return order ? order : HL_COMPARE(a->line, b->line);
}

static HlCodeLine get_line(const HlCode *code, uint32_t site)
{
    const HlLocation *at = get_location(code, hl_code_get_site(code, site), &(bool){false});
    return (HlCodeLine){sizeof(HlCodeLine), at->file, at->line};
}

void hl_code_weigh_all_lines(HlCode *code)
{
    uint32_t n_sites = code->sites->sites->len;
    g_autofree uint32_t *keys = g_new0(uint32_t, n_sites + 1);
    g_autofree HlCost *whole = hl_code_sum_by_key(code, keys, 1, true);
    code->cost = *whole;

    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(HlCodeLine));
    for (uint32_t site = 0; site < n_sites; site++) {
        HlCodeLine line = get_line(code, site);
        if (line.file && line.line)
            g_array_append_val(lines, line);
    }
    g_array_sort(lines, compare_lines);
    for (uint32_t site = 0; site < n_sites; site++) {
        HlCodeLine line = get_line(code, site);
        /* Of equal lines, a search always finds the same one. */
        if (!g_array_binary_search(lines, &line, compare_lines, &keys[site]))
            keys[site] = HL_NONE;
    }
    g_autofree HlCost *costs = hl_code_sum_by_key(code, keys, lines->len, true);
    for (guint i = 0; i < lines->len; i++) {
        g_array_index(lines, HlCodeLine, i).cost = costs[i];
        if (costs[i].total > 0)
            g_array_append_val(code->lines, g_array_index(lines, HlCodeLine, i));
    }
}

static bool is_in_lines(const HlCode *code, uint32_t site, const char *file, uint32_t first,
                        uint32_t last)
{
    HlCodeLine line = get_line(code, site);
    return line.line >= first && line.line <= last && line.file && g_strcmp0(line.file, file) == 0;
}

HlCost hl_code_weigh_lines(const HlCode *code, const char *file, uint32_t first, uint32_t last)
{
    /* Unless a stack has the function twice, lines add up. */
    if (!code->is_recursive) {
        HlCost sum = {0, 0};
        const HlCodeLine *lines = (const void *)code->lines->data;
        HlCodeLine start = {.file = file, .line = first};
        guint low = 0;
        for (guint high = code->lines->len; low < high;) {
            guint middle = low + (high - low) / 2;
            bool is_before = compare_lines(&lines[middle], &start) < 0;
            *(is_before ? &low : &high) = middle + is_before;
        }
        for (; low < code->lines->len && lines[low].line <= last &&
               g_strcmp0(lines[low].file, file) == 0;
             low++)
            sum = (HlCost){sum.self + lines[low].cost.self, sum.total + lines[low].cost.total};
        return sum;
    }
    g_autofree uint32_t *keys = keys_new(code);
    for (uint32_t site = 0; site < code->sites->sites->len; site++)
        keys[site] = is_in_lines(code, site, file, first, last) ? 0 : HL_NONE;
    g_autofree HlCost *costs = hl_code_sum_by_key(code, keys, 1, true);
    return *costs;
}

/* --- Callees --- */

static int compare_callees(const void *left, const void *right)
{
    const HlCallee *a = left;
    const HlCallee *b = right;
    return a->total != b->total ? HL_COMPARE(b->total, a->total)
                                : HL_COMPARE(a->function, b->function);
}

static uint32_t find_callee(GArray *callees, HlCallee callee)
{
    for (guint i = 0; i < callees->len; i++) {
        if (g_array_index(callees, HlCallee, i).function == callee.function)
            return i;
    }
    return g_array_append_val(callees, callee)->len - 1;
}

static GArray *weigh_callees(const HlCode *code, const uint32_t *keys, GArray *callees)
{
    g_autofree HlCost *costs = hl_code_sum_by_key(code, keys, callees->len, false);
    for (guint i = 0; i < callees->len; i++)
        g_array_index(callees, HlCallee, i).total = costs[i].total;
    g_array_sort(callees, compare_callees);
    while (callees->len > 0 && g_array_index(callees, HlCallee, callees->len - 1).total == 0)
        g_array_set_size(callees, callees->len - 1);
    return callees;
}

GArray *hl_code_list_line_callees(const HlCode *code, const char *file, uint32_t line)
{
    GArray *callees = g_array_new(FALSE, FALSE, sizeof(HlCallee));
    g_autofree uint32_t *keys = keys_new(code);
    for (uint32_t i = 0; i < code->sites->sites->len; i++) {
        if (!is_in_lines(code, i, file, line, line))
            continue;
        const HlSite *site = hl_code_get_site(code, i);
        bool is_innermost = false;
        const HlLocation *location = get_location(code, site, &is_innermost);
        if (!is_innermost || site->called != HL_SITE_RUNNING)
            keys[i] =
                find_callee(callees, (HlCallee){is_innermost ? site->called : location[1].function,
                                                !is_innermost});
    }
    return weigh_callees(code, keys, callees);
}

GArray *hl_code_list_callees(const HlCode *code, uint32_t index)
{
    GArray *callees = g_array_new(FALSE, FALSE, sizeof(HlCallee));
    g_autofree uint32_t *keys = keys_new(code);
    for (uint32_t i = 0; i < code->sites->sites->len && code->listing; i++) {
        HlFunctionId called = hl_code_get_site(code, i)->called;
        if (code->site_instructions[i] == index && called < HL_SITE_OUTER)
            keys[i] = find_callee(callees, (HlCallee){called});
    }
    return weigh_callees(code, keys, callees);
}

/* --- Instructions, blocks and loops --- */

static void weigh_loops(HlCode *code, const uint32_t *site_blocks)
{
    const GArray *loops = code->listing->loops;
    uint32_t n_sites = code->sites->sites->len;
    code->loop_costs = g_new0(HlCost, loops->len + 1);
    uint32_t deepest = 0;
    g_autofree uint32_t *site_loops = keys_new(code);
    for (uint32_t i = 0; i < n_sites; i++) {
        if (site_blocks[i] != HL_NONE)
            site_loops[i] = hl_code_get_block(code, site_blocks[i])->loop;
        if (site_loops[i] != HL_NONE)
            deepest = MAX(deepest, hl_code_get_loop(code, site_loops[i])->depth);
    }
    /* Loops of one depth do not overlap, so each depth is one sum. */
    for (uint32_t depth = deepest; depth > 0; depth--) {
        for (uint32_t i = 0; i < n_sites; i++) {
            if (site_loops[i] != HL_NONE && hl_code_get_loop(code, site_loops[i])->depth > depth)
                site_loops[i] = hl_code_get_loop(code, site_loops[i])->parent;
        }
        g_autofree HlCost *costs = hl_code_sum_by_key(code, site_loops, loops->len, false);
        for (uint32_t loop = 0; loop < loops->len; loop++) {
            if (hl_code_get_loop(code, loop)->depth == depth)
                code->loop_costs[loop] = costs[loop];
        }
    }
}

void hl_code_weigh_listing(HlCode *code)
{
    const HlListing *listing = code->listing;
    const HlProfile *profile = hl_snapshot_get_profile(code->snapshot);
    HlCodeMap map = {.n_segments = listing->segments->len,
                     .segments = (const void *)listing->segments->data};
    code->site_instructions = keys_new(code);
    g_autofree uint32_t *site_blocks = keys_new(code);
    for (uint32_t i = 0; i < code->sites->sites->len; i++) {
        const HlFrame *frame = hl_profile_get_frame(profile, hl_code_get_site(code, i)->frame);
        uint64_t address = 0;
        if ((frame->flags & HL_FRAME_HAS_ADDRESS) && hl_code_lists_frame(code, frame) &&
            hl_code_map_link(&map, hl_frame_get_lookup_address(frame), &address))
            code->site_instructions[i] = hl_listing_find(listing, address);
        if (code->site_instructions[i] != HL_NONE)
            site_blocks[i] = hl_code_get_instruction(code, code->site_instructions[i])->block;
    }
    code->instruction_costs =
        hl_code_sum_by_key(code, code->site_instructions, listing->instructions->len, false);
    code->block_costs = hl_code_sum_by_key(code, site_blocks, listing->blocks->len, false);
    weigh_loops(code, site_blocks);
}
