/* The symbol servers of the settings and the environment, the user's consent to each, and the bar
 * that asks for it. No server is contacted before it has been allowed. */
#include "gui.h"

/* --- Settings --- */

GPtrArray *gui_servers_list(guint *n_in_settings)
{
    GPtrArray *servers = hl_servers_new();
    g_autoptr(GVariant) stored = g_settings_get_value(gui_get_settings(), "symbol-servers");
    for (gsize i = 0; i < g_variant_n_children(stored); i++) {
        const char *protocol = NULL;
        const char *url = NULL;
        g_variant_get_child(stored, i, "(&s&s)", &protocol, &url);
        hl_servers_add(
            servers, g_str_equal(protocol, "debuginfod") ? HL_STORE_DEBUGINFOD : HL_STORE_MICROSOFT,
            url, NULL);
    }
    if (n_in_settings)
        *n_in_settings = servers->len;
    hl_servers_add_from_environment(servers);
    return servers;
}

void gui_servers_store(const GPtrArray *servers, guint count)
{
    GVariantBuilder list;
    g_variant_builder_init(&list, G_VARIANT_TYPE("a(ss)"));
    for (guint i = 0; i < count; i++) {
        const HlServer *server = servers->pdata[i];
        g_variant_builder_add(&list, "(ss)",
                              server->kind == HL_STORE_DEBUGINFOD ? "debuginfod" : "microsoft",
                              server->url);
    }
    g_settings_set_value(gui_get_settings(), "symbol-servers", g_variant_builder_end(&list));
}

GuiConsent gui_server_get_consent(const char *label)
{
    g_autoptr(GVariant) answers = g_settings_get_value(gui_get_settings(), "server-consent");
    gboolean is_allowed = FALSE;
    if (!g_variant_lookup(answers, label, "b", &is_allowed))
        return GUI_CONSENT_UNASKED;
    return is_allowed ? GUI_CONSENT_GIVEN : GUI_CONSENT_REFUSED;
}

void gui_server_set_consent(const char *label, bool is_allowed)
{
    g_autoptr(GVariant) answers = g_settings_get_value(gui_get_settings(), "server-consent");
    g_autoptr(GVariantDict) changed = g_variant_dict_new(answers);
    g_variant_dict_insert(changed, label, "b", is_allowed);
    g_settings_set_value(gui_get_settings(), "server-consent", g_variant_dict_end(changed));
}

static GPtrArray *list_by_consent(GuiConsent consent)
{
    GPtrArray *servers = gui_servers_list(NULL);
    for (guint i = servers->len; i-- > 0;) {
        if (!hl_servers_are_supported() ||
            gui_server_get_consent(((HlServer *)servers->pdata[i])->label) != consent)
            g_ptr_array_remove_index(servers, i);
    }
    return servers;
}

GPtrArray *gui_servers_list_allowed(void)
{
    return list_by_consent(GUI_CONSENT_GIVEN);
}

/* --- The bar --- */

typedef struct {
    GuiPart part;
    GtkWidget *question;
    GPtrArray *asked; /* the servers that the question names */
} ServerBar;

static void refresh(void *data, HlChanges changes)
{
    ServerBar *self = data;
    if (!(changes & HL_CHANGE_SAMPLES))
        return;
    const HlSnapshot *snapshot = hl_analysis_get_snapshot(self->part.analysis);
    g_autoptr(GArray) modules = hl_snapshot_rank_modules(snapshot);
    g_clear_pointer(&self->asked, g_ptr_array_unref);
    self->asked = list_by_consent(GUI_CONSENT_UNASKED);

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
    gtk_revealer_set_reveal_child(GTK_REVEALER(self->part.widget), self->asked->len > 0);
}

static void follow_settings(GtkWidget *bar)
{
    gui_part_queue_refresh(gui_part_get(bar), HL_CHANGE_SAMPLES);
}

static void apply_servers(HlDocument *document)
{
    g_autoptr(GPtrArray) allowed = gui_servers_list_allowed();
    hl_document_set_servers(document, allowed);
}

static void apply_folders(HlDocument *document)
{
    g_auto(GStrv) folders = gui_list_symbol_folders();
    hl_document_set_folders(document, (const char *const *)folders);
}

static void apply_source_map(HlDocument *document)
{
    g_autoptr(GVariant) map = g_settings_get_value(gui_get_settings(), "source-map");
    hl_document_set_source_map(document, map);
}

HlDocument *gui_document_new(void)
{
    /* Views look for their source again with each new map, so new servers bring one too. */
    static const struct {
        const char *signal;
        void (*apply)(HlDocument *document);
    } keys[] = {
        {"changed::symbol-folders", apply_folders},
        {"changed::symbol-servers", apply_servers},
        {"changed::server-consent", apply_servers},
        {"changed::source-map", apply_source_map},
        {"changed::symbol-servers", apply_source_map},
        {"changed::server-consent", apply_source_map},
    };
    HlDocument *document = hl_document_new(gui_get_registry(), 0);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        keys[i].apply(document);
        g_signal_connect_object(gui_get_settings(), keys[i].signal, G_CALLBACK(keys[i].apply),
                                document, G_CONNECT_SWAPPED);
    }
    return document;
}

GStrv gui_list_symbol_folders(void)
{
    g_autoptr(GVariant) folders = g_settings_get_value(gui_get_settings(), "symbol-folders");
    return g_variant_dup_bytestring_array(folders, NULL);
}

static void answer(ServerBar *self, bool is_allowed)
{
    for (guint i = 0; self->asked && i < self->asked->len; i++)
        gui_server_set_consent(((HlServer *)self->asked->pdata[i])->label, is_allowed);
}

static void allow(ServerBar *self)
{
    answer(self, true);
}

static void refuse(ServerBar *self)
{
    answer(self, false);
    gui_toast(self->part.widget, _("Downloads can be switched on in Preferences"));
}

static void clear(void *data)
{
    ServerBar *self = data;
    g_clear_pointer(&self->asked, g_ptr_array_unref);
}

GtkWidget *gui_server_bar_new(HlAnalysis *analysis)
{
    GtkWidget *box = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 6, "server-bar");
    GtkWidget *bar = g_object_new(GTK_TYPE_REVEALER, "child", box, NULL);
    ServerBar *self = gui_part_attach(bar, sizeof *self, analysis, refresh);
    self->part.clear = clear;
    self->question = gui_add_label(box, "", NULL);
    g_object_set(self->question, "hexpand", TRUE, "wrap", TRUE, NULL);
    gui_add_button(box, _("D_on’t Download"), G_CALLBACK(refuse), self);
    gtk_widget_add_css_class(gui_add_button(box, _("_Download"), G_CALLBACK(allow), self),
                             "suggested-action");

    GSettings *settings = gui_get_settings();
    g_signal_connect_object(settings, "changed::symbol-servers", G_CALLBACK(follow_settings), bar,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(settings, "changed::server-consent", G_CALLBACK(follow_settings), bar,
                            G_CONNECT_SWAPPED);
    follow_settings(bar);
    return bar;
}
