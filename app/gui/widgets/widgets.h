/* Small tools for the widgets that no template can hold, since they depend on the trace. */
#pragma once

#include "layout/layout.h"

#include <adwaita.h>

#define GUI_RESOURCES "/org/hotloupe/Hotloupe/"

/* These append to `box` unless it is NULL. `classes` are separated by spaces, or NULL. */
GtkWidget *gui_add_box(GtkWidget *box, GtkOrientation orientation, int spacing,
                       const char *classes);
GtkWidget *gui_add_label(GtkWidget *box, const char *text, const char *classes);
GtkWidget *gui_add_paragraph(GtkWidget *box, const char *text, const char *classes,
                             int width_chars);
GtkWidget *gui_add_button(GtkWidget *box, const char *label, GCallback clicked, void *data);
GtkWidget *gui_add_icon_button(GtkWidget *box, const char *icon, const char *name,
                               const char *action);

void gui_empty_box(GtkWidget *box);
void gui_set_css_class(GtkWidget *widget, const char *name, bool is_set);

/* Gives a control without a label its tooltip and its name for screen readers. */
void gui_name_control(GtkWidget *widget, const char *name);

/* For "query-tooltip". A popover is its button's child, and would inherit the tooltip. */
gboolean gui_hide_tooltip_when_open(GtkMenuButton *button, int x, int y, gboolean by_keyboard,
                                    GtkTooltip *tooltip);

/* The GtkStringObjects of `model`, which it takes over, that hold the text of `entry`. */
GListModel *gui_searched_model_new(GListModel *model, GtkWidget *entry);

/* Keeps a widget alive until the event that removes it has been handled. */
void gui_keep_until_idle(void *widget);

/* Text from a trace on one line, cut to at most `length` characters. */
char *gui_clip_text(const char *text, glong length);

/* Gives a child exactly this area, or its least size if that is more. */
void gui_allocate(GtkWidget *widget, GuiArea area);
