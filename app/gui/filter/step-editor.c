/* See step-editor.h. */
#include "filter/step-editor.h"

#include "filter/pattern-page.h"
#include "filter/share-page.h"
#include "filter/step-edit.h"
#include "filter/task-page.h"
#include "filter/time-page.h"
#include "widgets/trace-box.h"
#include "widgets/widgets.h"

#include <glib/gi18n.h>

struct _GuiStepEditor {
    GtkPopover parent;
    GuiStepEdit edit;
    GtkStack *pages;
    GtkWidget *switcher;
};

G_DEFINE_FINAL_TYPE(GuiStepEditor, gui_step_editor, GTK_TYPE_POPOVER)

static GtkWidget *page_new(GuiStepEdit *edit, HlStepKind kind)
{
    if (kind == HL_STEP_PROCESSES || kind == HL_STEP_THREADS)
        return gui_task_page_new(edit, kind);
    if (kind == HL_STEP_TIME)
        return gui_time_page_new(edit);
    if (kind == HL_STEP_FOLD_UNDER)
        return gui_share_page_new(edit);
    if (gui_pattern_page_can_edit(kind))
        return gui_pattern_page_new(edit);
    /* A step of any other kind can only be switched off. */
    GtkWidget *row = gui_add_box(NULL, GTK_ORIENTATION_HORIZONTAL, 0, NULL);
    gui_step_edit_add_button(edit, row);
    return row;
}

static void add_page(GuiStepEditor *self, HlStepKind kind, const char *title)
{
    GtkStackPage *page =
        gtk_stack_add_titled(self->pages, page_new(&self->edit, kind), NULL, title);
    gtk_stack_page_set_use_underline(page, TRUE);
}

static void focus_page(GuiStepEditor *self)
{
    GtkWidget *page = self->pages ? gtk_stack_get_visible_child(self->pages) : NULL;
    if (page && gtk_widget_get_root(page) && !gtk_widget_get_focus_child(page))
        gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD);
}

static void gui_step_editor_finalize(GObject *object)
{
    GuiStepEditor *self = GUI_STEP_EDITOR(object);
    g_ptr_array_unref(self->edit.filter);
    g_object_unref(self->edit.analysis);
    G_OBJECT_CLASS(gui_step_editor_parent_class)->finalize(object);
}

static void gui_step_editor_class_init(GuiStepEditorClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = gui_step_editor_finalize;
    gtk_widget_class_set_template_from_resource(widget_class,
                                                GUI_RESOURCES "filter/step-editor.ui");
    gtk_widget_class_bind_template_child(widget_class, GuiStepEditor, switcher);
    gtk_widget_class_bind_template_child(widget_class, GuiStepEditor, pages);
    gtk_widget_class_bind_template_callback(widget_class, focus_page);
}

static void gui_step_editor_init(GuiStepEditor *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static GuiStepEditor *editor_new(HlAnalysis *analysis, guint index, bool is_quick)
{
    GuiStepEditor *self = g_object_new(GUI_TYPE_STEP_EDITOR, NULL);
    GPtrArray *filter = g_ptr_array_ref(hl_analysis_get_query(analysis)->filter);
    self->edit = (GuiStepEdit){GTK_POPOVER(self),
                               g_object_ref(analysis),
                               index,
                               index < filter->len ? filter->pdata[index] : NULL,
                               filter,
                               is_quick};
    gui_hold_while_shown(self, analysis);
    return self;
}

GtkWidget *gui_process_chooser_new(HlAnalysis *analysis, guint index)
{
    GuiStepEditor *self = editor_new(analysis, index, true);
    add_page(self, HL_STEP_PROCESSES, "");
    return GTK_WIDGET(self);
}

GtkWidget *gui_step_editor_new(HlAnalysis *analysis, guint index)
{
    const HlProfile *profile = hl_snapshot_get_profile(hl_analysis_get_snapshot(analysis));
    GuiStepEditor *self = editor_new(analysis, index, false);
    if (self->edit.step) {
        add_page(self, self->edit.step->kind, "");
        return GTK_WIDGET(self);
    }
    add_page(self, HL_STEP_INCLUDE, _("F_unctions"));
    if (hl_profile_count_processes(profile) > 1)
        add_page(self, HL_STEP_PROCESSES, _("_Processes"));
    add_page(self, HL_STEP_THREADS, _("_Threads"));
    if (hl_profile_get_duration(profile) > 0)
        add_page(self, HL_STEP_TIME, _("Time _Range"));
    gtk_widget_set_visible(self->switcher, TRUE);
    return GTK_WIDGET(self);
}
