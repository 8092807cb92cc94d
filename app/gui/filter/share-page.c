/* See share-page.h. */
#include "filter/share-page.h"

#include "widgets/widgets.h"

struct _GuiSharePage {
    GuiTraceBox parent;
    GuiStepEdit *edit;
    GtkSpinButton *share;
    GtkWidget *buttons;
};

G_DEFINE_FINAL_TYPE(GuiSharePage, gui_share_page, GUI_TYPE_TRACE_BOX)

static void apply_share(GuiSharePage *self)
{
    gtk_spin_button_update(self->share);
    gui_step_edit_apply(self->edit, &(HlStep){sizeof(HlStep), HL_STEP_FOLD_UNDER,
                                              .number = gtk_spin_button_get_value(self->share)});
}

static void gui_share_page_class_init(GuiSharePageClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, GUI_RESOURCES "filter/share-page.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiSharePage, share);
    gtk_widget_class_bind_template_child(widget_class, GuiSharePage, buttons);
    gtk_widget_class_bind_template_callback(widget_class, apply_share);
}

static void gui_share_page_init(GuiSharePage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    g_signal_connect_swapped(gtk_editable_get_delegate(GTK_EDITABLE(self->share)), "activate",
                             G_CALLBACK(apply_share), self);
}

GtkWidget *gui_share_page_new(GuiStepEdit *edit)
{
    GuiSharePage *self = g_object_new(GUI_TYPE_SHARE_PAGE, "analysis", edit->analysis, NULL);
    self->edit = edit;
    gtk_spin_button_set_value(self->share, edit->step->number);
    gui_step_edit_add_button(edit, self->buttons);
    return GTK_WIDGET(self);
}
