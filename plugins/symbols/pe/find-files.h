/* Asks core for a module's PDB and binary, and takes only those of the recorded build. */
#pragma once

#include "pdb-file.h"
#include "pe-file.h"

/* The PDB that the trace names, or with a `binary`, the one that it names. NULL if there is none.
 */
PdbFile *find_pdb(HlSymbolSearch *search, const PeFile *binary);

PeFile *find_binary(HlSymbolSearch *search);

/* --- What the search for a .NET assembly's files shares with these --- */

enum {
    HEAD_BYTES = 64
};

HlCursor read_head(HlSource *source, uint8_t buffer[HEAD_BYTES]);

/* Reports a file that was opened, or failed to be, and returns whether it is the one. */
bool judge_file(HlSymbolSearch *search, const char *place, const GError *error,
                const char *mismatch);

/* Why the ids differ, or NULL. */
char *compare_debug_ids(const char *actual, const char *wanted);

/* Why a binary is not the recorded one, when the trace has no id; or NULL. */
const char *find_sign_of_change(const HlModule *module, const PeFile *file);

/* The last part of `path`, in the folder of `neighbour`. */
char *dup_path_beside(const char *neighbour, const char *path);
