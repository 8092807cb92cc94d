/* What the files of io/ and the loader know about a source beyond its public face. */
#pragma once

#include "io/live-feed.h"

#include <hotloupe-host/load.h>

/* Refuses a small file that unpacks without end: see docs/limits.md. */
#define HL_MAX_EXPANSION 2000
#define HL_EXPANSION_ALLOWANCE (256 << 20)

struct HlSource {
    char *name;
    char *path;          /* NULL unless it is a file */
    int64_t modified_at; /* of the file, in Unix seconds */
    HlSource *outer;     /* what it was unpacked from, or NULL */
    char *member;        /* its path in `outer`, if that is an archive; else NULL */
    GPtrArray *claimed;  /* of an archive: the members that hl_source_claim() was given; or NULL */
    GCancellable *cancellable;
    HlProgress *progress; /* of the outermost source; may be NULL */
    int states_progress;  /* the importer reports progress itself */

    GMutex lock;
    GInputStream *input; /* seekable; holds `size` bytes */
    uint64_t size;
    uint64_t n_read; /* the bytes of all reads so far */

    /* Data that can be read only once, from a pipe or a decoder, is copied to a temporary file as
     * far as reads have needed it. `input` then reads that file. */
    GInputStream *feed; /* NULL once it has ended */
    GFileIOStream *spool;
    GFile *spool_file;
    char *feed_damage; /* why a decoder stopped before the end, or NULL */

    HlLiveFeed *live; /* if not NULL, it has the data */
};

/* Takes the feed over. */
HlSource *hl_source_new_live(const char *name, HlLiveFeed *feed);

/* Opens what the user named, which may be a pipe or "-". */
HlSource *hl_source_open_trace(const char *path, HlProgress *progress, GCancellable *cancellable,
                               GError **error);

/* A source of what `feed` yields, which is decoded from `outer`. A feed reports damaged data as
 * G_IO_ERROR_INVALID_DATA or G_IO_ERROR_PARTIAL_INPUT. */
HlSource *hl_source_new_decoded(HlSource *outer, const char *name, GInputStream *feed,
                                GError **error);

/* Why some layer ended early, or NULL. */
const char *hl_source_get_damage(HlSource *source);

/* Strips compression and a byte-order mark. Returns a new reference, perhaps to `source`. */
HlSource *hl_source_unwrap(HlSource *source, GError **error);

/* Zip and tar archives. */
bool hl_container_detect(HlSource *source);
GStrv hl_container_list(HlSource *container, GError **error);
HlSource *hl_container_open(HlSource *container, const char *member, GError **error);

/* Microsoft's cabinets, in which symbol stores keep single files. Damage is an error here, since
 * part of such a file is of no use. */
bool hl_cabinet_detect(HlSource *source);
HlSource *hl_cabinet_open(HlSource *cabinet, GError **error);

GInputStream *hl_standard_input_new(void);
GOutputStream *hl_standard_output_new(void);

/* A stream that calls `read` for its bytes, and `destroy` at its end. */
typedef gssize (*HlReadFunc)(void *data, void *buffer, size_t size, GError **error);
GInputStream *hl_callback_stream_new(HlReadFunc read, void *data, GDestroyNotify destroy);
