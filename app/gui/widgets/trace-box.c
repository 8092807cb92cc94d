/* See trace-box.h. */
#include "widgets/trace-box.h"

enum {
    PROP_ANALYSIS = 1,
    PROP_DOCUMENT,
};

G_DEFINE_TYPE(GuiTraceBox, gui_trace_box, GTK_TYPE_BOX)

static guint refresh_signal;

static gboolean emit_refresh(void *data)
{
    GuiTraceBox *self = data;
    HlChanges changes = self->changes;
    self->idle = 0;
    self->changes = 0;
    g_signal_emit(self, refresh_signal, 0, changes);
    return G_SOURCE_REMOVE;
}

void gui_trace_box_queue_refresh(void *box, guint changes)
{
    GuiTraceBox *self = GUI_TRACE_BOX(box);
    self->changes |= changes;
    if (self->analysis && !self->idle)
        self->idle = g_idle_add_full(G_PRIORITY_HIGH_IDLE, emit_refresh, self, NULL);
}

static void gui_trace_box_set_property(GObject *object, guint id, const GValue *value,
                                       GParamSpec *property)
{
    GuiTraceBox *self = GUI_TRACE_BOX(object);
    g_return_if_fail(!self->analysis);
    if (id == PROP_DOCUMENT) {
        self->document = g_value_dup_object(value);
        g_object_set(self, "analysis", hl_document_get_analysis(self->document), NULL);
        return;
    }
    self->analysis = g_value_dup_object(value);
    g_signal_connect_object(self->analysis, "changed", G_CALLBACK(gui_trace_box_queue_refresh),
                            self, G_CONNECT_SWAPPED);
    gui_trace_box_queue_refresh(self, ~0U);
    GuiTraceBoxClass *class = GUI_TRACE_BOX_CLASS(G_OBJECT_GET_CLASS(self));
    if (class->set_up)
        class->set_up(self);
}

static void gui_trace_box_get_property(GObject *object, guint id, GValue *value,
                                       GParamSpec *property)
{
    GuiTraceBox *self = GUI_TRACE_BOX(object);
    g_value_set_object(value, id == PROP_DOCUMENT ? (void *)self->document : self->analysis);
}

static void gui_trace_box_finalize(GObject *object)
{
    GuiTraceBox *self = GUI_TRACE_BOX(object);
    g_clear_handle_id(&self->idle, g_source_remove);
    g_clear_object(&self->analysis);
    g_clear_object(&self->document);
    G_OBJECT_CLASS(gui_trace_box_parent_class)->finalize(object);
}

static void gui_trace_box_class_init(GuiTraceBoxClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    object_class->set_property = gui_trace_box_set_property;
    object_class->get_property = gui_trace_box_get_property;
    object_class->finalize = gui_trace_box_finalize;
    GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
    g_object_class_install_property(
        object_class, PROP_ANALYSIS,
        g_param_spec_object("analysis", NULL, NULL, HL_TYPE_ANALYSIS, flags));
    g_object_class_install_property(
        object_class, PROP_DOCUMENT,
        g_param_spec_object("document", NULL, NULL, HL_TYPE_DOCUMENT, flags));
    refresh_signal = g_signal_new("refresh", GUI_TYPE_TRACE_BOX, G_SIGNAL_RUN_LAST,
                                  G_STRUCT_OFFSET(GuiTraceBoxClass, refresh), NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void gui_trace_box_init(GuiTraceBox *self)
{
}

void gui_hold_while_shown(void *widget, HlAnalysis *analysis)
{
    g_signal_connect_object(widget, "map", G_CALLBACK(hl_analysis_hold), analysis,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(widget, "unmap", G_CALLBACK(hl_analysis_release), analysis,
                            G_CONNECT_SWAPPED);
}

bool gui_awaits_symbols(HlAnalysis *analysis)
{
    const HlSymbols *symbols = hl_snapshot_get_symbols(hl_analysis_get_snapshot(analysis));
    for (HlModuleId id = 0; id < hl_profile_count_modules(hl_symbols_get_profile(symbols)); id++) {
        if (hl_symbols_get_state(symbols, id) == HL_SYMBOLS_PENDING)
            return true;
    }
    return false;
}
