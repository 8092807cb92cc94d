/* See time-page.h. */
#include "filter/time-page.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>

struct _GuiTimePage {
    GuiTraceBox parent;
    GuiStepEdit *edit;
    GtkEditable *start;
    GtkEditable *end;
    GtkWidget *hint;
    GtkWidget *buttons;
};

G_DEFINE_FINAL_TYPE(GuiTimePage, gui_time_page, GUI_TYPE_TRACE_BOX)

static void apply_times(GuiTimePage *self)
{
    HlStep step = {.size = sizeof step, .kind = HL_STEP_TIME};
    int64_t *ends[] = {&step.range.start_ns, &step.range.end_ns};
    const char *fault = NULL;
    for (int i = 0; i < 2; i++) {
        g_autofree char *text =
            g_strdelimit(g_strdup(gtk_editable_get_text(i ? self->end : self->start)), ",", '.');
        if (!hl_parse_time(g_strstrip(text), ends[i]))
            fault = _("Give each time with its unit, such as 1.5s or 200ms.");
    }
    if (!fault && step.range.start_ns >= step.range.end_ns)
        fault = _("The start must come before the end.");
    if (fault)
        g_object_set(self->hint, "label", fault, "css-classes",
                     (const char *[]){"caption", "error", NULL}, NULL);
    else
        gui_step_edit_apply(self->edit, &step);
}

static void show_time(GtkEditable *entry, int64_t time_ns)
{
    char seconds[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(seconds, sizeof seconds, "%.15g", (double)time_ns / 1e9);
    g_autofree char *text = g_strconcat(seconds, "s", NULL);
    gtk_editable_set_text(entry, text);
}

static void gui_time_page_class_init(GuiTimePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "filter/time-page.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiTimePage, start);
    gtk_widget_class_bind_template_child(widget_class, GuiTimePage, end);
    gtk_widget_class_bind_template_child(widget_class, GuiTimePage, hint);
    gtk_widget_class_bind_template_child(widget_class, GuiTimePage, buttons);
    gtk_widget_class_bind_template_callback(widget_class, apply_times);
}

static void gui_time_page_init(GuiTimePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

GtkWidget *gui_time_page_new(GuiStepEdit *edit)
{
    GuiTimePage *self = g_object_new(GUI_TYPE_TIME_PAGE, "analysis", edit->analysis, NULL);
    self->edit = edit;
    HlTimeRange range =
        edit->step ? edit->step->range : hl_analysis_get_selected_range(edit->analysis);
    if (range.start_ns >= range.end_ns)
        range = hl_analysis_get_visible_time(edit->analysis);
    show_time(self->start, range.start_ns);
    show_time(self->end, range.end_ns);
    gui_step_edit_add_button(edit, self->buttons);
    return GTK_WIDGET(self);
}
