/* Opens a program, a library or a debug file by itself, as a list of its functions. */
#pragma once

#include <hotloupe/hotloupe.h>

extern const HlImporter elf_importer;
