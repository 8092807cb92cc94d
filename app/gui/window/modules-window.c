/* See modules-window.h. */
#include "window/modules-window.h"

#include "widgets/chooser.h"
#include "widgets/trace-box.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe/format.h>

enum {
    MOST_CHARS = 400,
    TEXT_CHARS = 30,
};

struct _GuiModulesWindow {
    AdwWindow parent;
    GuiTraceBox *content;
    GtkWidget *search;
    GListStore *names; /* the rows before the search */
    GArray *modules;   /* HlRankedModule, for each of them */
    GtkSingleSelection *selection;
    AdwBin *details;
    HlModuleId shown;
    HlModuleId locating;
};

G_DEFINE_FINAL_TYPE(GuiModulesWindow, gui_modules_window, ADW_TYPE_WINDOW)

static const HlSnapshot *get_snapshot(const GuiModulesWindow *self)
{
    return hl_analysis_get_snapshot(self->content->analysis);
}

static const HlRankedModule *get_ranked(const GuiModulesWindow *self, void *item)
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
    GuiModulesWindow *self = GUI_MODULES_WINDOW(window);
    hl_document_locate(self->content->document, self->locating, path);
}

static void locate(GuiModulesWindow *self)
{
    self->locating = self->shown;
    gui_choose_path(GTK_WIDGET(self), _("Locate Binary or Debug File"),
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

static void show_details(GuiModulesWindow *self)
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

static void show_share(GtkLabel *label)
{
    GtkRoot *root = gtk_widget_get_root(GTK_WIDGET(label));
    GuiModulesWindow *self = root ? GUI_MODULES_WINDOW(root) : NULL;
    if (self)
        gtk_label_set_text(label, hl_format_share(get_ranked(self, label)->self,
                                                  hl_snapshot_get_total(get_snapshot(self)))
                                      .text);
}

static void bind_row(GuiModulesWindow *self, GtkListItem *row)
{
    const HlSnapshot *snapshot = get_snapshot(self);
    GtkStringObject *item = gtk_list_item_get_item(row);
    const HlRankedModule *ranked = get_ranked(self, item);
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 10, NULL);
    add_state_icon(box, hl_symbols_get_state(hl_snapshot_get_symbols(snapshot), ranked->id));
    g_object_set(gui_add_label(box, gtk_string_object_get_string(item), NULL), "ellipsize",
                 PANGO_ELLIPSIZE_END, "hexpand", TRUE, NULL);
    GtkWidget *share =
        gui_add_label(box, hl_format_share(ranked->self, hl_snapshot_get_total(snapshot)).text,
                      "numeric secondary");
    g_object_set_data(G_OBJECT(share), "rank", g_object_get_data(G_OBJECT(item), "rank"));
    g_signal_connect_object(self, "reweighed", G_CALLBACK(show_share), share, G_CONNECT_SWAPPED);
    gtk_list_item_set_child(row, box);
}

/* Gives a row to each module that has none. */
static void add_rows(GuiModulesWindow *self)
{
    const HlProfile *profile = hl_snapshot_get_profile(get_snapshot(self));
    guint first = g_list_model_get_n_items(G_LIST_MODEL(self->names));
    g_autoptr(GPtrArray) items = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = first; i < self->modules->len; i++) {
        g_autofree char *name = gui_clip_text(
            hl_profile_get_module(profile, g_array_index(self->modules, HlRankedModule, i).id)
                ->name,
            MOST_CHARS);
        GtkStringObject *item = gtk_string_object_new(name);
        g_object_set_data(G_OBJECT(item), "rank", GUINT_TO_POINTER(i));
        g_ptr_array_add(items, item);
    }
    g_list_store_splice(self->names, first, 0, items->pdata, items->len);
}

/* While a recording runs, the rows stay in their places, and new ones come last. */
static void reweigh(GuiModulesWindow *self)
{
    g_autoptr(GArray) ranked = hl_snapshot_rank_modules(get_snapshot(self));
    for (guint row = 0; row < self->modules->len; row++)
        g_array_index(self->modules, HlRankedModule, row).self = 0;
    for (guint i = 0; i < ranked->len; i++) {
        HlRankedModule module = g_array_index(ranked, HlRankedModule, i);
        guint row = 0;
        while (row < self->modules->len &&
               g_array_index(self->modules, HlRankedModule, row).id != module.id)
            row++;
        g_array_set_size(self->modules, MAX(self->modules->len, row + 1));
        g_array_index(self->modules, HlRankedModule, row) = module;
    }
    add_rows(self);
    g_signal_emit_by_name(self, "reweighed");
}

static void refresh(GuiModulesWindow *self, HlChanges changes)
{
    if (!(changes & HL_CHANGE_SAMPLES))
        return;
    if (self->modules && (changes & GUI_CHANGE_PROFILE) &&
        hl_document_get_live(self->content->document)) {
        reweigh(self);
        return;
    }
    HlModuleId shown = self->shown;
    g_list_store_remove_all(self->names);
    g_clear_pointer(&self->modules, g_array_unref);
    self->modules = hl_snapshot_rank_modules(get_snapshot(self));
    add_rows(self);
    for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(self->selection)); i++) {
        g_autoptr(GObject) item = g_list_model_get_item(G_LIST_MODEL(self->selection), i);
        if (get_ranked(self, item)->id == shown)
            gtk_single_selection_set_selected(self->selection, i);
    }
    show_details(self);
}

static void gui_modules_window_dispose(GObject *object)
{
    GuiModulesWindow *self = GUI_MODULES_WINDOW(object);
    if (self->selection)
        g_signal_handlers_disconnect_by_data(self->selection, self);
    G_OBJECT_CLASS(gui_modules_window_parent_class)->dispose(object);
}

static void gui_modules_window_finalize(GObject *object)
{
    GuiModulesWindow *self = GUI_MODULES_WINDOW(object);

    g_clear_pointer(&self->modules, g_array_unref);
    G_OBJECT_CLASS(gui_modules_window_parent_class)->finalize(object);
}

static void gui_modules_window_class_init(GuiModulesWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_modules_window_finalize;
    G_OBJECT_CLASS(class)->dispose = gui_modules_window_dispose;
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    g_signal_new("reweighed", GUI_TYPE_MODULES_WINDOW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_type_ensure(GUI_TYPE_TRACE_BOX);
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "window/modules-window.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiModulesWindow, content);
    gtk_widget_class_bind_template_child(widget_class, GuiModulesWindow, search);
    gtk_widget_class_bind_template_child(widget_class, GuiModulesWindow, selection);
    gtk_widget_class_bind_template_child(widget_class, GuiModulesWindow, details);
    gtk_widget_class_bind_template_callback(widget_class, refresh);
    gtk_widget_class_bind_template_callback(widget_class, gtk_window_close);
    gtk_widget_class_bind_template_callback(widget_class, show_details);
    gtk_widget_class_bind_template_callback(widget_class, bind_row);
}

static void gui_modules_window_init(GuiModulesWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->shown = HL_NONE;
    self->names = g_list_store_new(GTK_TYPE_STRING_OBJECT);
    g_autoptr(GListModel) found = gui_searched_model_new(G_LIST_MODEL(self->names), self->search);
    gtk_single_selection_set_model(self->selection, found);
}

void gui_modules_window_show(GtkWidget *parent, HlDocument *document)
{
    GuiModulesWindow *self =
        g_object_new(GUI_TYPE_MODULES_WINDOW, "transient-for", gtk_widget_get_root(parent), NULL);
    g_object_set(self->content, "document", document, NULL);
    gtk_window_present(GTK_WINDOW(self));
    gtk_widget_grab_focus(self->search);
}
