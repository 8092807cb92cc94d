/* Documents that follow the user's settings, also when another window or program changes them. */
#pragma once

#include <hotloupe-host/document.h>

HlDocument *gui_document_new(void);
