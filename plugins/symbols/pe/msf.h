/* The container of a PDB: numbered streams, each scattered over the file's pages. A page is read
 * when it is first asked for, and what was read stays in place until the container is freed. */
#pragma once

#include "fields.h"

typedef struct Msf Msf;
typedef struct MsfStream MsfStream;

/* Whether a file that begins so is any kind of PDB, even one that msf_open() refuses. */
bool msf_is_pdb(HlCursor head);

/* Checks that the file is whole and that every stream lies inside it. */
Msf *msf_open(HlSource *source, GError **error);
void msf_free(Msf *msf);

/* A stream that does not exist is empty. */
MsfStream *msf_get_stream(Msf *msf, uint32_t number);

uint32_t msf_stream_get_size(const MsfStream *stream);

/* Part of a stream. The cursor is empty and failed if any of it is missing or unreadable. */
HlCursor msf_stream_read(MsfStream *stream, uint64_t offset, uint64_t size);
HlCursor msf_stream_read_all(MsfStream *stream);
