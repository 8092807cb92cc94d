/* See step-edit.h. */
#include "filter/step-edit.h"

#include "widgets/widgets.h"

#include <glib/gi18n.h>

void gui_step_edit_apply(GuiStepEdit *self, const HlStep *step)
{
    gtk_popover_popdown(self->popover);
    if (!self->step) {
        hl_analysis_add_step(self->analysis, step);
        return;
    }
    g_autoptr(GPtrArray) filter = hl_filter_replace(self->filter, self->index, step);
    hl_analysis_set_filter(self->analysis, filter);
}

static void switch_step(GuiStepEdit *self)
{
    HlStep step = *self->step;
    step.disabled = !step.disabled;
    gui_step_edit_apply(self, &step);
}

static void remove_step(GuiStepEdit *self)
{
    gui_step_edit_apply(self, NULL);
}

void gui_step_edit_add_button(GuiStepEdit *self, GtkWidget *row)
{
    if (!self->step)
        return;
    GtkWidget *button =
        self->is_quick
            ? gui_add_button(row, _("Show _All"), G_CALLBACK(remove_step), self)
            : gui_add_button(row, self->step->disabled ? _("S_witch On") : _("S_witch Off"),
                             G_CALLBACK(switch_step), self);
    gtk_box_reorder_child_after(GTK_BOX(row), button, NULL);
}

char *gui_describe_effect(const HlSnapshot *snapshot, guint index)
{
    const HlStep *step = hl_snapshot_get_query(snapshot)->filter->pdata[index];
    int64_t before = hl_snapshot_get_weight_before_step(snapshot, index);
    int64_t removed = before - hl_snapshot_get_weight_before_step(snapshot, index + 1);
    int64_t part = removed ? removed : hl_snapshot_get_weight_moved_by_step(snapshot, index);
    if (part == 0)
        return NULL;
    double percent = 100 * (double)part / (double)MAX(before, 1);
    percent = part < before ? CLAMP(percent, 0.1, 99.9) : percent;
    int decimals = percent < 9.95 || (percent >= 99.5 && part < before);
    /* Translators: how much a filter step removed. The sign is a true minus. */
    return removed                       ? g_strdup_printf(_("−%.*f%%"), decimals, percent)
           : step->kind == HL_STEP_GROUP ? g_strdup_printf(_("%.*f%% grouped"), decimals, percent)
                                         : g_strdup_printf(_("%.*f%% folded"), decimals, percent);
}
