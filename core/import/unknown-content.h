/* Says in one sentence what a file is that no importer reads. */
#pragma once

#include <hotloupe/source.h>

void hl_explain_unknown_content(HlSource *source, GError **error);
