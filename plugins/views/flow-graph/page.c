/* A function's layout with its weights, and the words for its nodes. */
#include "flow-graph.h"

#include <glib/gi18n-lib.h>

static int compare_heat(const void *left, const void *right, void *heats)
{
    int64_t a = ((const Heat *)heats)[*(const uint32_t *)left].cost.total;
    int64_t b = ((const Heat *)heats)[*(const uint32_t *)right].cost.total;
    return (a < b) - (a > b);
}

static void weigh_nodes(Page *page)
{
    const HlCode *code = page->code;
    const Layout *layout = page->layout;
    int64_t whole = hl_code_get_cost(code).total;
    page->heats = g_new0(Heat, layout->nodes->len);
    for (uint32_t i = 0; i < layout->nodes->len; i++)
        page->heats[i].hottest = hl_code_get_block(code, NODE(layout, i)->block)->first;
    for (uint32_t i = 0; i < layout->n_blocks; i++) {
        HlCost cost = hl_code_get_block_cost(code, i);
        if (cost.total == 0)
            continue;
        Heat *heat = &page->heats[layout->node_of_block[i]];
        heat->cost.self += cost.self;
        /* Under recursion, a sample can be in several of the merged blocks. */
        heat->cost.total += MIN(cost.total, whole - heat->cost.total);
        const HlBlock *block = hl_code_get_block(code, i);
        for (uint32_t k = block->first; k < block->end; k++) {
            if (hl_code_get_instruction_cost(code, k).total >
                hl_code_get_instruction_cost(code, heat->hottest).total)
                heat->hottest = k;
        }
    }
    page->hot_nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < layout->nodes->len; i++) {
        if (page->heats[i].cost.total > 0)
            g_array_append_val(page->hot_nodes, i);
    }
    g_array_sort_with_data(page->hot_nodes, compare_heat, page->heats);
}

void page_init(Page *page, HlCode *code, const Page *before, GCancellable *cancellable)
{
    *page = (Page){code};
    if (!code || hl_code_count_instructions(code) == 0)
        return;
    bool is_same = before->layout &&
                   hl_code_get_instruction(before->code, 0) == hl_code_get_instruction(code, 0);
    page->layout = layout_new(code, is_same ? before->layout : NULL, cancellable);
    if (page->layout)
        weigh_nodes(page);
}

void page_clear(Page *page)
{
    g_clear_pointer(&page->code, hl_code_unref);
    g_clear_pointer(&page->layout, layout_unref);
    g_clear_pointer(&page->heats, g_free);
    g_clear_pointer(&page->hot_nodes, g_array_unref);
}

const HlBlock *page_get_block(const Page *page, uint32_t node)
{
    return hl_code_get_block(page->code,
                             hl_code_get_instruction(page->code, page->heats[node].hottest)->block);
}

HlSpot page_get_spot(const Page *page, uint32_t node)
{
    const HlBlock *block = page_get_block(page, node);
    HlSpot spot = hl_code_get_spot(page->code, block->first, block->end);
    HlSpot hottest =
        hl_code_get_spot(page->code, page->heats[node].hottest, page->heats[node].hottest + 1);
    if (hottest.file) {
        spot.file = hottest.file;
        spot.line = hottest.line;
    }
    return spot;
}

char *page_dup_name(const Page *page, uint32_t node)
{
    uint32_t count = NODE(page->layout, node)->n_blocks;
    return count == 1
               ? g_strdup_printf("B%u", NODE(page->layout, node)->block + 1)
               : g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "%s block", "%s blocks", count),
                                 hl_format_count(count).text);
}

char *page_dup_tags(const Page *page, uint32_t node)
{
    HlBlockFlags flags = NODE(page->layout, node)->flags;
    uint32_t line = NODE(page->layout, node)->n_blocks == 1 ? page_get_spot(page, node).line : 0;
    g_autofree char *at_line = line ? g_strdup_printf(_("line %u"), line) : NULL;
    const char *tags[] = {
        flags & HL_BLOCK_ENTRY ? _("entry") : NULL,
        flags & HL_BLOCK_EXIT ? _("exit") : NULL,
        flags & HL_BLOCK_UNRESOLVED ? _("unresolved jump") : NULL,
        at_line,
    };
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
        if (tags[i])
            g_string_append_printf(text, "%s%s", text->len > 0 ? " · " : "", tags[i]);
    }
    return g_string_free(text, FALSE);
}
