/* The flow graph's geometry, on seeded random functions from tidy to tangled and from tiny to huge.
 * `-m slow` tries many more. */
#include "driver.h"
#include "layout.h"
#include "planted.h"

#include <math.h>

static bool overlap(HlRect a, HlRect b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

static bool holds(HlRect outer, HlRect inner)
{
    return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
           inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

static HlRect span(Point a, Point b)
{
    return (HlRect){fmin(a.x, b.x), fmin(a.y, b.y), fabs(a.x - b.x), fabs(a.y - b.y)};
}

static bool is_in_loop(const HlCode *code, uint32_t block, uint32_t loop)
{
    uint32_t at = hl_code_get_block(code, block)->loop;
    while (at != HL_NONE && at != loop)
        at = hl_code_get_loop(code, at)->parent;
    return at == loop;
}

static void check_drawing(const HlCode *code, const Layout *layout, const Drawing *drawing)
{
    HlRect all = {0, 0, drawing->width, drawing->height};
    for (uint32_t i = 0; i < layout->nodes->len; i++) {
        g_assert_true(holds(all, drawing->boxes[i]));
        for (uint32_t k = 0; k < i; k++)
            g_assert_false(overlap(drawing->boxes[i], drawing->boxes[k]));
        for (uint32_t k = 0; k < layout->frames->len; k++) {
            if (is_in_loop(code, NODE(layout, i)->block, FRAME(layout, k)->loop))
                g_assert_true(holds(drawing->frames[k], drawing->boxes[i]));
            else
                g_assert_false(overlap(drawing->frames[k], drawing->boxes[i]));
        }
    }
    for (uint32_t i = 0; i < layout->edges->len; i++) {
        const GArray *line = drawing->lines->pdata[i];
        const Point *points = (const void *)line->data;
        Point last = points[line->len - 1];
        g_assert_true(holds(drawing->boxes[EDGE(layout, i)->from], span(*points, *points)));
        g_assert_true(holds(drawing->boxes[EDGE(layout, i)->to], span(last, last)));
        for (guint step = 1; step < line->len; step++) {
            HlRect part = span(points[step - 1], points[step]);
            g_assert_true(holds(all, part) && (part.width == 0 || part.height == 0));
            for (uint32_t k = 0; k < layout->nodes->len; k++)
                g_assert_false(overlap(part, drawing->boxes[k]));
            for (uint32_t k = 0; k < layout->frames->len; k++)
                g_assert_false(overlap(part, drawing->labels[k]));
        }
    }
}

/* The edges are just the jumps between boxes, and each block is counted in one box. */
static void check_graph(const HlCode *code, const Layout *layout)
{
    size_t n_nodes = layout->nodes->len;
    g_autofree bool *is_joined = g_new0(bool, n_nodes *n_nodes);
    g_autofree uint32_t *counts = g_new0(uint32_t, n_nodes);
    guint n_edges = 0;
    for (uint32_t i = 0; i < hl_code_count_blocks(code); i++) {
        const HlBlock *block = hl_code_get_block(code, i);
        uint32_t from = layout->node_of_block[i];
        g_assert_cmpuint(from, <, n_nodes);
        counts[from]++;
        for (uint32_t k = 0; k < block->n_successors; k++) {
            uint32_t to = layout->node_of_block[block->successors[k]];
            if (from != to || NODE(layout, from)->n_blocks == 1) {
                n_edges += !is_joined[from * n_nodes + to];
                is_joined[from * n_nodes + to] = true;
            }
        }
    }
    g_assert_cmpuint(layout->edges->len, ==, n_edges);
    for (guint i = 0; i < n_edges; i++)
        g_assert_true(is_joined[EDGE(layout, i)->from * n_nodes + EDGE(layout, i)->to]);
    for (size_t i = 0; i < n_nodes; i++)
        g_assert_cmpuint(NODE(layout, i)->n_blocks, ==, counts[i]);
}

static void check_function(const HlCode *code, uint64_t hottest)
{
    int64_t started_us = g_get_monotonic_time();
    g_autoptr(Layout) layout = layout_new(code, NULL, NULL);
    g_assert_nonnull(layout);
    g_test_message("%u blocks in %u boxes, %u stops: %d ms", layout->n_blocks, layout->nodes->len,
                   layout->stops->len, (int)((g_get_monotonic_time() - started_us) / 1000));
    check_graph(code, layout);
    check_drawing(code, layout, &layout->brief);
    check_drawing(code, layout, &layout->detailed);
    uint32_t block = hl_code_get_instruction(code, hl_code_find_instruction(code, hottest))->block;
    g_assert_cmpuint(NODE(layout, layout->node_of_block[block])->n_blocks, ==, 1);
    g_assert_true(layout->n_blocks > 20 || layout->nodes->len == layout->n_blocks);
    g_autoptr(Layout) again = layout_new(code, layout, NULL);
    g_assert_true(again == layout);
}

static void test_random(void)
{
    static const int sizes[] = {1, 3, 8, 14, 19, 40, 90, 400};
    static const double wildness[] = {0, 0.05, 0.4};
    int count = (int)(G_N_ELEMENTS(sizes) * G_N_ELEMENTS(wildness)) * (g_test_slow() ? 20 : 1);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) assembly = g_string_new(NULL);
    g_autoptr(GArray) plants = g_array_new(TRUE, TRUE, sizeof(Plant));
    for (int i = 0; i <= count; i++) {
        int n_blocks = i == count ? 10000 : sizes[i % G_N_ELEMENTS(sizes)];
        g_autofree char *name = g_strdup_printf("f%d", i);
        append_random_function(assembly, name, n_blocks, wildness[i % G_N_ELEMENTS(wildness)],
                               random);
        for (int k = 0; k < 10; k++) {
            g_autofree char *label =
                g_strdup_printf("f%d_%d", i, g_rand_int_range(random, 0, n_blocks));
            g_array_append_vals(plants, &(Plant){g_intern_string(label), k ? k : 100}, 1);
        }
    }
    g_autoptr(HlAnalysis) analysis = analyze_planted(assembly->str, (const void *)plants->data);
    if (!analysis)
        return;
    g_autoptr(HlView) view = open_view(analysis, "assembly", 0, 0);
    for (int i = 0; i <= count; i++) {
        g_autofree char *name = g_strdup_printf("f%d", i);
        select_named(analysis, name);
        g_autoptr(HlCode) code =
            hl_code_new(hl_view_get_snapshot(view), hl_view_get_options(view), 0, NULL);
        check_function(code, find_label(g_array_index(plants, Plant, 10 * i).label));
    }
}

/* An interpreter's loop around a jump table, which gives the widest row there can be. */
static void test_wide(void)
{
    const int n_cases = 600;
    g_autoptr(GString) assembly = g_string_new(NULL);
    g_string_printf(assembly,
                    ".type wide, @function\nwide: xor eax, eax\n"
                    ".Lnext: mov edi, [rsi]\n cmp edi, %d\n ja .Ldone\n lea rdx, [rip + .Ltable]\n"
                    "movsxd rax, dword ptr [rdx + rdi * 4]\n add rax, rdx\n jmp rax\n",
                    n_cases - 1);
    for (int i = 0; i < n_cases; i++)
        g_string_append_printf(assembly, ".Lcase%d: add rsi, %d\n jmp .Lnext\n", i, i);
    g_string_append(assembly, ".Ldone: ret\n.size wide, . - wide\n.section .rodata\n.Ltable:\n");
    for (int i = 0; i < n_cases; i++)
        g_string_append_printf(assembly, ".long .Lcase%d - .Ltable\n", i);
    g_autoptr(HlAnalysis) analysis =
        analyze_planted(assembly->str, (const Plant[]){{"case555", 1}, {NULL}});
    if (!analysis)
        return;
    select_named(analysis, "wide");
    g_autoptr(HlView) view = open_view(analysis, "flow-graph", 400, 400);
    g_autoptr(HlCode) code =
        hl_code_new(hl_view_get_snapshot(view), hl_view_get_options(view), 0, NULL);
    g_assert_cmpuint(hl_code_get_block(code, 2)->n_successors, ==, n_cases);
    check_function(code, find_label("case555"));
    g_assert_true(g_str_has_suffix(hl_view_get_status(view), "cold blocks merged"));
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_func("/flow-layout/random", test_random);
    g_test_add_func("/flow-layout/wide", test_wide);
    return g_test_run();
}
