/* The choices of the Record dialog, which are remembered from one recording to the next. */
#pragma once

#include "gui.h"
#include "record.h"

/* Return in one of its entries activates the window's default widget. */
GtkWidget *gui_record_form_new(void);
void gui_record_form_focus(GtkWidget *form);
bool gui_record_form_read(GtkWidget *form, RecordOptions *options, GError **error);
