/* Decides whether a file belongs to the build that was recorded. */
#pragma once

#include "elf-file.h"

typedef struct {
    const HlModule *module;
    char *path;       /* as recorded, without " (deleted)" */
    char *build_id;   /* the trace's, or else the binary's; or NULL */
    bool has_binary;  /* the rest is known once a binary has been accepted */
    char *debug_link; /* the name of its debug file, or NULL */
    uint32_t debug_crc;
} Identity;

void identity_init(Identity *identity, const HlModule *module);
void identity_clear(Identity *identity);

/* Whether the file at the recorded path still has the recorded inode. */
bool identity_has_recorded_inode(const Identity *identity);

/* Reports the file if it is refused. */
bool identity_check(const Identity *identity, const ElfFile *file, HlSymbolSearch *search);

/* Takes from the accepted binary what identifies its debug file. */
void identity_learn(Identity *identity, const ElfFile *binary);
