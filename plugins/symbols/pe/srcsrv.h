/* A PDB's stream "srcsrv", which says how to get each source file. Only its addresses are used: the
 * commands that it may ask for are never run. */
#pragma once

#include <hotloupe/cursor.h>

typedef struct Srcsrv Srcsrv;

/* NULL if the text is empty. */
Srcsrv *srcsrv_new(HlCursor text);
void srcsrv_free(Srcsrv *self);

/* Where a file is to be had without a command, or NULL. */
char *srcsrv_dup_target(const Srcsrv *self, const char *path);
