/* The names of the functions that a binary takes from others. */
#pragma once

#include "pe-file.h"

/* The function whose address the loader stores at `slot`, or NULL. */
char *pe_imports_dup_name(const PeFile *file, uint32_t slot);
