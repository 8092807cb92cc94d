/* The user's own notes on a profile, and the question that keeps them from being lost. */
#pragma once

#include "widgets/trace-box.h"

#define GUI_TYPE_NOTES (gui_notes_get_type())
G_DECLARE_FINAL_TYPE(GuiNotes, gui_notes, GUI, NOTES, GuiTraceBox)

/* Adds "notes", which shows and hides them. */
void gui_notes_add_actions(GuiNotes *self, GActionMap *actions);

char *gui_notes_dup_text(GuiNotes *self);

/* Whether nothing would be lost if `action` ran now. If not, it asks, and may run it later. */
bool gui_notes_allow(GuiNotes *self, const char *action);

/* The notes as they were last read or saved; and after a save, the text that went into the file. */
const char *gui_notes_get_stored(GuiNotes *self);
void gui_notes_take_merged(GuiNotes *self, const char *typed, const char *merged);

/* Ends a save: `text` is what was saved, or NULL if nothing was. */
void gui_notes_settle(GuiNotes *self, const char *text);

/* Takes over text that has been neither saved nor discarded. */
void gui_notes_inherit(GuiNotes *self, GuiNotes *earlier);
