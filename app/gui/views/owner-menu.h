/* The menu that says whose code a function's folder, namespace or module is. */
#pragma once

#include "widgets/trace-box.h"

/* "choose-owner". The box has a document, and outlives the actions. */
void gui_add_owner_actions(GActionMap *actions, GuiTraceBox *box);

void gui_append_owner_menu(GMenu *menu, const HlSnapshot *snapshot, HlFunctionId id);
