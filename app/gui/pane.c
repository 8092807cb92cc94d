/* A pane: a strip of tabs, the controls of the view in front, and a menu of what can be done with
 * its tabs. In a narrow pane the controls have a row of their own. */
#include "board.h"

enum {
    ROW_HEIGHT = 32
};

typedef struct {
    GuiPart part;
    GuiBoard *board;
    GuiNode *node;
    GtkWidget *header;
    GtkWidget *strip;
    GtkWidget *strip_scroller;
    GtkWidget *controls; /* a scroller too */
    GtkWidget *buttons;  /* for help and for the menu */
    GtkWidget *menu;
    GtkWidget *body;
    GtkWidget *front_label; /* to scroll into sight, or NULL */
} Pane;

/* --- Commands --- */

static void put(Pane *self, GuiTab *tab, GuiNode *pane, GuiSide side, GuiTab *before)
{
    if (gui_board_can_put(self->board, tab->pane ? tab : NULL, pane, side)) {
        gui_layout_put(self->board->layout, tab, pane, side, before);
        gui_board_commit(self->board, tab);
        return;
    }
    gui_toast(self->part.widget, side == GUI_SIDE_INSIDE ? _("There is no room for another tab")
                                                         : _("There is no room for another pane"));
    if (!tab->pane)
        gui_tab_free(tab);
}

/* A tab of that view which this trace left out comes back, in place of a second one. */
static void open_view(GSimpleAction *action, GVariant *parameter, void *data)
{
    Pane *self = data;
    const char *id = g_variant_get_string(parameter, NULL);
    if (!hl_registry_find(gui_get_registry(), HL_COMPONENT_VIEW,
                          id)) /* gone since the menu opened */
        return;
    for (guint i = 0; i < self->node->tabs->len; i++) {
        GuiTab *tab = self->node->tabs->pdata[i];
        if (!tab->is_shown && g_str_equal(tab->view, id)) {
            tab->is_shown = true;
            put(self, tab, self->node, GUI_SIDE_INSIDE, tab);
            return;
        }
    }
    put(self, gui_tab_new(id), self->node, GUI_SIDE_INSIDE, NULL);
}

/* A pane's only tab stays, and the new pane gets a copy. */
static void split(Pane *self, GuiTab *front, int side)
{
    put(self, gui_node_count_shown(self->node) > 1 ? front : gui_tab_copy(front), self->node,
        (GuiSide)side, NULL);
}

static void move_to_pane(Pane *self, GuiTab *front, int direction)
{
    GuiNode *target = gui_board_get_neighbor(self->board, self->node, direction);
    put(self, front, target, GUI_SIDE_INSIDE, target == self->node ? front : NULL);
}

/* The next tab, shown or not; NULL after the last. */
static GuiTab *get_following(const GuiTab *tab)
{
    GPtrArray *tabs = tab->pane->tabs;
    guint index = 0;
    g_ptr_array_find(tabs, tab, &index);
    return index + 1 < tabs->len ? tabs->pdata[index + 1] : NULL;
}

static void duplicate(Pane *self, GuiTab *front, int unused)
{
    put(self, gui_tab_copy(front), self->node, GUI_SIDE_INSIDE, get_following(front));
}

static void close_front(Pane *self, GuiTab *front, int unused)
{
    gui_tab_close(front, self->board);
}

static void show_neighbor(Pane *self, GuiTab *front, int direction)
{
    GuiTab *next = gui_tab_get_neighbor(front, direction, true);
    if (next)
        put(self, next, self->node, GUI_SIDE_INSIDE, next);
}

static void pass_neighbor(Pane *self, GuiTab *front, int direction)
{
    GuiTab *next = gui_tab_get_neighbor(front, direction, false);
    if (next)
        put(self, front, self->node, GUI_SIDE_INSIDE, direction < 0 ? next : get_following(next));
}

/* What can be done with the tab in front. Those with a label are in the menu. */
static const struct {
    const char *label;
    const char *key;
    void (*run)(Pane *self, GuiTab *front, int argument);
    int argument;
} commands[] = {
    {N_("Split Right"), "<Control><Shift>r", split, GUI_SIDE_RIGHT},
    {N_("Split Down"), "<Control><Shift>b", split, GUI_SIDE_BOTTOM},
    {N_("Move Tab to Next Pane"), "<Control><Shift>m", move_to_pane, 1},
    {N_("Duplicate Tab"), "<Control>d", duplicate},
    {N_("Close Tab"), "<Control>w", close_front},
    {NULL, "<Control>Page_Down", show_neighbor, 1},
    {NULL, "<Control>Page_Up", show_neighbor, -1},
    {NULL, "<Control><Shift>Page_Down", pass_neighbor, 1},
    {NULL, "<Control><Shift>Page_Up", pass_neighbor, -1},
};

static void run_command(GSimpleAction *action, GVariant *parameter, void *data)
{
    Pane *self = data;
    guint32 index = g_variant_get_uint32(parameter);
    GuiTab *front = gui_node_get_front(self->node);
    if (front)
        commands[index].run(self, front, commands[index].argument);
}

static void show_menu(GSimpleAction *action, GVariant *parameter, void *data)
{
    gtk_menu_button_popup(GTK_MENU_BUTTON(((Pane *)data)->menu));
}

static void show_help(GSimpleAction *action, GVariant *parameter, void *data)
{
    const GuiTab *front = gui_node_get_front(((Pane *)data)->node);
    gui_help_show(GTK_APPLICATION(g_application_get_default()),
                  front ? hl_view_get_component(gui_view_widget_get_view(front->widget)) : NULL);
}

static GMenu *views_menu_new(void)
{
    GMenu *menu = g_menu_new();
    const GPtrArray *parts = hl_registry_get_components(gui_get_registry(), HL_COMPONENT_VIEW);
    for (guint i = 0; i < parts->len; i++) {
        const HlComponent *part = parts->pdata[i];
        gui_menu_append(menu, hl_plugin_translate(part->plugin, part->view->name), "pane.open-view",
                        g_variant_new_string(part->id));
    }
    return menu;
}

static void fill_menu(GtkMenuButton *button, void *data)
{
    Pane *self = data;
    const GuiTab *front = gui_node_get_front(self->node);
    g_autoptr(GMenu) views = views_menu_new();
    g_autoptr(GMenu) menu = g_menu_new();
    if (front) {
        g_menu_append_submenu(menu, _("_Open Here"), G_MENU_MODEL(views));
        gui_view_append_menu(gui_view_widget_get_view(front->widget), menu);
        GMenu *section = gui_menu_add_section(menu);
        for (guint32 i = 0; commands[i].label; i++)
            gui_menu_append_with_key(section, _(commands[i].label), "pane.run",
                                     g_variant_new_uint32(i), commands[i].key);
    }
    gtk_menu_button_set_menu_model(button, G_MENU_MODEL(front ? menu : views));
    gui_focus_after_menu(button, gui_pane_focus, self->part.widget);
}

static void add_actions(Pane *self)
{
    static const GActionEntry entries[] = {{"open-view", open_view, "s"},
                                           {"run", run_command, "u"},
                                           {"menu", show_menu},
                                           {"help", show_help}};
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), self);
    gtk_widget_insert_action_group(self->part.widget, "pane", G_ACTION_GROUP(actions));

    /* Before the view, which would scroll on Page Down whatever is held with it. */
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    for (guint32 i = 0; i < G_N_ELEMENTS(commands); i++)
        gui_add_shortcut(keys, commands[i].key, "pane.run", g_variant_new_uint32(i));
    gui_add_shortcut(keys, "<Control>t", "pane.menu", NULL);
    gui_add_shortcut(keys, "F1", "pane.help", NULL);
    gui_view_add_shortcuts(keys);
    gtk_widget_add_controller(self->part.widget, keys);
}

/* --- The header --- */

static int get_size(GtkWidget *widget, GtkOrientation orientation)
{
    int size = 0;
    if (widget)
        gtk_widget_measure(widget, orientation, -1, &size, NULL, NULL, NULL);
    return size;
}

static int get_width(GtkWidget *widget)
{
    return get_size(widget, GTK_ORIENTATION_HORIZONTAL);
}

static GtkWidget *get_controls(Pane *self)
{
    GtkWidget *viewport = gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(self->controls));
    return gtk_viewport_get_child(GTK_VIEWPORT(viewport));
}

/* A legend and a status give way, so they never need a row for themselves. */
static bool needs_two_rows(Pane *self, int width)
{
    GtkWidget *controls = get_controls(self);
    return width >= 0 && controls && gui_view_controls_take_input(controls) &&
           get_width(self->strip) + get_width(controls) + get_width(self->buttons) > width;
}

static int get_row_height(Pane *self)
{
    return MAX(ROW_HEIGHT, MAX(get_size(self->strip, GTK_ORIENTATION_VERTICAL),
                               get_size(get_controls(self), GTK_ORIENTATION_VERTICAL)));
}

static GtkSizeRequestMode get_header_mode(GtkWidget *header)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void measure_header(GtkWidget *header, GtkOrientation orientation, int for_size, int *least,
                           int *natural, int *least_baseline, int *natural_baseline)
{
    Pane *self = gui_part_get(gtk_widget_get_parent(header));
    if (orientation == GTK_ORIENTATION_HORIZONTAL) {
        *least = *natural = get_width(self->buttons);
    } else {
        *least = get_row_height(self);
        *natural = *least * (1 + needs_two_rows(self, for_size));
    }
}

static void allocate_in_header(GtkWidget *child, int header_width, GuiArea area)
{
    if (gtk_widget_get_direction(child) == GTK_TEXT_DIR_RTL)
        area.x = header_width - area.x - area.width;
    gui_allocate(child, area);
}

static void reveal_front_label(Pane *self)
{
    graphene_rect_t label;
    if (self->front_label && gtk_widget_compute_bounds(self->front_label, self->strip, &label))
        gtk_adjustment_clamp_page(
            gtk_scrolled_window_get_hadjustment(GTK_SCROLLED_WINDOW(self->strip_scroller)),
            label.origin.x, label.origin.x + label.size.width + ROW_HEIGHT);
    self->front_label = NULL;
}

static void allocate_header(GtkWidget *header, int width, int height, int baseline)
{
    Pane *self = gui_part_get(gtk_widget_get_parent(header));
    int row = get_row_height(self);
    int room = width - get_width(self->buttons);
    int strip = MIN(get_width(self->strip), room);
    bool has_two_rows = height >= 2 * row;
    allocate_in_header(self->strip_scroller, width, (GuiArea){0, 0, strip, row});
    allocate_in_header(self->buttons, width, (GuiArea){room, 0, width - room, row});
    allocate_in_header(self->controls, width,
                       has_two_rows ? (GuiArea){0, row, width, row}
                                    : (GuiArea){strip, 0, room - strip, row});
    if (self->front_label)
        gui_part_queue_refresh(&self->part, 0);
}

int gui_pane_get_header_height(GtkWidget *pane)
{
    return gtk_widget_get_allocated_height(((Pane *)gui_part_get(pane))->header);
}

static GtkWidget *add_scroller(GtkWidget *box, GtkWidget *child)
{
    GtkWidget *viewport =
        g_object_new(GTK_TYPE_VIEWPORT, "child", child, "scroll-to-focus", TRUE, NULL);
    GtkWidget *scroller =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_EXTERNAL,
                     "vscrollbar-policy", GTK_POLICY_NEVER, "child", viewport, NULL);
    gtk_box_append(GTK_BOX(box), scroller);
    return scroller;
}

/* --- Following the tree --- */

static GtkWidget *empty_page_new(void)
{
    g_autoptr(GMenu) views = views_menu_new();
    GtkWidget *button =
        g_object_new(GTK_TYPE_MENU_BUTTON, "label", _("Open a View"), "menu-model", views, NULL);
    GtkWidget *buttons = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 12, NULL);
    gtk_widget_set_halign(buttons, GTK_ALIGN_CENTER);
    gtk_box_append(GTK_BOX(buttons), button);
    gtk_box_append(GTK_BOX(buttons), g_object_new(GTK_TYPE_BUTTON, "label", _("Reset Layout"),
                                                  "action-name", "trace.reset-layout", NULL));
    return g_object_new(ADW_TYPE_STATUS_PAGE, "title", _("No Views Are Open"), "child", buttons,
                        NULL);
}

static void update_strip(Pane *self, const GuiTab *front)
{
    GtkWidget *previous = NULL;
    for (guint i = 0; i < self->node->tabs->len; i++) {
        GuiTab *tab = self->node->tabs->pdata[i];
        if (!tab->is_shown)
            continue;
        if (!tab->widget)
            gui_tab_start(tab, self->board);
        GtkWidget *label = gui_tab_get_label(tab);
        if (gtk_widget_get_parent(label) != self->strip)
            gtk_widget_unparent(label);
        gtk_widget_insert_after(label, self->strip, previous);
        (tab == front ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(label, "front");
        gtk_widget_set_can_target(gtk_widget_get_last_child(label), tab == front);
        gtk_accessible_update_state(GTK_ACCESSIBLE(label), GTK_ACCESSIBLE_STATE_SELECTED,
                                    tab == front, -1);
        previous = label;
    }
    for (GtkWidget *last; (last = gtk_widget_get_last_child(self->strip)) != previous;)
        gtk_widget_unparent(last);
    self->front_label = front ? gui_tab_get_label(front) : NULL;
    gtk_widget_queue_resize(self->strip);
}

void gui_pane_update(GtkWidget *pane)
{
    Pane *self = gui_part_get(pane);
    const GuiTab *front = gui_node_get_front(self->node);
    update_strip(self, front);
    GtkWidget *view = front ? front->widget : NULL;
    if (view && gtk_widget_get_parent(view) == self->body)
        return;
    if (view && gtk_widget_get_parent(view))
        adw_bin_set_child(ADW_BIN(gtk_widget_get_parent(view)), NULL);
    if (adw_bin_get_child(ADW_BIN(self->body)))
        gui_keep_until_idle(adw_bin_get_child(ADW_BIN(self->body)));
    adw_bin_set_child(ADW_BIN(self->body), view ? view : empty_page_new());
    g_autoptr(GSimpleActionGroup) actions = view ? gui_view_actions_new(front->widget) : NULL;
    gtk_widget_insert_action_group(pane, "view", G_ACTION_GROUP(actions));
    gtk_viewport_set_child(
        GTK_VIEWPORT(gtk_scrolled_window_get_child(GTK_SCROLLED_WINDOW(self->controls))),
        view ? gui_view_controls_new(front->widget) : NULL);
}

void gui_pane_focus(GtkWidget *pane)
{
    GtkWidget *child = adw_bin_get_child(ADW_BIN(((Pane *)gui_part_get(pane))->body));
    if (ADW_IS_STATUS_PAGE(child))
        child = gtk_widget_get_first_child(adw_status_page_get_child(ADW_STATUS_PAGE(child)));
    gtk_widget_grab_focus(child);
}

/* --- Life --- */

static void refresh(void *data, HlChanges changes)
{
    Pane *self = data;
    if (self->front_label && gtk_widget_get_parent(self->part.widget) &&
        gtk_widget_get_width(self->front_label) > 0)
        reveal_front_label(self);
}

static void on_focus_entered(Pane *self)
{
    self->board->last_pane = self->part.widget;
}

GtkWidget *gui_pane_new(GuiBoard *board, GuiNode *node)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_VERTICAL, 0, NULL);
    Pane *self = gui_part_attach(box, sizeof *self, board->part.analysis, refresh);
    self->board = board;
    self->node = node;
    add_actions(self);

    self->header = gui_add_box(box, GTK_ORIENTATION_HORIZONTAL, 0, "pane-header");
    gtk_widget_set_layout_manager(
        self->header, gtk_custom_layout_new(get_header_mode, measure_header, allocate_header));
    self->strip = g_object_new(GTK_TYPE_BOX, "css-name", "panetabs", "accessible-role",
                               GTK_ACCESSIBLE_ROLE_TAB_LIST, NULL);
    self->strip_scroller = add_scroller(self->header, self->strip);
    gtk_widget_set_can_focus(self->strip_scroller, FALSE);
    self->controls = add_scroller(self->header, NULL);
    gtk_widget_set_focusable(self->controls, FALSE);
    self->buttons = gui_add_box(self->header, GTK_ORIENTATION_HORIZONTAL, 0, "pane-buttons");
    gtk_widget_set_focusable(gui_add_icon_button(self->buttons, "hotloupe-help-symbolic",
                                                 _("Help for This View"), "pane.help"),
                             FALSE); /* the keyboard has F1 */
    self->menu = g_object_new(GTK_TYPE_MENU_BUTTON, "icon-name", "view-more-symbolic", "has-frame",
                              FALSE, "valign", GTK_ALIGN_CENTER, NULL);
    gui_name_control(self->menu, _("Pane Menu"));
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(self->menu), fill_menu, self, NULL);
    gtk_box_append(GTK_BOX(self->buttons), self->menu);
    self->body = g_object_new(ADW_TYPE_BIN, "vexpand", TRUE, NULL);
    gtk_box_append(GTK_BOX(box), self->body);

    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(focus, "enter", G_CALLBACK(on_focus_entered), self);
    gtk_widget_add_controller(box, focus);
    return box;
}
