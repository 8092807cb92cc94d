/* The Record dialog's section Sampling, with a row for each option that the recorder declares. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/options.h>

/* "has-one-target" says that a command or a process is recorded, and not the whole system. Only
 * then is the switch for "has-other-processes" offered. */
#define GUI_TYPE_RECORD_SAMPLING (gui_record_sampling_get_type())
G_DECLARE_FINAL_TYPE(GuiRecordSampling, gui_record_sampling, GUI, RECORD_SAMPLING, AdwExpanderRow)

/* The values are texts in `settings`, under "RECORDER.KEY". */
void gui_record_sampling_load(GuiRecordSampling *self, const HlComponent *recorder,
                              GVariantDict *settings);
void gui_record_sampling_store(GuiRecordSampling *self, GVariantDict *settings);

HlOptions *gui_record_sampling_read(GuiRecordSampling *self, GError **error);
bool gui_record_sampling_has_other_processes(GuiRecordSampling *self);

/* The recorder's switch for waits, which has no row here. NULL if it has none. */
GtkSwitch *gui_record_sampling_get_waits(GuiRecordSampling *self);
