/* See baselines.h. */
#include "bars/baselines.h"

#include "settings/recent.h"
#include "widgets/menus.h"
#include "widgets/trace-box.h"

#include <glib/gi18n.h>

void gui_compare_with_open(HlAnalysis *analysis, HlAnalysis *baseline)
{
    const HlQuery *query = hl_analysis_get_query(baseline);
    g_autoptr(GPtrArray) runs = hl_runs_new();
    g_ptr_array_add(runs, hl_symbols_ref(query->symbols));
    for (guint i = 0; query->comparison && i < query->comparison->after->len; i++)
        g_ptr_array_add(runs, hl_symbols_ref(query->comparison->after->pdata[i]));
    const HlComparison *old = hl_analysis_get_query(analysis)->comparison;
    HlComparison wanted = old && old->kind == HL_BASELINE_FILES ? *old : (HlComparison){0};
    wanted.before = runs;
    hl_analysis_compare(analysis, &wanted);
}

static GtkApplication *get_application(void)
{
    return GTK_APPLICATION(g_application_get_default());
}

HlAnalysis *gui_dup_window_analysis(guint id)
{
    GtkWindow *window = gtk_application_get_window_by_id(get_application(), id);
    HlAnalysis *analysis = NULL;
    if (window && g_object_class_find_property(G_OBJECT_GET_CLASS(window), "analysis"))
        g_object_get(window, "analysis", &analysis, NULL);
    return analysis;
}

static char *dup_location(HlAnalysis *analysis)
{
    return hl_profile_dup_location(hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis)));
}

/* A window that still lacks names is left to the recent traces, which are read with all of theirs.
 */
static void append_windows(GMenu *menu, HlAnalysis *own, GHashTable *listed)
{
    for (GList *each = gtk_application_get_windows(get_application()); each; each = each->next) {
        guint id =
            GTK_IS_APPLICATION_WINDOW(each->data) ? gtk_application_window_get_id(each->data) : 0;
        g_autoptr(HlAnalysis) analysis = gui_dup_window_analysis(id);
        if (!analysis || analysis == own || gui_awaits_symbols(analysis))
            continue;
        char *location = dup_location(analysis);
        g_autofree char *label = gui_recent_name(location);
        gui_menu_append(menu, label, "trace.compare-window", g_variant_new_uint32(id));
        g_hash_table_add(listed, location);
    }
}

static void append_unless_empty(GMenu *menu, const char *label, GMenu *section)
{
    if (g_menu_model_get_n_items(G_MENU_MODEL(section)) > 0)
        g_menu_append_section(menu, label, G_MENU_MODEL(section));
}

void gui_append_baselines(GMenu *menu, HlAnalysis *own)
{
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(listed, dup_location(own));
    g_autoptr(GMenu) windows = g_menu_new();
    append_windows(windows, own, listed);
    append_unless_empty(menu, _("Open Windows"), windows);

    g_autoptr(GMenu) files = g_menu_new();
    g_autoptr(GArray) recent = gui_recent_list();
    for (guint i = 0; i < recent->len; i++) {
        const char *path = g_array_index(recent, GuiRecent, i).path;
        g_autofree char *label = gui_recent_name(path);
        if (!g_hash_table_contains(listed, path))
            gui_menu_append(files, label, "trace.compare-path", g_variant_new_bytestring(path));
    }
    append_unless_empty(menu, _("Recent"), files);
}
