/* The choices of the Record dialog, which are remembered from one recording to the next. */
#pragma once

#include "record.h"

#include <adwaita.h>

/* It needs a recorder to exist. Return in one of its entries activates the default widget. */
#define GUI_TYPE_RECORD_FORM (gui_record_form_get_type())
G_DECLARE_FINAL_TYPE(GuiRecordForm, gui_record_form, GUI, RECORD_FORM, GtkBox)

bool gui_record_form_read(GuiRecordForm *self, RecordOptions *options, GError **error);
