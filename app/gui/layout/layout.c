/* Changes a layout's tree, and shares out the room among its panes. */
#include "layout.h"

#include <math.h>

/* --- Tabs --- */

GuiTab *gui_tab_new(const char *view)
{
    GuiTab tab = {.view = g_strdup(view),
                  .options = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                  .is_shown = true};
    return g_memdup2(&tab, sizeof tab);
}

static void copy_option(void *key, void *value, void *options)
{
    g_hash_table_insert(options, g_strdup(key), g_strdup(value));
}

GuiTab *gui_tab_copy(const GuiTab *tab)
{
    GuiTab *copy = gui_tab_new(tab->view);
    g_hash_table_foreach(tab->options, copy_option, copy->options);
    copy->state = g_strdup(tab->state);
    return copy;
}

void gui_tab_free(GuiTab *tab)
{
    g_clear_object(&tab->widget);
    g_clear_pointer(&tab->stored, g_variant_unref);
    g_hash_table_unref(tab->options);
    g_free(tab->state);
    g_free(tab->view);
    g_free(tab);
}

void gui_tab_raise(GuiTab *tab)
{
    for (guint i = 0; i < tab->pane->tabs->len; i++)
        ((GuiTab *)tab->pane->tabs->pdata[i])->is_urgent = false;
    tab->pane->front = tab;
}

GuiTab *gui_tab_get_neighbor(const GuiTab *tab, int direction, bool wraps)
{
    GPtrArray *tabs = tab->pane->tabs;
    int count = (int)tabs->len;
    guint start = 0;
    g_ptr_array_find(tabs, tab, &start);
    for (int step = 1; step < count; step++) {
        int at = (int)start + step * direction;
        GuiTab *other = tabs->pdata[(at + count) % count];
        if (other->is_shown && (wraps || (at >= 0 && at < count)))
            return other;
    }
    return NULL;
}

/* --- Nodes --- */

GuiNode *gui_node_new_pane(void)
{
    GuiNode *pane = g_new0(GuiNode, 1);
    pane->tabs = g_ptr_array_new_with_free_func((GDestroyNotify)gui_tab_free);
    return pane;
}

/* The node and all below it, each before its halves. */
static GPtrArray *list_nodes(const GuiNode *top)
{
    GPtrArray *nodes = g_ptr_array_new();
    g_ptr_array_add(nodes, (void *)top);
    for (guint i = 0; i < nodes->len; i++) {
        const GuiNode *node = nodes->pdata[i];
        for (int half = 1; half >= 0; half--) {
            if (node->halves[half])
                g_ptr_array_insert(nodes, (int)i + 1, node->halves[half]);
        }
    }
    return nodes;
}

void gui_node_free(GuiNode *node)
{
    g_autoptr(GPtrArray) nodes = list_nodes(node);
    for (guint i = 0; i < nodes->len; i++) {
        GuiNode *each = nodes->pdata[i];
        g_clear_pointer(&each->tabs, g_ptr_array_unref);
        g_clear_pointer(&each->stored, g_variant_unref);
        g_free(each);
    }
}

static GPtrArray *list_tabs(const GuiNode *top)
{
    GPtrArray *tabs = g_ptr_array_new();
    g_autoptr(GPtrArray) nodes = list_nodes(top);
    for (guint i = 0; i < nodes->len; i++) {
        const GuiNode *node = nodes->pdata[i];
        if (node->tabs)
            g_ptr_array_extend(tabs, node->tabs, NULL, NULL);
    }
    return tabs;
}

guint gui_node_count_shown(const GuiNode *node)
{
    g_autoptr(GPtrArray) tabs = list_tabs(node);
    guint count = 0;
    for (guint i = 0; i < tabs->len; i++)
        count += ((GuiTab *)tabs->pdata[i])->is_shown;
    return count;
}

GuiTab *gui_node_get_front(const GuiNode *pane)
{
    GuiTab *front = NULL;
    for (guint i = 0; i < pane->tabs->len; i++) {
        GuiTab *tab = pane->tabs->pdata[i];
        if (tab->is_shown && tab->is_urgent)
            return tab;
        if (tab->is_shown && (!front || tab == pane->front))
            front = tab;
    }
    return front;
}

static bool is_divided(const GuiNode *node)
{
    return !node->tabs && gui_node_count_shown(node->halves[0]) > 0 &&
           gui_node_count_shown(node->halves[1]) > 0;
}

/* --- The tree --- */

void gui_layout_free(GuiLayout *layout)
{
    gui_node_free(layout->root);
    g_clear_pointer(&layout->stored, g_variant_unref);
    g_free(layout);
}

GPtrArray *gui_layout_list_tabs(const GuiLayout *layout)
{
    return list_tabs(layout->root);
}

GPtrArray *gui_layout_list_panes(const GuiLayout *layout)
{
    bool is_empty = gui_node_count_shown(layout->root) == 0;
    GPtrArray *panes = g_ptr_array_new();
    g_autoptr(GPtrArray) nodes = list_nodes(layout->root);
    for (guint i = 0; i < nodes->len; i++) {
        GuiNode *node = nodes->pdata[i];
        if (node->tabs && (is_empty ? panes->len == 0 : gui_node_get_front(node) != NULL))
            g_ptr_array_add(panes, node);
    }
    return panes;
}

GPtrArray *gui_layout_list_dividers(const GuiLayout *layout)
{
    GPtrArray *nodes = list_nodes(layout->root);
    for (guint i = nodes->len; i-- > 0;) {
        if (!is_divided(nodes->pdata[i]))
            g_ptr_array_remove_index(nodes, i);
    }
    return nodes;
}

static void replace(GuiLayout *layout, const GuiNode *old, GuiNode *node)
{
    GuiNode *parent = node->parent = old->parent;
    *(parent ? &parent->halves[parent->halves[1] == old] : &layout->root) = node;
}

static GuiNode *split_off(GuiLayout *layout, GuiNode *pane, GuiSide side)
{
    GuiNode *split = g_new0(GuiNode, 1);
    split->is_stacked = side == GUI_SIDE_TOP || side == GUI_SIDE_BOTTOM;
    split->share = 0.5;

    /* A size that was fixed for one pane is too small for two. */
    GuiNode *parent = pane->parent;
    if (parent && parent->is_stacked == split->is_stacked &&
        parent->fixed == (parent->halves[0] == pane ? GUI_FIXED_FIRST : GUI_FIXED_SECOND)) {
        parent->fixed = GUI_FIXED_NEITHER;
        parent->share = 0.5;
    }
    replace(layout, pane, split);
    bool is_second = side == GUI_SIDE_RIGHT || side == GUI_SIDE_BOTTOM;
    GuiNode *added = split->halves[is_second] = gui_node_new_pane();
    split->halves[!is_second] = pane;
    added->parent = pane->parent = split;
    return added;
}

static void take_out(GuiTab *tab)
{
    GuiNode *pane = tab->pane;
    if (pane->front == tab) {
        GuiTab *next = gui_tab_get_neighbor(tab, 1, false);
        pane->front = next ? next : gui_tab_get_neighbor(tab, -1, false);
    }
    guint index = 0;
    g_ptr_array_find(pane->tabs, tab, &index);
    g_ptr_array_steal_index(pane->tabs, index);
}

static void collapse_if_empty(GuiLayout *layout, GuiNode *pane)
{
    GuiNode *split = pane->parent;
    if (pane->tabs->len > 0 || !split)
        return;
    bool other = split->halves[0] == pane;
    replace(layout, split, g_steal_pointer(&split->halves[other]));
    gui_node_free(split);
}

bool gui_layout_can_put(const GuiLayout *layout, const GuiTab *tab, const GuiNode *pane,
                        GuiSide side)
{
    int depth = side != GUI_SIDE_INSIDE;
    for (const GuiNode *above = pane->parent; above; above = above->parent)
        depth++;
    g_autoptr(GPtrArray) tabs = gui_layout_list_tabs(layout);
    return depth <= GUI_LAYOUT_MOST_DEPTH && (tab || tabs->len < GUI_LAYOUT_MOST_TABS);
}

bool gui_layout_has_room(const GuiLayout *layout, const GuiTab *tab, const GuiNode *pane,
                         GuiSide side)
{
    bool is_wide = side == GUI_SIDE_LEFT || side == GUI_SIDE_RIGHT;
    return gui_layout_can_put(layout, tab, pane, side) &&
           (side == GUI_SIDE_INSIDE || (is_wide ? pane->area.width > 2 * GUI_PANE_LEAST_WIDTH
                                                : pane->area.height > GUI_PANE_LEAST_HEIGHT));
}

GuiNode *gui_layout_get_neighbor(const GuiLayout *layout, const GuiNode *pane, int direction)
{
    g_autoptr(GPtrArray) panes = gui_layout_list_panes(layout);
    guint index = 0;
    g_ptr_array_find(panes, pane, &index);
    return panes->pdata[(index + panes->len + direction) % panes->len];
}

void gui_layout_put(GuiLayout *layout, GuiTab *tab, GuiNode *pane, GuiSide side, GuiTab *before)
{
    GuiNode *source = tab->pane;
    GuiNode *target = side == GUI_SIDE_INSIDE ? pane : split_off(layout, pane, side);
    if (!source || before != tab || target != source) {
        if (source)
            take_out(tab);
        guint index = 0;
        bool is_found = g_ptr_array_find(target->tabs, before, &index);
        g_ptr_array_insert(target->tabs, is_found ? (int)index : -1, tab);
    }
    tab->pane = target;
    gui_tab_raise(tab);
    if (source && source != pane)
        collapse_if_empty(layout, source);
    collapse_if_empty(layout, pane);
}

void gui_layout_close(GuiLayout *layout, GuiTab *tab)
{
    take_out(tab);
    collapse_if_empty(layout, tab->pane);
    gui_tab_free(tab);
}

/* --- Room --- */

/* The least height (if `is_stacked`) or width that the node's panes need. */
// NOLINTNEXTLINE(misc-no-recursion): no deeper than GUI_LAYOUT_MOST_DEPTH
static int measure(const GuiNode *node, bool is_stacked)
{
    if (node->tabs && !gui_node_get_front(node))
        return 0;
    if (node->tabs)
        return is_stacked ? GUI_PANE_LEAST_HEIGHT : GUI_PANE_LEAST_WIDTH;
    int first = measure(node->halves[0], is_stacked);
    int second = measure(node->halves[1], is_stacked);
    return first && second && node->is_stacked == is_stacked ? first + GUI_DIVIDER + second
                                                             : MAX(first, second);
}

static int get_room(const GuiNode *split)
{
    return MAX((split->is_stacked ? split->area.height : split->area.width) - GUI_DIVIDER, 0);
}

/* The length nearest to `wanted` that leaves both halves their least. With too little room for
 * that, both go short alike. */
static int fit_first_half(const GuiNode *split, int wanted)
{
    int first = measure(split->halves[0], split->is_stacked);
    int second = measure(split->halves[1], split->is_stacked);
    int room = get_room(split);
    return first + second > room ? room * first / MAX(first + second, 1)
                                 : CLAMP(wanted, first, room - second);
}

static void divide(GuiNode *split, int tracks_height)
{
    int room = get_room(split);
    int size = split->size > 0 ? split->size : MIN(tracks_height, room / 4);
    int length = fit_first_half(split, split->fixed == GUI_FIXED_FIRST ? size
                                       : split->fixed == GUI_FIXED_SECOND
                                           ? room - size
                                           : (int)lround(room * split->share));
    GuiArea *first = &split->halves[0]->area;
    GuiArea *second = &split->halves[1]->area;
    if (split->is_stacked) {
        first->height = length;
        second->y += length + GUI_DIVIDER;
        second->height = room - length;
    } else {
        first->width = length;
        second->x += length + GUI_DIVIDER;
        second->width = room - length;
    }
}

void gui_layout_place(GuiLayout *layout, int width, int height, int tracks_height)
{
    layout->root->area = (GuiArea){0, 0, width, height};
    g_autoptr(GPtrArray) nodes = list_nodes(layout->root);
    for (guint i = 0; i < nodes->len; i++) {
        GuiNode *node = nodes->pdata[i];
        if (!node->tabs)
            node->halves[0]->area = node->halves[1]->area = node->area;
        if (is_divided(node))
            divide(node, tracks_height);
    }
}

void gui_node_move_divider(GuiNode *split, int length)
{
    int room = get_room(split);
    length = fit_first_half(split, length);
    if (split->fixed == GUI_FIXED_NEITHER)
        split->share = (double)length / MAX(room, 1);
    else
        split->size = MAX(split->fixed == GUI_FIXED_FIRST ? length : room - length, 1);
}
