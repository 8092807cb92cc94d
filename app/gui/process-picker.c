/* The filter bar's button that narrows a trace of several processes to one. It edits the filter's
 * first step of processes. */
#include "gui.h"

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

GtkWidget *gui_process_picker_new(HlAnalysis *analysis)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    GtkWidget *button = g_object_new(GTK_TYPE_MENU_BUTTON, "label", _("Pick a Process"),
                                     "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, "visible",
                                     hl_profile_count_processes(profile) > 1, NULL);
    gtk_widget_add_css_class(button, "add");
    gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(button), open_picker,
                                          gui_part_attach(button, sizeof(GuiPart), analysis, NULL),
                                          NULL);
    return button;
}
