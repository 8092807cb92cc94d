/* A layout as it is stored in the settings, and as the presets are written. Each part is an a{sv}:
 *
 *   layout  version (i), root (a split or a pane)
 *   split   first and second (each a split or a pane), stacked (b), and either share (d), or
 *           fixed (s: "first" or "second") with size (i)
 *   pane    tabs (aa{sv}), front (i: an index, or -1)
 *   tab     view (s), options (a{ss}), state (s: what the view has saved, if anything)
 *
 * A later release may add keys: those unknown here are written back as they were. The version rises
 * only for a change that this code would misread. */
#include "layout.h"

static const char *const fixed_names[] = {"neither", "first", "second"};

/* --- Reading --- */

static GuiTab *read_tab(GVariant *stored)
{
    const char *view = NULL;
    if (!g_variant_lookup(stored, "view", "&s", &view))
        return NULL;
    GuiTab *tab = gui_tab_new(view);
    tab->stored = g_variant_ref(stored);
    g_variant_lookup(stored, "state", "s", &tab->state);
    g_autoptr(GVariantIter) options = NULL;
    g_variant_lookup(stored, "options", "a{ss}", &options);
    for (char *key, *value; options && g_variant_iter_next(options, "{ss}", &key, &value);)
        g_hash_table_insert(tab->options, key, value);
    return tab;
}

static bool read_pane(GuiNode *pane, GVariant *tabs, int *n_tabs)
{
    int front = -1;
    g_variant_lookup(pane->stored, "front", "i", &front);
    for (int i = 0; i < (int)g_variant_n_children(tabs); i++) {
        g_autoptr(GVariant) stored = g_variant_get_child_value(tabs, i);
        GuiTab *tab = ++*n_tabs <= GUI_LAYOUT_MOST_TABS ? read_tab(stored) : NULL;
        if (!tab)
            return false;
        tab->pane = pane;
        pane->front = i == front ? tab : pane->front;
        g_ptr_array_add(pane->tabs, tab);
    }
    return true;
}

static bool read_sizes(GuiNode *split)
{
    gboolean is_stacked = FALSE;
    const char *fixed = "";
    split->share = 0.5;
    g_variant_lookup(split->stored, "stacked", "b", &is_stacked);
    g_variant_lookup(split->stored, "share", "d", &split->share);
    g_variant_lookup(split->stored, "fixed", "&s", &fixed);
    g_variant_lookup(split->stored, "size", "i", &split->size);
    split->is_stacked = is_stacked;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_names); i++)
        split->fixed = g_str_equal(fixed, fixed_names[i]) ? (GuiFixed)i : split->fixed;
    return split->share >= 0 && split->share <= 1 && split->size >= 0;
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GUI_LAYOUT_MOST_DEPTH
static GuiNode *read_node(GVariant *holder, const char *key, int depth, int *n_tabs)
{
    GVariant *stored = depth <= GUI_LAYOUT_MOST_DEPTH
                           ? g_variant_lookup_value(holder, key, G_VARIANT_TYPE_VARDICT)
                           : NULL;
    if (!stored)
        return NULL;
    g_autoptr(GVariant) tabs = g_variant_lookup_value(stored, "tabs", G_VARIANT_TYPE("aa{sv}"));
    GuiNode *node = tabs ? gui_node_new_pane() : g_new0(GuiNode, 1);
    node->stored = stored;
    bool is_sound = tabs ? read_pane(node, tabs, n_tabs) && (node->tabs->len > 0 || depth == 0)
                         : read_sizes(node);
    for (int i = 0; !tabs && is_sound && i < 2; i++) {
        node->halves[i] = read_node(stored, i ? "second" : "first", depth + 1, n_tabs);
        is_sound = node->halves[i] != NULL;
        if (is_sound)
            node->halves[i]->parent = node;
    }
    if (!is_sound)
        g_clear_pointer(&node, gui_node_free);
    return node;
}

static int read_version(GVariant *stored)
{
    int version = 0;
    if (g_variant_is_of_type(stored, G_VARIANT_TYPE_VARDICT))
        g_variant_lookup(stored, "version", "i", &version);
    return version;
}

bool gui_layout_is_of_later_version(GVariant *stored)
{
    return read_version(stored) > GUI_LAYOUT_VERSION;
}

GuiLayout *gui_layout_read(GVariant *stored)
{
    int n_tabs = 0;
    GuiNode *root =
        read_version(stored) == GUI_LAYOUT_VERSION ? read_node(stored, "root", 0, &n_tabs) : NULL;
    return root ? g_memdup2(&(GuiLayout){root, g_variant_ref(stored)}, sizeof(GuiLayout)) : NULL;
}

/* --- Writing --- */

static GVariant *write_tab(const GuiTab *tab)
{
    GVariantBuilder options = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("a{ss}"));
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, tab->options);
    for (void *key, *value; g_hash_table_iter_next(&iter, &key, &value);)
        g_variant_builder_add(&options, "{ss}", key, value);
    GVariantDict dict = G_VARIANT_DICT_INIT(tab->stored);
    g_variant_dict_insert(&dict, "view", "s", tab->view);
    g_variant_dict_insert(&dict, "options", "a{ss}", &options);
    if (tab->state)
        g_variant_dict_insert(&dict, "state", "s", tab->state);
    return g_variant_dict_end(&dict);
}

// NOLINTNEXTLINE(misc-no-recursion): no deeper than GUI_LAYOUT_MOST_DEPTH
static GVariant *write_node(const GuiNode *node)
{
    GVariantDict dict = G_VARIANT_DICT_INIT(node->stored);
    if (node->tabs) {
        GVariantBuilder tabs = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));
        int front = -1;
        for (guint i = 0; i < node->tabs->len; i++) {
            g_variant_builder_add_value(&tabs, write_tab(node->tabs->pdata[i]));
            front = node->tabs->pdata[i] == node->front ? (int)i : front;
        }
        g_variant_dict_insert(&dict, "tabs", "aa{sv}", &tabs);
        g_variant_dict_insert(&dict, "front", "i", front);
    } else {
        g_variant_dict_insert(&dict, "stacked", "b", node->is_stacked);
        g_variant_dict_insert(&dict, "share", "d", node->share);
        g_variant_dict_insert(&dict, "fixed", "s", fixed_names[node->fixed]);
        g_variant_dict_insert(&dict, "size", "i", node->size);
        g_variant_dict_insert_value(&dict, "first", write_node(node->halves[0]));
        g_variant_dict_insert_value(&dict, "second", write_node(node->halves[1]));
    }
    return g_variant_dict_end(&dict);
}

GVariant *gui_layout_write(const GuiLayout *layout)
{
    GVariantDict dict = G_VARIANT_DICT_INIT(layout->stored);
    g_variant_dict_insert(&dict, "version", "i", GUI_LAYOUT_VERSION);
    g_variant_dict_insert_value(&dict, "root", write_node(layout->root));
    return g_variant_dict_end(&dict);
}
