/* Judges a file's version, and says what was doubtful or left out. */
#pragma once

#include "context.h"

/* Fails for a version that is too old. One that is too new gets a note. */
bool ff_check_version(const FfImport *import, GError **error);

void ff_add_notes(const FfImport *import);
