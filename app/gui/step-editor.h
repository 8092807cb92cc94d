/* What the pages of the step editor share. */
#pragma once

#include "gui.h"

typedef struct {
    GuiPart part;
    guint index;
    const HlStep *step; /* the one being edited, or NULL */
    GPtrArray *filter;  /* which holds it */
    bool is_quick;      /* a click on a row picks it alone */
} GuiEditor;

/* Closes the editor, and adds the step or puts it in place of the edited one. NULL removes that. */
void gui_editor_apply(GuiEditor *self, const HlStep *step);

/* A row for the page's buttons, which go at its end. */
GtkWidget *gui_editor_add_button_row(GuiEditor *self, GtkWidget *page);

GtkWidget *gui_pattern_page_new(GuiEditor *editor);
