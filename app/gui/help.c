/* The window that shows the installed manual, and the pages that views bring. */
#include "gui.h"

#include <hotloupe-host/install.h>

#define VIEW_PREFIX "view:"

static const char *const pages[] = {
    "walk-through.md",
    "window.md",
    "recording.md",
    "views.md",
    "code.md",
    "time.md",
    "filters.md",
    "comparing.md",
    "saving.md",
    "cli.md",
    "serving.md",
    "formats.md",
    "limits.md",
    "perf.md",
    "etw.md",
    "firefox.md",
    "symbols.md",
    "elf.md",
    "pdb.md",
    "plugins.md",
    "recorder-plugins.md",
    "managing-plugins.md",
    "install.md",
    "windows.md",
    "performance.md",
    "architecture.md",
};

/* A place is a page's file or VIEW_PREFIX and a view's id, with "#" and an anchor if need be. */
typedef struct {
    GtkWindow *window;
    GtkListBox *contents;
    GtkWidget *clamp;
    GtkAdjustment *scroll;
    GtkWidget *back;
    GPtrArray *history; /* places; the last is shown */
    GtkWidget *heading; /* to scroll to once it is laid out, or NULL */
} Help;

static Help *help;

static char *dup_path(const char *page)
{
    g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_MANUAL);
    return g_build_filename(folder, page, NULL);
}

static char *read_page(const char *page, GError **error)
{
    g_autofree char *path = dup_path(page);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, error);
    return text;
}

static char *dup_view_page(const char *id)
{
    const HlComponent *part = hl_registry_find(gui_get_registry(), HL_COMPONENT_VIEW, id);
    if (!part)
        return g_strdup(_("This view is no longer installed."));
    const HlViewType *type = part->view;
    const char *text = type->help ? type->help : type->description;
    return g_strdup_printf("# %s\n\n%s", hl_plugin_translate(part->plugin, type->name),
                           text ? hl_plugin_translate(part->plugin, text) : "");
}

static char *dup_markdown(const char *page)
{
    if (g_str_has_prefix(page, VIEW_PREFIX))
        return dup_view_page(page + strlen(VIEW_PREFIX));
    g_autoptr(GError) error = NULL;
    char *text = read_page(page, &error);
    return text ? text
                : g_strdup_printf("# %s\n\n    %s", _("The Manual Is Not Installed"),
                                  error->message);
}

static gboolean reveal_heading(GtkWidget *content, GdkFrameClock *clock, void *data)
{
    graphene_rect_t bounds;
    if (gtk_widget_get_height(content) == 0)
        return G_SOURCE_CONTINUE;
    gtk_widget_grab_focus(help->heading);
    gtk_label_select_region(GTK_LABEL(help->heading), 0, 0);
    if (gtk_widget_compute_bounds(help->heading, help->clamp, &bounds))
        gtk_adjustment_set_value(help->scroll,
                                 gtk_widget_get_prev_sibling(help->heading) ? bounds.origin.y : 0);
    return G_SOURCE_REMOVE;
}

static gboolean follow_link(void *data, const char *target);

static void show_last_place(void)
{
    g_auto(GStrv) place = g_strsplit(help->history->pdata[help->history->len - 1], "#", 2);
    g_autofree char *markdown = dup_markdown(place[0]);
    GtkWidget *content = gui_markdown_new(markdown, G_CALLBACK(follow_link), NULL);
    if (adw_clamp_get_child(ADW_CLAMP(help->clamp))) /* one of its links may be running */
        gui_keep_until_idle(adw_clamp_get_child(ADW_CLAMP(help->clamp)));
    adw_clamp_set_child(ADW_CLAMP(help->clamp), content);
    help->heading = place[1] ? gui_markdown_find_heading(content, place[1]) : NULL;
    help->heading = help->heading ? help->heading : gtk_widget_get_first_child(content);
    if (GTK_IS_LABEL(help->heading)) {
        g_autofree char *title =
            g_strdup_printf(_("%s – Manual"), gtk_label_get_text(GTK_LABEL(help->heading)));
        gtk_window_set_title(help->window, title);
        gtk_widget_add_tick_callback(content, reveal_heading, NULL, NULL);
    }

    gtk_widget_set_sensitive(help->back, help->history->len > 1);
    gtk_list_box_unselect_all(help->contents);
    GtkListBoxRow *row = NULL;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(help->contents, i)); i++) {
        if (g_str_equal(gtk_widget_get_name(GTK_WIDGET(row)), place[0]))
            gtk_list_box_select_row(help->contents, row);
    }
}

static void go_to(const char *place)
{
    g_ptr_array_add(help->history, g_strdup(place));
    show_last_place();
}

static void go_back(void)
{
    if (help->history->len > 1) {
        g_ptr_array_set_size(help->history, (int)help->history->len - 1);
        show_last_place();
    }
}

/* GTK opens the addresses that have a scheme. */
static gboolean follow_link(void *data, const char *target)
{
    if (g_uri_peek_scheme(target))
        return FALSE;
    const char *here = help->history->pdata[help->history->len - 1];
    g_autofree char *place =
        g_strdup_printf("%.*s%s", strcspn(target, "#") ? 0 : (int)strcspn(here, "#"), here, target);
    go_to(place);
    return TRUE;
}

static void on_page_chosen(GtkListBox *contents, GtkWidget *row)
{
    go_to(gtk_widget_get_name(row));
}

static GtkWidget *contents_new(void)
{
    help->contents = GTK_LIST_BOX(gtk_list_box_new());
    gtk_widget_add_css_class(GTK_WIDGET(help->contents), "navigation-sidebar");
    gtk_accessible_update_property(GTK_ACCESSIBLE(help->contents), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                   _("Contents"), -1);
    g_signal_connect(help->contents, "row-activated", G_CALLBACK(on_page_chosen), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_autofree char *text = read_page(pages[i], NULL);
        if (!text || !g_str_has_prefix(text, "# "))
            continue;
        text[strcspn(text, "\r\n")] = '\0';
        gtk_list_box_append(help->contents,
                            g_object_new(GTK_TYPE_LIST_BOX_ROW, "name", pages[i], "child",
                                         gui_add_paragraph(NULL, text + 2, NULL, 22), NULL));
    }
    return g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,
                        "width-request", 210, "child", help->contents, NULL);
}

static void forget_window(void)
{
    g_ptr_array_unref(help->history);
    g_clear_pointer(&help, g_free);
}

static void open_window(GtkApplication *application)
{
    help = g_new0(Help, 1);
    help->history = g_ptr_array_new_with_free_func(g_free);
    help->clamp = g_object_new(ADW_TYPE_CLAMP, "maximum-size", 820, "tightening-threshold", 820,
                               "valign", GTK_ALIGN_START, NULL);
    GtkWidget *scroller = g_object_new(
        GTK_TYPE_SCROLLED_WINDOW, "hexpand", TRUE, "child",
        g_object_new(GTK_TYPE_VIEWPORT, "child", help->clamp, "scroll-to-focus", TRUE, NULL),
        "hscrollbar-policy", GTK_POLICY_NEVER, NULL);
    gtk_widget_add_css_class(scroller, "view");
    help->scroll = gtk_scrolled_window_get_vadjustment(GTK_SCROLLED_WINDOW(scroller));
    GtkWidget *body = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    gtk_box_append(GTK_BOX(body), contents_new());
    gtk_box_append(GTK_BOX(body), gtk_separator_new(GTK_ORIENTATION_VERTICAL));
    gtk_box_append(GTK_BOX(body), scroller);

    GtkWidget *header = gtk_header_bar_new();
    help->back = gui_add_icon_button(NULL, "go-previous-symbolic", _("Back"), "help.back");
    gtk_header_bar_pack_start(GTK_HEADER_BAR(header), help->back);
    help->window = g_object_new(GTK_TYPE_WINDOW, "application", application, "default-width", 1000,
                                "default-height", 640, "titlebar", header, "child", body, NULL);
    g_signal_connect(help->window, "destroy", G_CALLBACK(forget_window), NULL);

    g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
    g_autoptr(GSimpleAction) back = g_simple_action_new("back", NULL);
    g_signal_connect(back, "activate", G_CALLBACK(go_back), NULL);
    g_action_map_add_action(G_ACTION_MAP(actions), G_ACTION(back));
    gtk_widget_insert_action_group(GTK_WIDGET(help->window), "help", G_ACTION_GROUP(actions));
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_event_controller_set_propagation_phase(keys, GTK_PHASE_CAPTURE);
    gui_add_shortcut(keys, "<Alt>Left", "help.back", NULL);
    gui_add_shortcut(keys, "Escape|<Control>w", "window.close", NULL);
    gtk_widget_add_controller(GTK_WIDGET(help->window), keys);
}

/* A bundled view has the heading in the manual whose anchor is its id. */
static char *find_place(const HlComponent *view)
{
    static const char *const of_views[] = {"views.md", "code.md", "time.md", "comparing.md"};
    for (size_t i = 0; !view->suspect && i < G_N_ELEMENTS(of_views); i++) {
        g_autofree char *text = read_page(of_views[i], NULL);
        g_autofree char *heading = g_strdelimit(g_strdup_printf("\n## %s", view->id), "-", ' ');
        g_autofree char *lowered = g_ascii_strdown(text ? text : "", -1);
        const char *found = strstr(lowered, heading);
        if (found && strchr("\r\n", found[strlen(heading)]))
            return g_strconcat(of_views[i], "#", view->id, NULL);
    }
    return g_strconcat(VIEW_PREFIX, view->id, NULL);
}

void gui_help_show(GtkApplication *application, const HlComponent *view)
{
    if (!help)
        open_window(application);
    g_autofree char *place = view ? find_place(view) : g_strdup(pages[0]);
    go_to(place);
    gtk_window_present(help->window);
}
