/* The header bar's button that narrows a trace of several processes to one. It edits the filter's
 * first step of processes. */
#include "gui.h"

enum {
    LABEL_CHARS = 26
};

static guint find_step(HlAnalysis *analysis)
{
    const GPtrArray *filter = hl_analysis_get_query(analysis)->filter;
    guint index = 0;
    while (index < filter->len && ((const HlStep *)filter->pdata[index])->kind != HL_STEP_PROCESSES)
        index++;
    return index;
}

static void open_picker(GtkMenuButton *button, void *data)
{
    HlAnalysis *analysis = ((GuiPart *)data)->analysis;
    gtk_menu_button_set_popover(button, gui_process_chooser_new(analysis, find_step(analysis)));
}

static void refresh(void *data, HlChanges changes)
{
    GuiPart *part = data;
    const GPtrArray *filter = hl_analysis_get_query(part->analysis)->filter;
    guint index = find_step(part->analysis);
    const HlStep *step = index < filter->len ? filter->pdata[index] : NULL;
    g_autofree char *whole =
        step && !step->disabled
            ? hl_step_describe(step,
                               hl_snapshot_get_profile(hl_analysis_get_snapshot(part->analysis)))
            : g_strdup(_("All Processes"));
    g_autofree char *label = gui_clip_text(whole, LABEL_CHARS);
    if (g_strcmp0(label, gtk_menu_button_get_label(GTK_MENU_BUTTON(part->widget))) != 0)
        gtk_menu_button_set_label(GTK_MENU_BUTTON(part->widget), label);
}

GtkWidget *gui_process_picker_new(HlAnalysis *analysis)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "visible",
                                     hl_profile_count_processes(profile) > 1, NULL);
    gui_name_control(button, _("Pick a Process"));
    gtk_menu_button_set_create_popup_func(
        GTK_MENU_BUTTON(button), open_picker,
        gui_part_attach(button, sizeof(GuiPart), analysis, refresh), NULL);
    return button;
}
