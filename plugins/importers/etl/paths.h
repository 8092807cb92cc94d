/* Turns the kernel's names for files into those that a user knows:
 *
 *     \Device\HarddiskVolume2\app.exe   \SystemRoot\System32\hal.dll   \??\C:\app.exe
 */
#pragma once

#include "journal.h"

typedef struct EtlPaths EtlPaths;

EtlPaths *etl_paths_new(EtlJournal *journal);
void etl_paths_free(EtlPaths *paths);

/* The path with a drive, if the recording tells which. Windows 7 can leave out the volume; such a
 * path gets the drive that an earlier call had for it. Paths that differ only in case give the same
 * pointer, which `paths` owns. */
const char *etl_paths_translate(EtlPaths *paths, const char *path);

/* The path in one case and without its volume, to compare where the drive is not known. */
char *etl_path_to_key(const char *path);
