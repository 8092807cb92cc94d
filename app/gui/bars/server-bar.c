/* See server-bar.h. */
#include "bars/server-bar.h"

#include "settings/servers.h"
#include "settings/settings.h"
#include "widgets/messages.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

struct _GuiServerBar {
    GuiTraceBox parent;
    GtkWidget *question;
    GPtrArray *asked; /* the servers that the question names */
    GtkWidget *revealer;
    bool is_refused; /* which the settings may be unable to remember */
};

G_DEFINE_FINAL_TYPE(GuiServerBar, gui_server_bar, GUI_TYPE_TRACE_BOX)

static void refresh(GuiTraceBox *box, HlChanges changes)
{
    GuiServerBar *self = GUI_SERVER_BAR(box);
    if (!(changes & HL_CHANGE_SAMPLES))
        return;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->parent.analysis);
    g_autoptr(GArray) modules = hl_snapshot_rank_modules(snapshot);
    g_clear_pointer(&self->asked, g_ptr_array_unref);
    self->asked = gui_servers_list_by_consent(GUI_CONSENT_UNASKED);

    g_autoptr(GString) hosts = g_string_new(NULL);
    for (guint i = 0; i < self->asked->len; i++) {
        const HlServer *server = self->asked->pdata[i];
        bool could_help = false;
        for (guint rank = 0; rank < modules->len; rank++)
            could_help |= hl_symbols_wants_server(hl_snapshot_get_symbols(snapshot),
                                                  g_array_index(modules, HlRankedModule, rank).id,
                                                  server->kind);
        g_autoptr(GUri) uri = g_uri_parse(server->label, G_URI_FLAGS_ENCODED, NULL);
        const char *host = uri ? g_uri_get_host(uri) : NULL;
        if (could_help && uri)
            g_string_append_printf(hosts, "%s%s", hosts->len ? ", " : "",
                                   host && *host ? host : g_uri_get_path(uri));
        else
            g_ptr_array_remove_index(self->asked, i--);
    }
    g_autofree char *text = g_strdup_printf(_("Some symbols are missing. Download them from %s? "
                                              "This reveals the modules’ names and ids."),
                                            hosts->str);
    if (self->asked->len > 0)
        gtk_label_set_text(GTK_LABEL(self->question), text);
    gtk_revealer_set_reveal_child(GTK_REVEALER(self->revealer),
                                  self->asked->len > 0 && !self->is_refused);
}

static void follow_settings(GtkWidget *bar)
{
    gui_trace_box_queue_refresh(bar, HL_CHANGE_SAMPLES);
}

static void answer(GuiServerBar *self, bool is_allowed)
{
    for (guint i = 0; self->asked && i < self->asked->len; i++)
        gui_server_set_consent(((HlServer *)self->asked->pdata[i])->label, is_allowed);
}

static void allow(GuiServerBar *self)
{
    answer(self, true);
}

static void refuse(GuiServerBar *self)
{
    self->is_refused = true;
    follow_settings(GTK_WIDGET(self));
    answer(self, false);
    gui_toast(GTK_WIDGET(self), _("Downloads can be switched on in Preferences"));
}

static void gui_server_bar_finalize(GObject *object)
{
    g_clear_pointer(&GUI_SERVER_BAR(object)->asked, g_ptr_array_unref);
    G_OBJECT_CLASS(gui_server_bar_parent_class)->finalize(object);
}

static void gui_server_bar_class_init(GuiServerBarClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_server_bar_finalize;
    GUI_TRACE_BOX_CLASS(class)->refresh = refresh;
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "bars/server-bar.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiServerBar, revealer);
    gtk_widget_class_bind_template_child(widget_class, GuiServerBar, question);
    gtk_widget_class_bind_template_callback(widget_class, refuse);
    gtk_widget_class_bind_template_callback(widget_class, allow);
}

static void gui_server_bar_init(GuiServerBar *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_object(gui_get_settings(), "changed::symbol-servers",
                            G_CALLBACK(follow_settings), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(gui_get_settings(), "changed::server-consent",
                            G_CALLBACK(follow_settings), self, G_CONNECT_SWAPPED);
}
