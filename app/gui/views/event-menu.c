/* See event-menu.h. */
#include "views/event-menu.h"

#include "widgets/menus.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

enum {
    NAME_CHARS = 30,
    MOST_FIELDS = 24,
};

static void read_events(GuiTraceBox *box, const char *metric)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(box->analysis));
    HlMetricId known = metric ? hl_profile_find_metric(profile, metric) : HL_NONE;
    if (known != HL_NONE && !hl_analysis_get_query(box->analysis)->comparison)
        hl_analysis_set_metric(box->analysis, known, false);
    else if (!hl_document_read_events(box->document, metric))
        gui_toast(GTK_WIDGET(box), _("That needs the trace’s file, which cannot be read again"));
}

static void weigh_events(GSimpleAction *action, GVariant *metric, void *box)
{
    read_events(box, g_variant_get_string(metric, NULL));
}

static gboolean read_if_shown(void *box)
{
    if (gtk_widget_get_root(box))
        read_events(box, NULL);
    return G_SOURCE_REMOVE;
}

/* A view asks for the events while it is being laid out, when no widget may change. */
static void on_request(GuiTraceBox *box, HlView *view, const HlRequest *request)
{
    if (request->kind == HL_REQUEST_READ_EVENTS && request->text)
        read_events(box, request->text);
    else if (request->kind == HL_REQUEST_READ_EVENTS)
        g_idle_add_full(G_PRIORITY_DEFAULT, read_if_shown, g_object_ref(box), g_object_unref);
}

void gui_add_event_actions(GActionMap *actions, GuiTraceBox *box)
{
    static const GActionEntry entry = {"weigh-events", weigh_events, "s"};
    g_action_map_add_action_entries(actions, &entry, 1, box);
    g_signal_connect_object(box->analysis, "request", G_CALLBACK(on_request), box,
                            G_CONNECT_SWAPPED);
}

static void append_weight(GMenu *menu, const char *label, const char *kind, const char *weight)
{
    g_autofree char *clipped = gui_clip_text(label, NAME_CHARS);
    gui_menu_append(menu, clipped, "trace.weigh-events",
                    g_variant_new_take_string(g_strconcat(HL_EVENT_METRIC_PREFIX, kind,
                                                          weight ? ":" : NULL, weight, NULL)));
}

void gui_append_event_menu(GMenu *menu, const HlProfile *profile, HlSubject subject)
{
    const HlEventLog *log = subject.kind == HL_SUBJECT_MARKER
                                ? hl_profile_get_marker_events(profile)
                                : hl_profile_get_events(profile);
    HlEventKindId id = subject.kind == HL_SUBJECT_EVENT_KIND ? subject.id : log->kind[subject.id];
    const HlEventKind *kind = log->kinds[id];
    g_autofree char *name = hl_event_log_dup_kind_name(log, id);
    g_autoptr(GMenu) weights = g_menu_new();
    append_weight(weights, _("By Count"), name, NULL);
    if (kind->has_durations)
        append_weight(weights, _("By Duration"), name, "duration");
    GMenu *fields = gui_menu_add_section(weights);
    for (uint32_t i = 0; i < kind->n_fields; i++) {
        if (hl_value_type_is_number(kind->fields[i].type) &&
            g_menu_model_get_n_items(G_MENU_MODEL(fields)) < MOST_FIELDS)
            append_weight(fields, kind->fields[i].key, name, kind->fields[i].key);
    }
    g_menu_append_submenu(gui_menu_add_section(menu), _("Use This Kind as the Metric"),
                          G_MENU_MODEL(weights));
}
