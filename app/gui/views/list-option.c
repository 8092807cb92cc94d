/* See list-option.h. */
#include "views/list-option.h"

#include "settings/presets.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

enum {
    NAME_CHARS = 24,

    MOST_OFFERED = 300,
};

typedef enum {
    CHOSEN,
    OFFERED,
    PRESETS,
    N_COLUMNS,
} Column;

struct _GuiListOption {
    GuiTraceBox parent;
    GuiViewWidget *widget;
    HlOption option;
    HlChoices *choices;
    GtkWidget *summary;
    GtkWidget *popover;
    GtkWidget *columns[N_COLUMNS];
    GtkWidget *name;
    Column focus_column; /* where the keys go once the columns are filled again */
    int focus_row;
    GtkWidget *heading;
    GtkWidget *chosen;
    GtkWidget *offered;
    GtkWidget *presets;
};

G_DEFINE_FINAL_TYPE(GuiListOption, gui_list_option, GUI_TYPE_TRACE_BOX)

static HlView *get_view(const GuiListOption *self)
{
    return gui_view_widget_get_view(self->widget);
}

static const char *get_value(const GuiListOption *self)
{
    return hl_options_get_text(hl_view_get_options(get_view(self)), self->option.key);
}

static const char *get_label(const GuiListOption *self, const char *item)
{
    guint index = 0;
    return g_ptr_array_find_with_equal_func(self->choices->values, item, g_str_equal, &index)
               ? self->choices->labels->pdata[index]
               : item;
}

static char *describe(const GuiListOption *self, const char *value)
{
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **item = items; *item; item++)
        g_string_append_printf(text, "%s%s", item == items ? "" : " › ", get_label(self, *item));
    return gui_clip_text(text->str, 200);
}

/* --- Changes --- */

static void refill(GuiListOption *self, Column column, int row)
{
    self->focus_column = column;
    self->focus_row = row;
    gui_trace_box_queue_refresh(self, HL_CHANGE_OPTIONS);
}

static void set_value(GuiListOption *self, const char *value, Column column, int row)
{
    g_autoptr(GError) error = NULL;
    if (hl_view_set_option(get_view(self), self->option.key, value, &error))
        refill(self, column, row);
    else
        gui_toast(GTK_WIDGET(self), error->message);
}

/* A `to` of -1 removes it. */
static void move_item(GuiListOption *self, int from, int to)
{
    g_auto(GStrv) items = g_strsplit(get_value(self), ",", -1);
    int count = (int)g_strv_length(items);
    if (from >= count || to >= count || count == 1)
        return;
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (int i = 0; i <= count; i++) {
        if (i != from)
            g_ptr_array_add(order, items[i]);
    }
    if (to >= 0)
        g_ptr_array_insert(order, to, items[from]);
    g_autofree char *value = g_strjoinv(",", (char **)order->pdata);
    set_value(self, value, CHOSEN, to >= 0 ? to : from);
}

static GtkListBoxRow *get_row(void *widget)
{
    return GTK_LIST_BOX_ROW(gtk_widget_get_ancestor(widget, GTK_TYPE_LIST_BOX_ROW));
}

static void move_up(GuiListOption *self, GtkWidget *widget)
{
    int index = gtk_list_box_row_get_index(get_row(widget));
    move_item(self, index, MAX(index - 1, 0));
}

static void move_down(GuiListOption *self, GtkWidget *widget)
{
    int index = gtk_list_box_row_get_index(get_row(widget));
    move_item(self, index, index + 1);
}

/* An item, or a saved preset. */
static void remove_row(GuiListOption *self, GtkWidget *widget)
{
    GtkListBoxRow *row = get_row(widget);
    const char *name = g_object_get_data(G_OBJECT(row), "saved-as");
    if (name) {
        gui_presets_store(hl_view_get_component(get_view(self))->id, self->option.key, name, NULL);
        refill(self, PRESETS, gtk_list_box_row_get_index(row));
    } else {
        move_item(self, gtk_list_box_row_get_index(row), -1);
    }
}

static gboolean on_key(GuiListOption *self, guint key, guint code, GdkModifierType state,
                       GtkEventController *controller)
{
    GtkWidget *row = gtk_event_controller_get_widget(controller);
    bool moves = (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)) &&
                 gtk_widget_get_parent(row) == self->columns[CHOSEN];
    if (key == GDK_KEY_Delete || key == GDK_KEY_BackSpace)
        remove_row(self, row);
    else if (moves && (key == GDK_KEY_Up || key == GDK_KEY_Down))
        (key == GDK_KEY_Up ? move_up : move_down)(self, row);
    else
        return FALSE;
    return TRUE;
}

static void on_row_activated(GuiListOption *self, GtkListBoxRow *row, GtkWidget *list)
{
    const char *value = g_object_get_data(G_OBJECT(row), "value");
    if (value)
        set_value(self, value, list == self->columns[OFFERED] ? OFFERED : PRESETS,
                  gtk_list_box_row_get_index(row));
}

static void save_preset(GuiListOption *self)
{
    g_autofree char *name = g_strstrip(g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->name))));
    g_autofree char *summary = describe(self, get_value(self));
    gui_presets_store(hl_view_get_component(get_view(self))->id, self->option.key,
                      *name ? name : summary, get_value(self));
    gtk_editable_set_text(GTK_EDITABLE(self->name), "");
    refill(self, PRESETS, G_MAXINT);
}

/* --- The columns --- */

/* Returns the row's box. Activating the row gives the option `value`, unless that is NULL. */
static GtkWidget *add_row(GuiListOption *self, Column column, const char *label, const char *value)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    g_autofree char *text = gui_clip_text(label, NAME_CHARS);
    gtk_widget_set_hexpand(gui_add_label(box, text, NULL), TRUE);
    gtk_list_box_append(GTK_LIST_BOX(self->columns[column]), box);
    g_object_set_data_full(G_OBJECT(get_row(box)), "value", g_strdup(value), g_free);
    return box;
}

static void add_row_button(GuiListOption *self, GtkWidget *box, const char *icon, const char *name,
                           void (*clicked)(GuiListOption *, GtkWidget *), bool is_sensitive)
{
    GtkWidget *button = gui_add_icon_button(box, icon, name, NULL);
    g_object_set(button, "sensitive", is_sensitive, "focusable", FALSE, NULL);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(clicked), self);
}

static void listen_to_keys(GuiListOption *self, GtkWidget *box)
{
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(get_row(box)), keys);
}

static void fill_items(GuiListOption *self)
{
    g_auto(GStrv) items = g_strsplit(get_value(self), ",", -1);
    for (char **item = items; *item; item++) {
        GtkWidget *box = add_row(self, CHOSEN, get_label(self, *item), NULL);
        add_row_button(self, box, "go-up-symbolic", _("Move Up (Ctrl+Up)"), move_up, item != items);
        add_row_button(self, box, "go-down-symbolic", _("Move Down (Ctrl+Down)"), move_down,
                       item[1]);
        add_row_button(self, box, "window-close-symbolic", _("Remove (Delete)"), remove_row,
                       items[1]);
        listen_to_keys(self, box);
    }
    for (guint i = 0; i < MIN(self->choices->values->len, MOST_OFFERED); i++) {
        if (g_strv_contains((const char *const *)items, self->choices->values->pdata[i]))
            continue;
        g_autofree char *value =
            g_strjoin(",", get_value(self), self->choices->values->pdata[i], NULL);
        g_autofree char *objection = self->option.check ? self->option.check(value) : NULL;
        GtkWidget *box = add_row(self, OFFERED, self->choices->labels->pdata[i], value);
        g_object_set(get_row(box), "sensitive", objection == NULL, "tooltip-text", objection, NULL);
    }
}

static void fill_presets(GuiListOption *self)
{
    HlOption lister = {.list_choices = self->option.list_presets};
    g_autoptr(HlChoices) presets =
        hl_option_list_choices(&lister, hl_view_get_snapshot(get_view(self)));
    guint n_built_in = presets->values->len;
    gui_presets_append(presets, hl_view_get_component(get_view(self))->id, self->option.key);
    for (guint i = 0; i < presets->values->len; i++) {
        const char *value = presets->values->pdata[i];
        GtkWidget *box = add_row(self, PRESETS, presets->labels->pdata[i], value);
        g_autofree char *summary = describe(self, value);
        gtk_widget_set_tooltip_text(box, summary);
        if (g_str_equal(value, get_value(self)))
            gtk_box_append(GTK_BOX(box), gtk_image_new_from_icon_name("object-select-symbolic"));
        if (i < n_built_in)
            continue;
        g_object_set_data_full(G_OBJECT(get_row(box)), "saved-as",
                               g_strdup(presets->labels->pdata[i]), g_free);
        add_row_button(self, box, "user-trash-symbolic", _("Delete Preset (Delete)"), remove_row,
                       true);
        listen_to_keys(self, box);
    }
}

/* The row that was asked for, or the nearest one above it that can take the keys. */
static void restore_focus(const GuiListOption *self)
{
    GtkWidget *best = gtk_widget_get_first_child(self->columns[CHOSEN]);
    GtkWidget *row = gtk_widget_get_first_child(self->columns[self->focus_column]);
    for (int i = 0; row && i <= self->focus_row; i++, row = gtk_widget_get_next_sibling(row))
        best = gtk_widget_get_sensitive(row) ? row : best;
    gtk_widget_grab_focus(best);
}

static void list_choices(GuiListOption *self)
{
    HlView *view = get_view(self);
    g_clear_pointer(&self->choices, hl_choices_free);
    self->choices =
        hl_option_list_offers(&self->option, hl_view_get_snapshot(view), hl_view_get_options(view));
}

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiListOption *self = GUI_LIST_OPTION(box);
    if (!(changes & HL_CHANGE_OPTIONS))
        return;
    list_choices(self);
    g_autofree char *summary = describe(self, get_value(self));
    gtk_label_set_text(GTK_LABEL(self->summary), summary);
    if (!gtk_widget_get_visible(self->popover))
        return;
    gtk_widget_grab_focus(self->name); /* or it would leave the popover with its row */
    for (Column column = 0; column < N_COLUMNS; column++) {
        for (GtkWidget *row; (row = gtk_widget_get_first_child(self->columns[column]));)
            gtk_list_box_remove(GTK_LIST_BOX(self->columns[column]), row);
    }
    fill_items(self);
    fill_presets(self);
    restore_focus(self);
}

/* GTK's own search for a neighbour would skip the presets for the entry below them. */
static gboolean on_column_key(GuiListOption *self, guint key, guint code, GdkModifierType state,
                              GtkEventController *controller)
{
    if (key != GDK_KEY_Left && key != GDK_KEY_Right)
        return FALSE;
    GtkWidget *list = gtk_event_controller_get_widget(controller);
    bool goes_on = (key == GDK_KEY_Right) != (gtk_widget_get_direction(list) == GTK_TEXT_DIR_RTL);
    Column column = 0;
    while (self->columns[column] != list)
        column++;
    do
        column = (column + (goes_on ? 1 : N_COLUMNS - 1)) % N_COLUMNS;
    while (!gtk_widget_child_focus(self->columns[column], GTK_DIR_TAB_FORWARD) &&
           self->columns[column] != list);
    return TRUE;
}

static void on_shown(GuiListOption *self)
{
    self->focus_column = CHOSEN;
    self->focus_row = 0;
    refresh(GUI_TRACE_BOX(self), HL_CHANGE_OPTIONS);
}

static void gui_list_option_finalize(GObject *object)
{
    GuiListOption *self = GUI_LIST_OPTION(object);
    hl_choices_free(self->choices);
    g_object_unref(self->widget);
    G_OBJECT_CLASS(gui_list_option_parent_class)->finalize(object);
}

static void gui_list_option_class_init(GuiListOptionClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_list_option_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "views/list-option.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiListOption, summary);
    gtk_widget_class_bind_template_child(widget_class, GuiListOption, popover);
    gtk_widget_class_bind_template_child(widget_class, GuiListOption, heading);
    gtk_widget_class_bind_template_child(widget_class, GuiListOption, chosen);
    gtk_widget_class_bind_template_child(widget_class, GuiListOption, offered);
    gtk_widget_class_bind_template_child(widget_class, GuiListOption, presets);
    gtk_widget_class_bind_template_child(widget_class, GuiListOption, name);
    gtk_widget_class_bind_template_callback(widget_class, on_shown);
    gtk_widget_class_bind_template_callback(widget_class, on_row_activated);
    gtk_widget_class_bind_template_callback(widget_class, on_column_key);
    gtk_widget_class_bind_template_callback(widget_class, save_preset);
}

static void gui_list_option_init(GuiListOption *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->columns[CHOSEN] = self->chosen;
    self->columns[OFFERED] = self->offered;
    self->columns[PRESETS] = self->presets;
    /* The button's end stays put while its text changes, and above it the view stays in sight. */
    gtk_popover_set_position(GTK_POPOVER(self->popover), GTK_POS_TOP);
}

GtkWidget *gui_list_option_new(GuiViewWidget *widget, const HlOption *option, const char *label)
{
    HlView *view = gui_view_widget_get_view(widget);
    GuiListOption *self =
        g_object_new(GUI_TYPE_LIST_OPTION, "analysis", hl_view_get_analysis(view), NULL);
    self->widget = g_object_ref(widget);
    self->option = *option;
    list_choices(self);
    gtk_label_set_text(GTK_LABEL(self->heading), label);
    gtk_accessible_update_property(GTK_ACCESSIBLE(self->chosen), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   label, -1);
    gui_hold_while_shown(self->popover, self->parent.analysis);
    return GTK_WIDGET(self);
}
