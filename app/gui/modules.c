/* The Modules window: each module under the filter, the state of its symbols, every place that was
 * searched for them, and Locate. */
#include "gui.h"

enum {
    MOST_CHARS = 400,
    TEXT_CHARS = 30,
};

typedef struct {
    GuiPart part;
    HlDocument *document;
    GtkWidget *search;
    GListStore *names; /* the rows before the search */
    GArray *modules;   /* HlRankedModule, for each of them */
    GtkSingleSelection *selection;
    AdwBin *details;
    HlModuleId shown;
    HlModuleId locating;
} Modules;

static const HlSnapshot *get_snapshot(const Modules *self)
{
    return hl_analysis_get_snapshot(self->part.analysis);
}

static const HlRankedModule *get_ranked(const Modules *self, void *item)
{
    return &g_array_index(self->modules, HlRankedModule,
                          GPOINTER_TO_UINT(g_object_get_data(item, "rank")));
}

static const struct {
    const char *text;
    const char *icon;
    const char *class;
} states[] = {
    [HL_SYMBOLS_PENDING] = {N_("Looking for symbols"), "content-loading-symbolic", "dim-label"},
    [HL_SYMBOLS_LOADED] = {N_("Symbols loaded"), "emblem-ok-symbolic", "success"},
    [HL_SYMBOLS_MISSING] = {N_("No symbols found"), "dialog-question-symbolic", "dim-label"},
    [HL_SYMBOLS_MISMATCH] = {N_("Only files of another build were found"),
                             "dialog-warning-symbolic", "warning"},
};

static void add_state_icon(GtkWidget *box, HlSymbolState state)
{
    GtkWidget *icon = gtk_image_new_from_icon_name(states[state].icon);
    gtk_widget_add_css_class(icon, states[state].class);
    gui_name_control(icon, _(states[state].text));
    gtk_box_append(GTK_BOX(box), icon);
}

/* --- One module --- */

static void on_located(GtkWidget *window, const char *path)
{
    Modules *self = gui_part_get(window);
    hl_document_locate(self->document, self->locating, path);
}

static void locate(Modules *self)
{
    self->locating = self->shown;
    gui_choose_path(self->part.widget, _("Locate Binary or Debug File"),
                    GTK_FILE_CHOOSER_ACTION_OPEN, NULL, on_located);
}

static void add_text(GtkWidget *box, const char *text, const char *classes)
{
    g_autofree char *line = gui_clip_text(text, MOST_CHARS);
    g_object_set(gui_add_paragraph(box, line, classes, TEXT_CHARS), "selectable", TRUE, "focusable",
                 FALSE, "hexpand", TRUE, NULL);
}

/* A row that starts with a label in the page's first column. */
static GtkWidget *add_row(GtkWidget *box, GtkSizeGroup *column, const char *text, const char *style)
{
    GtkWidget *row = gui_add_box(box, GTK_ORIENTATION_HORIZONTAL, 12, NULL);
    GtkWidget *label = gui_add_label(row, text, style);
    g_object_set(label, "width-request", 100, "yalign", 0.0, NULL);
    gtk_size_group_add_widget(column, label);
    return row;
}

static void add_facts(GtkWidget *page, GtkSizeGroup *column, const HlModule *module)
{
    const char *const facts[][2] = {
        {_("Recorded path"), module->path},
        {_("Build id"), module->build_id},
        {_("PDB"), module->debug_path},
        {_("PDB id"), module->debug_id},
    };
    GtkWidget *box = gui_add_box(page, GTK_ORIENTATION_VERTICAL, 4, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(facts); i++) {
        if (facts[i][1])
            add_text(add_row(box, column, facts[i][0], "caption secondary"), facts[i][1],
                     "caption");
    }
}

static void add_places(GtkWidget *page, GtkSizeGroup *column, const HlSymbols *symbols,
                       HlModuleId module)
{
    static const char *const outcomes[][2] = {
        [HL_PLACE_USED] = {N_("Used"), "caption-heading success"},
        [HL_PLACE_ABSENT] = {N_("Not there"), "caption secondary"},
        [HL_PLACE_MISMATCH] = {N_("Another build"), "caption-heading warning"},
        [HL_PLACE_UNUSABLE] = {N_("Not usable"), "caption-heading warning"},
    };
    uint32_t count = 0;
    const HlPlace *places = hl_symbols_get_places(symbols, module, &count);
    if (count == 0)
        return;
    gui_add_label(page, _("Places Searched"), "heading");
    GtkWidget *box = gui_add_box(page, GTK_ORIENTATION_VERTICAL, 6, NULL);
    for (uint32_t i = 0; i < count; i++) {
        const char *const *outcome = outcomes[MIN(places[i].outcome, HL_PLACE_UNUSABLE)];
        GtkWidget *row = add_row(box, column, _(outcome[0]), outcome[1]);
        GtkWidget *words = gui_add_box(row, GTK_ORIENTATION_VERTICAL, 1, NULL);
        add_text(words, places[i].place, "caption");
        if (places[i].reason)
            add_text(words, places[i].reason, "caption secondary");
    }
}

static void show_details(Modules *self)
{
    void *item = gtk_single_selection_get_selected_item(self->selection);
    if (!item) {
        adw_bin_set_child(self->details,
                          g_object_new(ADW_TYPE_STATUS_PAGE, "title", _("No Modules"),
                                       "description", _("The filter and the search leave none."),
                                       NULL));
        return;
    }
    const HlSymbols *symbols = hl_snapshot_get_symbols(get_snapshot(self));
    self->shown = get_ranked(self, item)->id;
    const HlModule *module = hl_profile_get_module(hl_symbols_get_profile(symbols), self->shown);
    HlSymbolState state = hl_symbols_get_state(symbols, self->shown);
    GtkWidget *page = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 14, "module-details");
    GtkWidget *heading = gui_add_box(page, GTK_ORIENTATION_HORIZONTAL, 12, NULL);
    GtkWidget *words = gui_add_box(heading, GTK_ORIENTATION_VERTICAL, 2, NULL);
    add_text(words, module->name, "title-3");
    gui_add_label(words, _(states[state].text), "secondary");
    if (module->address_kind != HL_ADDRESS_NONE && module->kind != HL_MODULE_JIT)
        gtk_widget_set_valign(gui_add_button(heading, _("_Locate…"), G_CALLBACK(locate), self),
                              GTK_ALIGN_CENTER);
    GtkSizeGroup *column = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    add_facts(page, column, module);
    add_places(page, column, symbols, self->shown);
    g_object_unref(column); /* its labels keep it */
    adw_bin_set_child(self->details, page);
}

/* --- The list --- */

static void bind_row(Modules *self, GtkListItem *row)
{
    const HlSnapshot *snapshot = get_snapshot(self);
    GtkStringObject *item = gtk_list_item_get_item(row);
    const HlRankedModule *ranked = get_ranked(self, item);
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 10, NULL);
    add_state_icon(box, hl_symbols_get_state(hl_snapshot_get_symbols(snapshot), ranked->id));
    g_object_set(gui_add_label(box, gtk_string_object_get_string(item), NULL), "ellipsize",
                 PANGO_ELLIPSIZE_END, "hexpand", TRUE, NULL);
    gui_add_label(box, hl_format_share(ranked->self, hl_snapshot_get_total(snapshot)).text,
                  "numeric secondary");
    gtk_list_item_set_child(row, box);
}

static void refresh(void *data, HlChanges changes)
{
    Modules *self = data;
    if (!(changes & HL_CHANGE_SAMPLES))
        return;
    HlModuleId shown = self->shown;
    const HlProfile *profile = hl_snapshot_get_profile(get_snapshot(self));
    g_list_store_remove_all(self->names);
    g_clear_pointer(&self->modules, g_array_unref);
    self->modules = hl_snapshot_rank_modules(get_snapshot(self));
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0; i < self->modules->len; i++) {
        g_autofree char *name = gui_clip_text(
            hl_profile_get_module(profile, g_array_index(self->modules, HlRankedModule, i).id)
                ->name,
            MOST_CHARS);
        g_ptr_array_add(items, gtk_string_object_new(name));
        g_object_set_data(items->pdata[i], "rank", GUINT_TO_POINTER(i));
    }
    g_list_store_splice(self->names, 0, 0, items->pdata, items->len);
    for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(self->selection)); i++) {
        g_autoptr(GObject) item = g_list_model_get_item(G_LIST_MODEL(self->selection), i);
        if (get_ranked(self, item)->id == shown)
            gtk_single_selection_set_selected(self->selection, i);
    }
    show_details(self);
}

static GtkWidget *sidebar_new(Modules *self)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    self->search = g_object_new(GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _("Search modules"),
                                "margin-top", 6, "margin-start", 6, "margin-end", 6, NULL);
    self->names = g_list_store_new(GTK_TYPE_STRING_OBJECT);
    self->selection =
        gtk_single_selection_new(gui_searched_model_new(G_LIST_MODEL(self->names), self->search));
    GtkListItemFactory *factory = gtk_signal_list_item_factory_new();
    g_signal_connect_swapped(factory, "bind", G_CALLBACK(bind_row), self);
    g_signal_connect_swapped(self->selection, "notify::selected-item", G_CALLBACK(show_details),
                             self);
    g_signal_connect_swapped(self->search, "stop-search", G_CALLBACK(gtk_window_close),
                             self->part.widget);
    GtkWidget *list =
        gtk_list_view_new(GTK_SELECTION_MODEL(g_object_ref(self->selection)), factory);
    gtk_widget_add_css_class(list, "navigation-sidebar");
    gtk_box_append(GTK_BOX(box), self->search);
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", list, "vexpand", TRUE,
                                "hscrollbar-policy", GTK_POLICY_NEVER, "width-request", 290, NULL));
    gtk_widget_set_hexpand(box, FALSE);
    return box;
}

static void clear(void *data)
{
    Modules *self = data;
    g_signal_handlers_disconnect_by_data(self->selection, self);
    g_object_unref(self->selection);
    g_clear_pointer(&self->modules, g_array_unref);
    g_object_unref(self->document);
}

void gui_modules_show(GtkWidget *workspace, HlAnalysis *analysis, HlDocument *document)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    GtkWidget *window =
        g_object_new(ADW_TYPE_WINDOW, "title", _("Modules"), "content", box, "transient-for",
                     gtk_widget_get_root(workspace), "modal", TRUE, "destroy-with-parent", TRUE,
                     "default-width", 940, "default-height", 560, NULL);
    Modules *self = gui_part_attach(window, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->document = g_object_ref(document);
    self->shown = HL_NONE;
    self->details = ADW_BIN(adw_bin_new());
    gtk_box_append(GTK_BOX(box), adw_header_bar_new());
    GtkWidget *columns = gui_add_box(box, GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    gtk_box_append(GTK_BOX(columns), sidebar_new(self));
    gtk_box_append(GTK_BOX(columns), gtk_separator_new(GTK_ORIENTATION_VERTICAL));
    gtk_box_append(GTK_BOX(columns),
                   g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->details, "hexpand", TRUE,
                                "hscrollbar-policy", GTK_POLICY_NEVER, NULL));

    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                                                          gtk_named_action_new("window.close")));
    gtk_widget_add_controller(window, keys);
    gtk_window_present(GTK_WINDOW(window));
    gtk_widget_grab_focus(self->search);
}
