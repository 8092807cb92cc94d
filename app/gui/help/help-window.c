/* See help-window.h. */
#include "help/help-window.h"

#include "help/markdown.h"
#include "settings/plugins.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>
#include <hotloupe-host/install.h>

#define VIEW_PREFIX "view:"

static const char *const pages[] = {
    "walk-through.md",
    "window.md",
    "recording.md",
    "runtimes.md",
    "dotnet.md",
    "views.md",
    "code.md",
    "time.md",
    "waits.md",
    "events.md",
    "probe.md",
    "memory.md",
    "own-code.md",
    "filters.md",
    "comparing.md",
    "saving.md",
    "reports.md",
    "cli.md",
    "serving.md",
    "assistants.md",
    "formats.md",
    "limits.md",
    "perf.md",
    "etw.md",
    "firefox.md",
    "jfr.md",
    "symbols.md",
    "elf.md",
    "pdb.md",
    "plugins.md",
    "recorder-plugins.md",
    "event-plugins.md",
    "managing-plugins.md",
    "install.md",
    "windows.md",
    "performance.md",
    "architecture.md",
    "testing.md",
};

/* A place is a page's file or VIEW_PREFIX and a view's id, with "#" and an anchor if need be. */
struct _GuiHelpWindow {
    GtkWindow parent;
    GtkListBox *contents;
    GtkWidget *clamp;
    GtkAdjustment *scroll;
    GPtrArray *history; /* places; the last is shown */
    GtkWidget *heading; /* to scroll to once it is laid out, or NULL */
};

G_DEFINE_FINAL_TYPE(GuiHelpWindow, gui_help_window, GTK_TYPE_WINDOW)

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
    const GuiHelpWindow *self = data;
    graphene_rect_t bounds;
    if (gtk_widget_get_height(content) == 0)
        return G_SOURCE_CONTINUE;
    gtk_widget_grab_focus(self->heading);
    gtk_label_select_region(GTK_LABEL(self->heading), 0, 0);
    if (gtk_widget_compute_bounds(self->heading, self->clamp, &bounds))
        gtk_adjustment_set_value(self->scroll,
                                 gtk_widget_get_prev_sibling(self->heading) ? bounds.origin.y : 0);
    return G_SOURCE_REMOVE;
}

static gboolean follow_link(GuiHelpWindow *self, const char *target);

static void show_last_place(GuiHelpWindow *self)
{
    g_auto(GStrv) place = g_strsplit(self->history->pdata[self->history->len - 1], "#", 2);
    g_autofree char *markdown = dup_markdown(place[0]);
    GtkWidget *content = gui_markdown_new(markdown, G_CALLBACK(follow_link), self);
    if (adw_clamp_get_child(ADW_CLAMP(self->clamp))) /* one of its links may be running */
        gui_keep_until_idle(adw_clamp_get_child(ADW_CLAMP(self->clamp)));
    adw_clamp_set_child(ADW_CLAMP(self->clamp), content);
    self->heading = place[1] ? gui_markdown_find_heading(content, place[1]) : NULL;
    self->heading = self->heading ? self->heading : gtk_widget_get_first_child(content);
    if (GTK_IS_LABEL(self->heading)) {
        g_autofree char *title =
            g_strdup_printf(_("%s – Manual"), gtk_label_get_text(GTK_LABEL(self->heading)));
        gtk_window_set_title(GTK_WINDOW(self), title);
        gtk_widget_add_tick_callback(content, reveal_heading, self, NULL);
    }

    gtk_widget_action_set_enabled(GTK_WIDGET(self), "help.back", self->history->len > 1);
    gtk_list_box_unselect_all(self->contents);
    GtkListBoxRow *row = NULL;
    for (int i = 0; (row = gtk_list_box_get_row_at_index(self->contents, i)); i++) {
        if (g_str_equal(gtk_widget_get_name(GTK_WIDGET(row)), place[0]))
            gtk_list_box_select_row(self->contents, row);
    }
}

static void go_to(GuiHelpWindow *self, const char *place)
{
    g_ptr_array_add(self->history, g_strdup(place));
    show_last_place(self);
}

static void go_back(GtkWidget *widget, const char *action, GVariant *parameter)
{
    GuiHelpWindow *self = GUI_HELP_WINDOW(widget);
    if (self->history->len > 1) {
        g_ptr_array_set_size(self->history, (int)self->history->len - 1);
        show_last_place(self);
    }
}

/* GTK opens the addresses that have a scheme. */
static gboolean follow_link(GuiHelpWindow *self, const char *target)
{
    if (g_uri_peek_scheme(target))
        return FALSE;
    const char *here = self->history->pdata[self->history->len - 1];
    g_autofree char *place =
        g_strdup_printf("%.*s%s", strcspn(target, "#") ? 0 : (int)strcspn(here, "#"), here, target);
    go_to(self, place);
    return TRUE;
}

static void on_page_chosen(GuiHelpWindow *self, GtkWidget *row)
{
    go_to(self, gtk_widget_get_name(row));
}

static void list_pages(GuiHelpWindow *self)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        g_autofree char *text = read_page(pages[i], NULL);
        if (!text || !g_str_has_prefix(text, "# "))
            continue;
        text[strcspn(text, "\r\n")] = '\0';
        gtk_list_box_append(self->contents,
                            g_object_new(GTK_TYPE_LIST_BOX_ROW, "name", pages[i], "child",
                                         gui_add_paragraph(NULL, text + 2, NULL, 22), NULL));
    }
}

/* A bundled view has the heading in the manual whose anchor is its id. */
static char *find_place(const HlComponent *view)
{
    static const char *const of_views[] = {"views.md", "code.md",   "time.md",
                                           "waits.md", "events.md", "comparing.md"};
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

static void gui_help_window_finalize(GObject *object)
{
    g_ptr_array_unref(GUI_HELP_WINDOW(object)->history);
    G_OBJECT_CLASS(gui_help_window_parent_class)->finalize(object);
}

static void gui_help_window_class_init(GuiHelpWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_help_window_finalize;
    gtk_widget_class_install_action(widget_class, "help.back", NULL, go_back);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "help/help-window.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiHelpWindow, contents);
    gtk_widget_class_bind_template_child(widget_class, GuiHelpWindow, scroll);
    gtk_widget_class_bind_template_child(widget_class, GuiHelpWindow, clamp);
    gtk_widget_class_bind_template_callback(widget_class, on_page_chosen);
}

static void gui_help_window_init(GuiHelpWindow *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    self->history = g_ptr_array_new_with_free_func(g_free);
    list_pages(self);
}

void gui_help_show(GtkApplication *application, const HlComponent *view)
{
    GList *open = gtk_application_get_windows(application);
    while (open && !GUI_IS_HELP_WINDOW(open->data))
        open = open->next;
    GuiHelpWindow *self =
        open ? open->data : g_object_new(GUI_TYPE_HELP_WINDOW, "application", application, NULL);
    g_autofree char *place = view ? find_place(view) : g_strdup(pages[0]);
    go_to(self, place);
    gtk_window_present(GTK_WINDOW(self));
}
