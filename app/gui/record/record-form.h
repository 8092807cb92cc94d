/* The choices of the Record dialog. */
#pragma once

#include "record.h"

#include <adwaita.h>

/* It needs a recorder to exist. Return in one of its entries activates the default widget. */
#define GUI_TYPE_RECORD_FORM (gui_record_form_get_type())
G_DECLARE_FINAL_TYPE(GuiRecordForm, gui_record_form, GUI, RECORD_FORM, GtkBox)

/* Call it once, first. `choices` is as the setting "record". A form that repeats a recording has a
 * number of runs in place of a file name. */
void gui_record_form_load(GuiRecordForm *self, GVariant *choices, bool is_repeat);
GVariant *gui_record_form_dup_choices(GuiRecordForm *self);

/* Whether the loaded choices name their target and a recorder that is there, so that nothing is
 * left to ask. */
bool gui_record_form_is_complete(GuiRecordForm *self);

guint gui_record_form_count_runs(GuiRecordForm *self);
bool gui_record_form_read(GuiRecordForm *self, RecordOptions *options, GError **error);
