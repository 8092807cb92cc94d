/* The layout tree against a plain model of it, its sharing of room, and its stored form. */
#include "../../app/gui/layout/layout.h"

#include <string.h>

/* The model is text: a pane is "[a b ]", a split "(X|Y)" or, stacked, "(X/Y)". */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than GUI_LAYOUT_MOST_DEPTH
static void spell(const GuiNode *node, GString *out)
{
    g_string_append_c(out, node->tabs ? '[' : '(');
    for (guint i = 0; node->tabs && i < node->tabs->len; i++) {
        const GuiTab *tab = node->tabs->pdata[i];
        g_assert_true(tab->pane == node);
        g_string_append_printf(out, "%s ", tab->view);
    }
    for (int i = 0; !node->tabs && i < 2; i++) {
        g_assert_true(node->halves[i]->parent == node);
        g_string_append(out, i == 0 ? "" : node->is_stacked ? "/" : "|");
        spell(node->halves[i], out);
    }
    g_string_append_c(out, node->tabs ? ']' : ')');
}

static void assert_spells(const GuiLayout *layout, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    spell(layout->root, text);
    g_assert_cmpstr(text->str, ==, expected);
}

static void model_collapse(GString *model)
{
    const char *empty = strstr(model->str, "[]");
    if (!empty || model->len == 2)
        return;
    gssize at = empty - model->str;
    int direction = empty[-1] == '(' ? 1 : -1;
    gssize far = at;
    for (int depth = 1; depth > 0;) {
        far += direction;
        depth += direction * ((model->str[far] == '(') - (model->str[far] == ')'));
    }
    g_string_erase(model, direction > 0 ? far : at - 1, direction > 0 ? 1 : 4);
    g_string_erase(model, direction > 0 ? at - 1 : far, direction > 0 ? 4 : 1);
}

/* Puts `name` at a side of the pane that has `anchor`, or inside it: before the anchor, or last. */
static void model_put(GString *model, const char *name, const char *anchor, GuiSide side,
                      bool is_last)
{
    g_autofree char *word = g_strconcat(name, " ", NULL);
    gssize at = anchor ? strstr(model->str, anchor) - model->str : 1;
    gssize start = g_strrstr_len(model->str, at, "[") - model->str;
    gssize end = strchr(model->str + at, ']') - model->str;
    const char *const around[][2] = {[GUI_SIDE_LEFT] = {"([@]|", ")"},
                                     [GUI_SIDE_RIGHT] = {"(", "|[@])"},
                                     [GUI_SIDE_TOP] = {"([@]/", ")"},
                                     [GUI_SIDE_BOTTOM] = {"(", "/[@])"}};
    if (side == GUI_SIDE_INSIDE)
        g_string_insert(model, is_last ? end : at, "@");
    else
        g_string_insert(g_string_insert(model, end + 1, around[side][1]), start, around[side][0]);
    g_string_replace(model, word, "", 1);
    g_string_replace(model, "@", word, 1);
    model_collapse(model);
}

static GuiLayout *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GVariant) stored = g_variant_parse(NULL, text, NULL, NULL, &error);
    g_assert_no_error(error);
    return gui_layout_read(stored);
}

static GuiLayout *parse_root(const char *root)
{
    g_autofree char *text = g_strdup_printf("{'version': <1>, 'root': <%s>}", root);
    return parse(text);
}

static char *print(const GuiLayout *layout)
{
    g_autoptr(GVariant) stored = g_variant_ref_sink(gui_layout_write(layout));
    return g_variant_print(stored, TRUE);
}

/* The panes and dividers cover the board exactly, and none lies over another. */
static void assert_tiles(GuiLayout *layout, int width, int height)
{
    gui_layout_place(layout, width, height, 150);
    g_autoptr(GPtrArray) panes = gui_layout_list_panes(layout);
    g_autoptr(GPtrArray) splits = gui_layout_list_dividers(layout);
    g_assert_cmpuint(splits->len, ==, panes->len - 1);
    gint64 covered = 0;
    for (guint i = 0; i < splits->len; i++) {
        const GuiNode *split = splits->pdata[i];
        covered += GUI_DIVIDER * (split->is_stacked ? split->area.width : split->area.height);
    }
    for (guint i = 0; i < panes->len; i++) {
        GuiArea a = ((GuiNode *)panes->pdata[i])->area;
        g_assert_cmpint(a.width, >=, GUI_PANE_LEAST_WIDTH);
        g_assert_cmpint(a.height, >=, GUI_PANE_LEAST_HEIGHT);
        g_assert_true(a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + a.height <= height);
        covered += (gint64)a.width * a.height;
        for (guint k = 0; k < i; k++) {
            GuiArea b = ((GuiNode *)panes->pdata[k])->area;
            g_assert_true(b.x + b.width < a.x || b.y + b.height < a.y);
        }
    }
    g_assert_cmpint(covered, ==, (gint64)width * height);
}

static void *pick(GRand *rand, const GPtrArray *items)
{
    return items->len ? items->pdata[g_rand_int_range(rand, 0, (gint32)items->len)] : NULL;
}

/* Nothing is lost, not even of the tabs that are not shown. */
static GuiLayout *reload(GuiLayout *layout)
{
    g_autofree char *text = print(layout);
    GuiLayout *read = parse(text);
    g_autoptr(GPtrArray) before = gui_layout_list_tabs(layout);
    g_autoptr(GPtrArray) after = gui_layout_list_tabs(read);
    g_assert_cmpuint(before->len, ==, after->len);
    for (guint i = 0; i < before->len; i++) {
        GuiTab *was = before->pdata[i];
        GuiTab *is = after->pdata[i];
        is->is_shown = was->is_shown;
        g_assert_cmpstr(g_hash_table_lookup(is->options, "name"), ==, was->view);
        g_assert_cmpint(is->pane->front == is, ==, was->pane->front == was);
    }
    gui_layout_place(read, layout->root->area.width, layout->root->area.height, 150);
    for (guint i = 0; i < before->len; i++) {
        const GuiTab *was = before->pdata[i];
        if (was->is_shown)
            g_assert_cmpmem(&was->pane->area, sizeof(GuiArea),
                            &((GuiTab *)after->pdata[i])->pane->area, sizeof(GuiArea));
    }
    gui_layout_free(layout);
    return read;
}

static void change_at_random(GRand *rand, GuiLayout *layout, GString *model, int step)
{
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(layout);
    g_autoptr(GPtrArray) splits = gui_layout_list_dividers(layout);
    GuiTab *tab = pick(rand, tabs);
    GuiTab *anchor = pick(rand, tabs);
    int kind = tab ? g_rand_int_range(rand, 0, 8) : 0;
    if (kind < 5) {
        int roll = g_rand_int_range(rand, -2, GUI_SIDE_BOTTOM + 1);
        GuiSide side = anchor && roll > 0 ? (GuiSide)roll : GUI_SIDE_INSIDE;
        GuiNode *pane = anchor ? anchor->pane : layout->root;
        if (!gui_layout_can_put(layout, kind < 2 ? NULL : tab, pane, side))
            return;
        if (kind < 2) {
            char *name = g_strdup_printf("v%03d", step);
            tab = gui_tab_new(name);
            g_hash_table_insert(tab->options, g_strdup("name"), name);
        }
        bool is_last = g_rand_boolean(rand);
        model_put(model, tab->view, anchor ? anchor->view : NULL, side, is_last);
        tab->is_shown = true;
        gui_layout_put(layout, tab, pane, side, is_last ? NULL : anchor);
        g_assert_true(gui_node_get_front(tab->pane) == tab);
    } else if (kind == 5) {
        g_autofree char *word = g_strconcat(tab->view, " ", NULL);
        g_string_replace(model, word, "", 1);
        model_collapse(model);
        gui_layout_close(layout, tab);
    } else if (kind == 6) {
        tab->is_shown = !tab->is_shown;
    } else if (splits->len > 0) {
        gui_node_move_divider(pick(rand, splits), g_rand_int_range(rand, -100, 6000));
    }
}

static void test_random_changes(void)
{
    for (guint32 seed = 1; seed <= 40; seed++) {
        g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
        g_autoptr(GuiLayout) layout = parse_root("{'tabs': <@aa{sv} []>}");
        g_autoptr(GString) model = g_string_new("[]");
        for (int step = 0; step < 150; step++) {
            change_at_random(rand, layout, model, step);
            assert_spells(layout, model->str);
            assert_tiles(layout, g_rand_int_range(rand, 5000, 6000), 4000);
            if (step % 15 == 0)
                layout = reload(layout);
        }
    }
}

#define PANE(view) "<{'tabs': <[{'view': <'" view "'>}]>}>"

static void test_sizes(void)
{
    g_autoptr(GuiLayout) layout = parse_root("{'fixed': <'second'>, 'size': <343>, 'second': " PANE(
        "c") ", 'first': <{"
             "'stacked': <true>, 'fixed': <'first'>, 'first': " PANE("a") ", 'second': " PANE(
                 "b") "}>}");
    GuiNode *left = layout->root->halves[0];
    gui_layout_place(layout, 1024, 640, 136);
    g_assert_cmpint(layout->root->halves[1]->area.width, ==, 343);
    g_assert_cmpint(left->halves[0]->area.height, ==, 136);

    gui_node_move_divider(layout->root, 623);
    gui_node_move_divider(left, 200);
    gui_layout_place(layout, 2000, 1000, 136);
    g_assert_cmpint(layout->root->halves[1]->area.width, ==, 400);
    g_assert_cmpint(left->halves[0]->area.height, ==, 200);

    ((GuiTab *)left->halves[0]->tabs->pdata[0])->is_shown = false;
    gui_layout_place(layout, 2000, 1000, 136);
    g_assert_cmpint(left->halves[1]->area.height, ==, 1000);
}

static void test_front_tab(void)
{
    g_autoptr(GuiLayout) layout = parse_root(
        "{'tabs': <[{'view': <'a'>}, {'view': <'b'>}, {'view': <'c'>}, {'view': <'d'>}]>,"
        " 'front': <1>}");
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(layout);
    GuiTab **tab = (GuiTab **)tabs->pdata;
    tab[1]->is_shown = false;
    g_assert_true(gui_node_get_front(layout->root) == tab[0]);
    tab[2]->is_urgent = true;
    g_assert_true(gui_node_get_front(layout->root) == tab[2]);
    g_autofree char *text = print(layout);
    g_assert_nonnull(strstr(text, "'front': <1>"));

    gui_tab_raise(tab[3]);
    g_assert_true(gui_node_get_front(layout->root) == tab[3]);
    gui_layout_close(layout, tab[3]);
    g_assert_true(gui_node_get_front(layout->root) == tab[2]);
    gui_layout_close(layout, tab[2]);
    g_assert_true(gui_node_get_front(layout->root) == tab[0]);
}

static void test_later_keys_are_kept(void)
{
    g_autoptr(GuiLayout) layout =
        parse("{'version': <1>, 'k1': <1>, 'root': <{'k2': <2>, 'first': " PANE(
            "a") ", 'second': "
                 "<{'k3': <3>, 'tabs': <[{'view': <'b'>, 'k4': <4>}]>}>}>}");
    gui_layout_put(layout, gui_tab_new("c"), layout->root->halves[1], GUI_SIDE_TOP, NULL);
    g_autofree char *text = print(layout);
    for (int i = 1; i <= 4; i++) {
        g_autofree char *entry = g_strdup_printf("'k%d': <%d>", i, i);
        g_assert_nonnull(strstr(text, entry));
    }
}

static void test_damage(void)
{
    static const char *const layouts[] = {"5", "@a{sv} {}", "{'version': <1>}",
                                          "{'version': <1>, 'root': <7>}",
                                          "{'version': <2>, 'root': " PANE("a") "}"};
    static const char *const roots[] = {
        "{'first': " PANE("a") "}",
        "{'tabs': <['a']>}",
        "{'tabs': <[{'view': <3>}]>}",
        "{'first': " PANE("a") ", 'second': <{'tabs': <@aa{sv} []>}>}",
        "{'share': <nan>, 'first': " PANE("a") ", 'second': " PANE("b") "}",
        "{'share': <1.5>, 'first': " PANE("a") ", 'second': " PANE("b") "}",
        "{'size': <-4>, 'first': " PANE("a") ", 'second': " PANE("b") "}",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        g_assert_null(parse(layouts[i]));
    for (size_t i = 0; i < G_N_ELEMENTS(roots); i++)
        g_assert_null(parse_root(roots[i]));
}

/* The most that a user can build is read back, and one step more is not. */
static void test_limits(void)
{
    for (GuiSide side = GUI_SIDE_INSIDE; side <= GUI_SIDE_LEFT; side++) {
        g_autoptr(GuiLayout) layout = parse_root("{'tabs': <[{'view': <'a'>}]>}");
        GuiNode *pane = layout->root;
        int count = 0;
        for (; gui_layout_can_put(layout, NULL, pane, side); count++)
            gui_layout_put(layout, gui_tab_new("a"), pane, side, NULL);
        g_assert_cmpint(count, ==, side ? GUI_LAYOUT_MOST_DEPTH : GUI_LAYOUT_MOST_TABS - 1);
        g_autofree char *most = print(layout);
        g_autoptr(GuiLayout) read = parse(most);
        g_assert_nonnull(read);
        gui_layout_put(layout, gui_tab_new("a"), pane, side, NULL);
        g_autofree char *more = print(layout);
        g_assert_null(parse(more));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/layout/random-changes", test_random_changes);
    g_test_add_func("/layout/sizes", test_sizes);
    g_test_add_func("/layout/front-tab", test_front_tab);
    g_test_add_func("/layout/later-keys-are-kept", test_later_keys_are_kept);
    g_test_add_func("/layout/damage", test_damage);
    g_test_add_func("/layout/limits", test_limits);
    return g_test_run();
}
