/* Asks for the options of an importer or an exporter. Its response "apply" accepts them. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/options.h>

#define GUI_TYPE_OPTIONS_DIALOG (gui_options_dialog_get_type())
G_DECLARE_FINAL_TYPE(GuiOptionsDialog, gui_options_dialog, GUI, OPTIONS_DIALOG, AdwMessageDialog)

bool gui_component_has_options(const HlComponent *component); /* which may be NULL */

/* `verb` labels the button that accepts. `values` is NULL for the initial ones, and `snapshot` is
 * NULL for an importer. */
GuiOptionsDialog *gui_options_dialog_show(GtkWidget *parent, const char *title, const char *verb,
                                          const HlComponent *component, const HlOptions *values,
                                          HlSnapshot *snapshot);

/* "KEY=VALUE" for each option that is not at its initial value. */
GStrv gui_options_dialog_dup_settings(GuiOptionsDialog *self);
HlOptions *gui_options_dialog_dup_options(GuiOptionsDialog *self, GError **error);
