/* A pane: a strip of tabs, the controls of the view in front, and a menu that opens any view. A
 * pane with no tabs is hidden. */
#include "gui.h"

enum {
    TAB_WIDTH = 142,
    MOST_TABS_SHOWN = 3,
    LEAST_VIEW_HEIGHT = 48,
};

typedef struct {
    GuiPart part;
    AdwTabView *tabs;
    GtkWidget *tab_bar;
    GtkWidget *controls;
} Pane;

static GuiViewWidget *get_front(Pane *self)
{
    AdwTabPage *page = adw_tab_view_get_selected_page(self->tabs);
    return page ? GUI_VIEW_WIDGET(adw_tab_page_get_child(page)) : NULL;
}

static void show_front(GtkWidget *pane)
{
    Pane *self = gui_part_get(pane);
    GuiViewWidget *front = get_front(self);
    g_autoptr(GSimpleActionGroup) actions = front ? gui_view_actions_new(front) : NULL;
    gtk_widget_insert_action_group(pane, "view", G_ACTION_GROUP(actions));
    adw_bin_set_child(ADW_BIN(self->controls), front ? gui_view_controls_new(front) : NULL);
}

static void fit_tabs(GtkWidget *pane)
{
    Pane *self = gui_part_get(pane);
    int count = adw_tab_view_get_n_pages(self->tabs);
    gtk_widget_set_size_request(self->tab_bar, TAB_WIDTH * CLAMP(count, 1, MOST_TABS_SHOWN), -1);
    gtk_widget_set_visible(pane, count > 0 || adw_tab_view_get_is_transferring_page(self->tabs));
}

/* A tab that is dropped outside any pane goes back. */
static AdwTabView *keep_tab(AdwTabView *tabs)
{
    return tabs;
}

/* A tab from another window shows another trace, so it becomes that view of this one. */
static void adopt_tab(GtkWidget *pane, AdwTabPage *page)
{
    Pane *self = gui_part_get(pane);
    gui_view_widget_set_analysis(GUI_VIEW_WIDGET(adw_tab_page_get_child(page)),
                                 self->part.analysis);
}

void gui_pane_open_view(GtkWidget *pane, const char *id, bool in_front)
{
    Pane *self = gui_part_get(pane);
    const HlPart *part = hl_registry_find(gui_get_registry(), HL_PART_VIEW, id);
    if (!part)
        return;
    AdwTabPage *page =
        adw_tab_view_append(self->tabs, gui_view_widget_new(part, self->part.analysis));
    adw_tab_page_set_title(page, hl_plugin_translate(part->plugin, part->view->name));
    if (in_front)
        adw_tab_view_set_selected_page(self->tabs, page);
}

bool gui_pane_focus(GtkWidget *pane)
{
    GuiViewWidget *front = get_front(gui_part_get(pane));
    return front && gtk_widget_grab_focus(GTK_WIDGET(front));
}

static void open_view(GSimpleAction *action, GVariant *id, void *data)
{
    Pane *self = data;
    gui_pane_open_view(self->part.widget, g_variant_get_string(id, NULL), true);
    gui_pane_focus(self->part.widget);
}

static void close_view(GSimpleAction *action, GVariant *parameter, void *data)
{
    Pane *self = data;
    if (get_front(self))
        adw_tab_view_close_page(self->tabs, adw_tab_view_get_selected_page(self->tabs));
}

static void fill_menu(GtkMenuButton *button, void *data)
{
    Pane *self = data;
    g_autoptr(GMenu) menu = g_menu_new();
    if (get_front(self))
        gui_view_append_menu(gui_view_widget_get_view(get_front(self)), menu);
    g_autoptr(GMenu) views = g_menu_new();
    const GPtrArray *parts = hl_registry_get_parts(gui_get_registry(), HL_PART_VIEW);
    for (guint i = 0; i < parts->len; i++) {
        const HlPart *part = parts->pdata[i];
        gui_menu_append(views, hl_plugin_translate(part->plugin, part->view->name),
                        "pane.open-view", g_variant_new_string(part->id));
    }
    g_menu_append_section(menu, _("Open Here"), G_MENU_MODEL(views));
    gui_menu_append(gui_menu_add_section(menu), _("Close Tab"), "pane.close-view", NULL);
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(menu));
}

GtkWidget *gui_pane_new(HlAnalysis *analysis)
{
    static const GActionEntry entries[] = {{"open-view", open_view, "s"},
                                           {"close-view", close_view}};
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    Pane *self = gui_part_attach(box, sizeof *self, analysis, NULL);
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), self);
    gtk_widget_insert_action_group(box, "pane", G_ACTION_GROUP(actions));

    /* Its keys would switch the tabs of the first pane, wherever the focus is. */
    self->tabs = g_object_new(ADW_TYPE_TAB_VIEW, "shortcuts", ADW_TAB_VIEW_SHORTCUT_NONE, "vexpand",
                              TRUE, "height-request", LEAST_VIEW_HEIGHT, NULL);
    self->tab_bar = g_object_new(ADW_TYPE_TAB_BAR, "view", self->tabs, "autohide", FALSE, "hexpand",
                                 FALSE, NULL);
    self->controls = g_object_new(ADW_TYPE_BIN, "hexpand", TRUE, NULL);
    GtkWidget *menu = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic",
                                   "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);
    gui_name_control(menu, _("Pane Menu"));
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(menu), fill_menu, self, NULL);

    GtkWidget *header = gui_add_box(box, GTK_ORIENTATION_HORIZONTAL, 2, "pane-header");
    gtk_box_append(GTK_BOX(header), self->tab_bar);
    gtk_box_append(GTK_BOX(header), self->controls);
    gtk_box_append(GTK_BOX(header), menu);
    gtk_box_append(GTK_BOX(box), GTK_WIDGET(self->tabs));

    g_signal_connect(self->tabs, "create-window", G_CALLBACK(keep_tab), NULL);
    g_signal_connect_object(self->tabs, "page-attached", G_CALLBACK(adopt_tab), box,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->tabs, "notify::selected-page", G_CALLBACK(show_front), box,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->tabs, "notify::n-pages", G_CALLBACK(fit_tabs), box,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(self->tabs, "notify::is-transferring-page", G_CALLBACK(fit_tabs), box,
                            G_CONNECT_SWAPPED);
    fit_tabs(box);
    return box;
}
