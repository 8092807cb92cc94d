/* The base of the widgets that show a trace. Each is given one analysis, follows it by itself, and
 * is thrown away with it.
 *
 * Properties, of which one is set, once:
 *   analysis  HlAnalysis
 *   document  HlDocument. The analysis is the one that the document has at that moment
 *
 * Signals:
 *   refresh (HlChanges)  after set_up() and after each burst of changes. It comes from the main
 *                        loop, so a handler may destroy the widgets that caused the changes */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/document.h>

#define GUI_TYPE_TRACE_BOX (gui_trace_box_get_type())
#define GUI_TRACE_BOX(object) G_TYPE_CHECK_INSTANCE_CAST(object, GUI_TYPE_TRACE_BOX, GuiTraceBox)
#define GUI_TRACE_BOX_CLASS(class)                                                                 \
    G_TYPE_CHECK_CLASS_CAST(class, GUI_TYPE_TRACE_BOX, GuiTraceBoxClass)

/* Among the changes of the first refresh, and of each after the analysis has advanced. */
#define GUI_CHANGE_PROFILE (1U << 31)

typedef struct {
    GtkBox parent;
    HlAnalysis *analysis; /* subclasses may read these two */
    HlDocument *document;
    HlChanges changes;
    guint idle;
} GuiTraceBox;

typedef struct {
    GtkBoxClass parent_class;
    void (*set_up)(GuiTraceBox *self); /* once it has its analysis; may be NULL */
    void (*refresh)(GuiTraceBox *self, HlChanges changes);
} GuiTraceBoxClass;

GType gui_trace_box_get_type(void);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GuiTraceBox, g_object_unref)

/* `box` is any GuiTraceBox. `changes` may be 0. */
void gui_trace_box_queue_refresh(void *box, guint changes);

/* Keeps the analysis from advancing while the widget is on the screen. */
void gui_hold_while_shown(void *widget, HlAnalysis *analysis);

/* Whether the names of some module are still to be looked up. */
bool gui_awaits_symbols(HlAnalysis *analysis);
