/* See pane.h. */
#include "panes/pane.h"

#include "help/help-window.h"
#include "panes/tab-label.h"
#include "settings/plugins.h"
#include "views/view-actions.h"
#include "views/view-controls.h"
#include "views/view-widget.h"
#include "widgets/menus.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

enum {
    ROW_HEIGHT = 32
};

struct _GuiPane {
    GuiTraceBox parent;
    GuiLayout *layout;
    GuiNode *node;
    GtkWidget *header;
    GtkWidget *strip;
    GtkWidget *strip_scroller;
    GtkWidget *controls; /* a scroller too */
    GtkViewport *controls_port;
    GtkWidget *buttons; /* for help and for the menu */
    GtkWidget *menu;
    GtkWidget *body;
    GtkWidget *front_label; /* to scroll into sight, or NULL */
};

G_DEFINE_FINAL_TYPE(GuiPane, gui_pane, GUI_TYPE_TRACE_BOX)

/* --- Commands --- */

static void put(GuiPane *self, GuiTab *tab, GuiNode *pane, GuiSide side, GuiTab *before)
{
    if (gui_layout_has_room(self->layout, tab->pane ? tab : NULL, pane, side)) {
        gui_layout_put(self->layout, tab, pane, side, before);
        g_signal_emit_by_name(self, "rearranged", tab);
        return;
    }
    gui_toast(GTK_WIDGET(self), side == GUI_SIDE_INSIDE ? _("There is no room for another tab")
                                                        : _("There is no room for another pane"));
    if (!tab->pane)
        gui_tab_free(tab);
}

/* A tab of that view which this trace left out comes back, in place of a second one. */
static void open_view(GSimpleAction *action, GVariant *parameter, void *data)
{
    GuiPane *self = data;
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
static void split(GuiPane *self, GuiTab *front, int side)
{
    put(self, gui_node_count_shown(self->node) > 1 ? front : gui_tab_copy(front), self->node,
        (GuiSide)side, NULL);
}

static void move_to_pane(GuiPane *self, GuiTab *front, int direction)
{
    GuiNode *target = gui_layout_get_neighbor(self->layout, self->node, direction);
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

static void duplicate(GuiPane *self, GuiTab *front, int unused)
{
    put(self, gui_tab_copy(front), self->node, GUI_SIDE_INSIDE, get_following(front));
}

static void close_front(GuiPane *self, GuiTab *front, int unused)
{
    gui_tab_close(front);
}

static void show_neighbor(GuiPane *self, GuiTab *front, int direction)
{
    GuiTab *next = gui_tab_get_neighbor(front, direction, true);
    if (next)
        put(self, next, self->node, GUI_SIDE_INSIDE, next);
}

static void pass_neighbor(GuiPane *self, GuiTab *front, int direction)
{
    GuiTab *next = gui_tab_get_neighbor(front, direction, false);
    if (next)
        put(self, front, self->node, GUI_SIDE_INSIDE, direction < 0 ? next : get_following(next));
}

/* What can be done with the tab in front. Those with a label are in the menu. */
static const struct {
    const char *label;
    const char *key;
    void (*run)(GuiPane *self, GuiTab *front, int argument);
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
    GuiPane *self = data;
    guint32 index = g_variant_get_uint32(parameter);
    GuiTab *front = gui_node_get_front(self->node);
    if (!front)
        return;
    gui_tab_note_view(front); /* for a copy of it */
    commands[index].run(self, front, commands[index].argument);
}

static void show_menu(GSimpleAction *action, GVariant *parameter, void *data)
{
    gtk_menu_button_popup(GTK_MENU_BUTTON(((GuiPane *)data)->menu));
}

static void show_help(GSimpleAction *action, GVariant *parameter, void *data)
{
    const GuiTab *front = gui_node_get_front(((GuiPane *)data)->node);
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
    GuiPane *self = data;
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
    gui_focus_after_menu(button, gui_pane_focus, GTK_WIDGET(self));
}

static void add_actions(GuiPane *self)
{
    static const GActionEntry entries[] = {{"open-view", open_view, "s"},
                                           {"run", run_command, "u"},
                                           {"menu", show_menu},
                                           {"help", show_help}};
    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), self);
    gtk_widget_insert_action_group(GTK_WIDGET(self), "pane", G_ACTION_GROUP(actions));

    /* Before the view, which would scroll on Page Down whatever is held with it. */
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    for (guint32 i = 0; i < G_N_ELEMENTS(commands); i++)
        gui_add_shortcut(keys, commands[i].key, "pane.run", g_variant_new_uint32(i));
    gui_add_shortcut(keys, "<Control>t", "pane.menu", NULL);
    gui_add_shortcut(keys, "F1", "pane.help", NULL);
    gui_view_add_shortcuts(keys);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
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

/* A legend and a status give way, so they never need a row for themselves. */
static bool needs_two_rows(GuiPane *self, int width)
{
    GtkWidget *controls = gtk_viewport_get_child(self->controls_port);
    return width >= 0 && controls && gui_view_controls_take_input(GUI_VIEW_CONTROLS(controls)) &&
           get_width(self->strip) + get_width(controls) + get_width(self->buttons) > width;
}

static int get_row_height(GuiPane *self)
{
    return MAX(ROW_HEIGHT, MAX(get_size(self->strip, GTK_ORIENTATION_VERTICAL),
                               get_size(gtk_viewport_get_child(self->controls_port),
                                        GTK_ORIENTATION_VERTICAL)));
}

static GtkSizeRequestMode get_header_mode(GtkWidget *header)
{
    return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void measure_header(GtkWidget *header, GtkOrientation orientation, int for_size, int *least,
                           int *natural, int *least_baseline, int *natural_baseline)
{
    GuiPane *self = GUI_PANE(gtk_widget_get_parent(header));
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

static void reveal_front_label(GuiPane *self)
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
    GuiPane *self = GUI_PANE(gtk_widget_get_parent(header));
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
        gui_trace_box_queue_refresh(self, 0);
}

int gui_pane_get_header_height(GtkWidget *pane)
{
    return gtk_widget_get_allocated_height(GUI_PANE(pane)->header);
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

static void update_strip(GuiPane *self, const GuiTab *front)
{
    GtkWidget *previous = NULL;
    for (guint i = 0; i < self->node->tabs->len; i++) {
        GuiTab *tab = self->node->tabs->pdata[i];
        if (!tab->is_shown)
            continue;
        GtkWidget *label = gui_tab_get_label(tab);
        if (gtk_widget_get_parent(label) != self->strip)
            gtk_widget_unparent(label);
        gtk_widget_insert_after(label, self->strip, previous);
        gui_set_css_class(label, "front", tab == front);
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
    GuiPane *self = GUI_PANE(pane);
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
    g_autoptr(GSimpleActionGroup) actions =
        view ? gui_view_actions_new(view, gui_view_widget_get_view(front->widget)) : NULL;
    gtk_widget_insert_action_group(pane, "view", G_ACTION_GROUP(actions));
    gtk_viewport_set_child(self->controls_port, view ? gui_view_controls_new(front->widget) : NULL);
}

void gui_pane_focus(GtkWidget *pane)
{
    GtkWidget *child = adw_bin_get_child(ADW_BIN(GUI_PANE(pane)->body));
    if (ADW_IS_STATUS_PAGE(child))
        child = gtk_widget_get_first_child(adw_status_page_get_child(ADW_STATUS_PAGE(child)));
    gtk_widget_grab_focus(child);
}

/* --- Life --- */

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiPane *self = GUI_PANE(box);
    if (self->front_label && gtk_widget_get_parent(GTK_WIDGET(self)) &&
        gtk_widget_get_width(self->front_label) > 0)
        reveal_front_label(self);
}

static void gui_pane_class_init(GuiPaneClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "panes/pane.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiPane, header);
    gtk_widget_class_bind_template_child(widget_class, GuiPane, strip_scroller);
    gtk_widget_class_bind_template_child(widget_class, GuiPane, strip);
    gtk_widget_class_bind_template_child(widget_class, GuiPane, controls);
    gtk_widget_class_bind_template_child(widget_class, GuiPane, controls_port);
    gtk_widget_class_bind_template_child(widget_class, GuiPane, buttons);
    gtk_widget_class_bind_template_child(widget_class, GuiPane, menu);
    gtk_widget_class_bind_template_child(widget_class, GuiPane, body);
    gtk_widget_class_bind_template_callback(widget_class, gui_hide_tooltip_when_open);
    g_signal_new("rearranged", GUI_TYPE_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                 1, G_TYPE_POINTER);
}

static void gui_pane_init(GuiPane *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    add_actions(self);
    gtk_widget_set_layout_manager(
        self->header, gtk_custom_layout_new(get_header_mode, measure_header, allocate_header));
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(self->menu), fill_menu, self, NULL);
}

GtkWidget *gui_pane_new(HlAnalysis *analysis, GuiLayout *layout, GuiNode *node)
{
    GuiPane *self = g_object_new(GUI_TYPE_PANE, "analysis", analysis, NULL);
    self->layout = layout;
    self->node = node;
    return GTK_WIDGET(self);
}
