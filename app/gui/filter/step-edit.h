/* The change to the filter that a page of the step editor is there to make. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/analysis.h>

typedef struct {
    GtkPopover *popover; /* the editor, which owns this and outlives its pages */
    HlAnalysis *analysis;
    guint index;
    const HlStep *step; /* the one being edited, or NULL */
    GPtrArray *filter;  /* which holds it */
    bool is_quick;      /* a click on a row picks it alone */
} GuiStepEdit;

/* Closes the editor, and adds the step or puts it in place of the edited one. NULL removes that. */
void gui_step_edit_apply(GuiStepEdit *self, const HlStep *step);

/* Starts a page's row of buttons with the one that switches off or removes the edited step. */
void gui_step_edit_add_button(GuiStepEdit *self, GtkWidget *row);

/* "−52%" or "1.9% folded", as a share of what reached the step; NULL if it changed no weight. */
char *gui_describe_effect(const HlSnapshot *snapshot, guint index);
