/* The one widget that wraps any view: it owns scrolling, focus, the pointer and tooltips.
 *
 * The view's picture is kept as a texture and drawn again only when the view says so. The outline
 * under the pointer is a layer above it, so hovering costs no drawing. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/view.h>

#define GUI_TYPE_VIEW_WIDGET (gui_view_widget_get_type())
G_DECLARE_FINAL_TYPE(GuiViewWidget, gui_view_widget, GUI, VIEW_WIDGET, GtkWidget)

/* Emits "changed" when the view's status, legend, options or state may be new. The property "busy"
 * says whether the view is waiting for work to end. */
GtkWidget *gui_view_widget_new(const HlComponent *part, HlAnalysis *analysis);
HlView *gui_view_widget_get_view(GuiViewWidget *self);
