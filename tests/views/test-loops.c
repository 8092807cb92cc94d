/* The loops view and the flow graph on code whose loops and weights are known. */
#include "driver.h"
#include "planted.h"

#include <hotloupe-host/table.h>

enum {
    WIDTH = 900,
    HEIGHT = 700,
};

static const char assembly[] = ".file 1 \"known.c\"\n"
                               ".type nested, @function\n"
                               "nested: .loc 1 10\n"
                               ".Lentry: xor eax, eax\n"
                               ".Louter: .loc 1 12\n mov ecx, 8\n"
                               ".Linner: .loc 1 14\n add rax, rcx\n"
                               ".Lcall: call packed\n"
                               ".loc 1 13\n dec ecx\n jne .Linner\n"
                               ".Llatch: .loc 1 11\n dec edi\n jne .Louter\n"
                               ".Lexit: .loc 1 16\n ret\n"
                               ".size nested, . - nested\n"

                               ".type packed, @function\n"
                               "packed: .loc 1 20\n xor eax, eax\n"
                               ".Ltest: .loc 1 21\n cmp eax, esi\n jae .Ldone\n"
                               ".Lbody: .loc 1 22\n addps xmm0, xmm1\n inc eax\n jmp .Ltest\n"
                               "nop\n"
                               ".Ldone: .loc 1 23\n ret\n"
                               ".size packed, . - packed\n"

                               ".type choose, @function\n"
                               "choose: .loc 1 30\n cmp edi, 2\n ja .Lother\n"
                               "lea rdx, [rip + .Ltable]\n"
                               "movsxd rax, dword ptr [rdx + rdi * 4]\n add rax, rdx\n jmp rax\n"
                               ".Lcase0: ret\n.Lcase1: ret\n.Lcase2: ret\n"
                               ".Lother: jmp rsi\n"
                               ".size choose, . - choose\n"
                               ".section .rodata\n"
                               ".Ltable: .long .Lcase0 - .Ltable, .Lcase1 - .Ltable\n"
                               ".long .Lcase2 - .Ltable\n";

static const Plant plants[] = {
    {"case1", 7}, {"entry", 1},         {"outer", 2},         {"latch", 4},
    {"inner", 8}, {"body", 32, "call"}, {"done", 16, "call"}, {NULL},
};

/* Some columns of the view's table, by way of its CSV, whose cells here have no commas. */
static void assert_table(HlView *view, const char *keys, const char *expected)
{
    g_autoptr(HlTable) table = hl_view_make_table(view);
    g_autoptr(GString) csv = g_string_new(NULL);
    hl_table_print(table, HL_FORMAT_CSV, UINT32_MAX, csv);
    g_auto(GStrv) lines = g_strsplit(csv->str, "\n", -1);
    g_auto(GStrv) titles = g_strsplit(g_strchomp(lines[0]), ",", -1);
    g_auto(GStrv) wanted = g_strsplit(keys, ",", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **line = lines + 1; *line && **line; line++) {
        g_auto(GStrv) cells = g_strsplit(g_strchomp(*line), ",", -1);
        for (char **key = wanted; *key; key++) {
            for (size_t i = 0; titles[i]; i++) {
                if (g_str_equal(titles[i], *key))
                    g_string_append_printf(text, "%s%s", cells[i], key[1] ? "," : ";");
            }
        }
    }
    g_assert_cmpstr(text->str, ==, expected);
}

static void assert_spot(HlAnalysis *analysis, const char *label, uint32_t line)
{
    const HlSpot *spot = hl_analysis_get_selected_spot(analysis);
    g_assert_nonnull(spot);
    g_assert_cmphex(spot->start, ==, find_label(label));
    g_assert_cmpuint(spot->line, ==, line);
}

static void test_loops(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_planted(assembly, plants);
    if (!analysis)
        return;
    g_autoptr(HlView) view = open_view(analysis, "loops", WIDTH, HEIGHT);
    assert_table(view, "function,line,depth,vector,self,total",
                 "packed,21,1,yes,32,32;nested,11,1,no,6,14;nested,13,2,no,8,8;");
    g_assert_cmpstr(hl_view_get_status(view), ==, "3 loops");

    press(view, HL_KEY_END);
    g_assert_cmpstr(name_selection(view), ==, "nested");
    assert_spot(analysis, "inner", 13);
    press(view, HL_KEY_UP);
    assert_spot(analysis, "outer", 11);
    press(view, '1');
    g_assert_cmpuint(hl_view_get_focus(view).row, ==, 0);
    press(view, HL_KEY_END);
    assert_spot(analysis, "test", 21);

    keep_time(view, 0, 4 * MS);
    assert_table(view, "function,self,total", "nested,6,6;");
    keep_time(view, 0, 2 * MS);
    assert_table(view, "function", "");
}

static void test_no_binary(void)
{
    g_autoptr(HlAnalysis) analysis = analyze("main;work 5\n");
    g_autoptr(HlView) view = open_view(analysis, "loops", WIDTH, HEIGHT);
    g_assert_cmpstr(hl_view_get_status(view), ==, "0 loops · 0.0% of the weight examined");
    g_autoptr(HlTable) table = hl_view_make_table(view);
    g_autofree char *reason = hl_table_dup_remark(table);
    g_assert_nonnull(strstr(reason, "no machine code"));
}

static HlView *open_graph(HlAnalysis *analysis, const char *function)
{
    if (!hl_registry_find(test_registry(), HL_COMPONENT_VIEW, "flow-graph")) {
        g_test_skip("Built without graphviz");
        return NULL;
    }
    select_named(analysis, function);
    return open_view(analysis, "flow-graph", WIDTH, HEIGHT);
}

static void assert_focus(HlView *view, const char *title)
{
    const char *detail = hl_view_get_focus(view).detail;
    g_autofree char *first_line = g_strndup(detail, strcspn(detail, "\n"));
    g_assert_cmpstr(first_line, ==, title);
}

static void test_blocks(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_planted(assembly, plants);
    g_autoptr(HlView) view = analysis ? open_graph(analysis, "nested") : NULL;
    if (!view)
        return;
    assert_table(view, "block,line,instructions,loop,successors,self,total",
                 "1,10,1,0,2,1,1;2,12,1,1,3,2,2;3,14,4,2,3 4,8,56;4,11,2,1,2 5,4,4;5,16,1,0,,0,0;");
    assert_focus(view, "B3 · line 14");
    press(view, HL_KEY_DOWN);
    assert_spot(analysis, "latch", 11);
    press(view, HL_KEY_DOWN);
    assert_focus(view, "B5 · exit · line 16");
    press(view, HL_KEY_RIGHT);
    assert_spot(analysis, "outer", 12);
    press(view, HL_KEY_UP);
    assert_spot(analysis, "latch", 11);
    press(view, HL_KEY_HOME);
    assert_focus(view, "B1 · entry · line 10");
    press(view, ']');
    assert_spot(analysis, "inner", 14);
    press(view, HL_KEY_RETURN);
    g_assert_cmpstr(name_selection(view), ==, "packed");
    assert_table(view, "block,total", "1,0;2,0;3,32;5,16;");

    select_named(analysis, "choose");
    hl_view_settle(view);
    assert_table(view, "successors,self", "6 2,0;3 4 5,0;,0;,7;,0;,0;");
    press(view, HL_KEY_HOME);
    HlSpot spot = *hl_analysis_get_selected_spot(analysis);
    spot.start = find_label("other");
    spot.end = spot.start + 1;
    hl_analysis_select_spot(analysis, &spot);
    g_assert_nonnull(strstr(hl_view_get_focus(view).detail, "unresolved jump"));
}

static void on_request(HlAnalysis *analysis, HlView *view, const HlRequest *request, char **copied)
{
    g_assert_cmpint(request->kind, ==, HL_REQUEST_COPY);
    *copied = g_strdup(request->text);
}

static void test_resizing(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_planted(assembly, plants);
    g_autoptr(HlView) view = analysis ? open_graph(analysis, "nested") : NULL;
    if (!view)
        return;
    double whole = hl_view_get_focus(view).area.width;
    int n_shrunk = 0;
    for (int width = WIDTH; width > whole + 24; width -= 10) {
        hl_view_set_size(view, width, HEIGHT, 1);
        hl_view_settle(view);
        HlRect box = hl_view_get_focus(view).area;
        g_assert_true(box.x >= 0 && box.x + box.width <= width);
        n_shrunk += box.width < whole;
    }
    g_assert_cmpint(n_shrunk, >, 0);

    press(view, '+');
    double chosen = hl_view_get_focus(view).area.width;
    hl_view_set_size(view, WIDTH, HEIGHT, 1);
    hl_view_settle(view);
    g_assert_cmpfloat(hl_view_get_focus(view).area.width, ==, chosen);
}

static void test_pointer(void)
{
    g_autoptr(HlAnalysis) analysis = analyze_planted(assembly, plants);
    g_autoptr(HlView) view = analysis ? open_graph(analysis, "nested") : NULL;
    if (!view)
        return;
    HlRect box = hl_view_get_focus(view).area;
    press(view, HL_KEY_HOME);
    click(view, box.x + 5, box.y + 5, 1);
    assert_spot(analysis, "inner", 14);

    guint plain = paint(view);
    press(view, 'b');
    g_assert_cmpuint(paint(view), !=, plain);
    press(view, 'b');
    g_assert_cmpuint(paint(view), ==, plain);

    g_autofree char *copied = NULL;
    g_signal_connect(analysis, "request", G_CALLBACK(on_request), &copied);
    send_event(view, (HlEvent){.type = HL_EVENT_KEY, .key = 'c', .modifiers = HL_MODIFIER_CONTROL});
    g_assert_true(g_regex_match_simple(
        "^0x\\w+  add rax, rcx\n0x\\w+  call packed\n.*dec ecx\n.*jne.*\n$", copied, 0, 0));

    /* Zooming keeps the block under the pointer, and gives it room for its instructions. */
    hl_view_set_size(view, 200, 150, 1);
    press(view, ']');
    press(view, '[');
    box = hl_view_get_focus(view).area;
    HlEvent wheel = {.type = HL_EVENT_SCROLL,
                     .modifiers = HL_MODIFIER_CONTROL,
                     .x = box.x + 60,
                     .y = box.y + 20,
                     .dy = -1};
    send_event(view, wheel);
    HlRect zoomed = hl_view_get_focus(view).area;
    g_assert_true(hl_rect_contains(zoomed, wheel.x, wheel.y));
    g_assert_cmpfloat(zoomed.height, >, 2 * box.height);
    send_event(view, (HlEvent){.type = HL_EVENT_DRAG, .dx = -10, .dy = 7});
    g_assert_cmpfloat_with_epsilon(hl_view_get_focus(view).area.x, zoomed.x - 10, 0.01);
    g_assert_cmpfloat_with_epsilon(hl_view_get_focus(view).area.y, zoomed.y + 7, 0.01);
    press(view, '-');
    press(view, '-');
    g_assert_cmpfloat_with_epsilon(hl_view_get_focus(view).area.width, 0.8 * box.width, 0.01);
    press(view, '0');
    g_assert_cmpfloat(hl_view_get_scroll(view).content_height, <=, 150);
}

int main(int argc, char **argv)
{
    binaries_init(&argc, &argv);
    g_test_add_func("/loops/known", test_loops);
    g_test_add_func("/loops/no-binary", test_no_binary);
    g_test_add_func("/flow-graph/blocks", test_blocks);
    g_test_add_func("/flow-graph/pointer", test_pointer);
    g_test_add_func("/flow-graph/resizing", test_resizing);
    return g_test_run();
}
