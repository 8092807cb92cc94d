/* The bytes of a trace, as an importer reads them.
 *
 * Core has already unwrapped compression, archives and byte-order marks, and a pipe reads like
 * a file. Nothing is mapped into memory, so a file that shrinks gives an error, not a signal.
 * Every read fails with G_IO_ERROR_CANCELLED once the user cancels. Any thread may read. */
#pragma once

#include <hotloupe/types.h>

G_BEGIN_DECLS

typedef struct HlSource HlSource;

/* Opens a regular file as it is, with nothing unwrapped. Devices and pipes are refused, so the
 * path may come from a trace. */
HL_API HlSource *hl_source_open(const char *path, GCancellable *cancellable, GError **error);

/* For what is in memory already. It takes a reference to the bytes. */
HL_API HlSource *hl_source_new_for_bytes(const char *name, GBytes *bytes,
                                         GCancellable *cancellable);

HL_API HlSource *hl_source_ref(HlSource *source);
HL_API void hl_source_unref(HlSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlSource, hl_source_unref)

/* The name of the file or archive member, without folders. */
HL_API const char *hl_source_get_name(HlSource *source);

/* The file, for a library that must open it itself; NULL if the source is not a plain file. */
HL_API const char *hl_source_get_path(HlSource *source);

/* The length in bytes, or -1 with an error. Compressed data is unpacked to its end to find it. */
HL_API int64_t hl_source_measure(HlSource *source, GError **error);

/* Reads `size` bytes at `offset`. Returns how many there were, which is fewer only at the end of
 * the data, or -1 with an error. Pieces of 256 KB to 1 MB are the fastest. */
HL_API int64_t hl_source_read(HlSource *source, uint64_t offset, void *buffer, size_t size,
                              GError **error);

/* The names of what lies beside the source: the other members of its archive (with their folders,
 * separated by '/'), or else the files in its folder. */
HL_API GStrv hl_source_list_siblings(HlSource *source);

/* Whether those are the members of an archive. */
HL_API bool hl_source_is_in_archive(HlSource *source);

/* Opens a sibling. Any other name is G_IO_ERROR_NOT_FOUND, so it may come from a trace. */
HL_API HlSource *hl_source_open_sibling(HlSource *source, const char *name, GError **error);

/* Says that a sibling is a part of this trace, so that it is not offered as another one. */
HL_API void hl_source_claim(HlSource *sibling);

/* Progress follows the furthest byte read. An importer that makes several passes states it
 * instead, from 0 to 1. */
HL_API void hl_source_set_progress(HlSource *source, double fraction);

/* Whether it is the stream of a recording that is under way. Only an importer that `can_be_live`
 * gets one. It differs from a file in three ways:
 * - A read waits for one byte, and gives as many as have come. It gives none only at the end.
 * - A read may start at most HL_LIVE_MEMORY_BYTES before the start of any earlier one.
 * - hl_source_measure() gives the length so far. */
HL_API bool hl_source_is_live(HlSource *source);

#define HL_LIVE_MEMORY_BYTES (1 << 20)

/* Waits until the source has `size` bytes or has ended. False if `timeout_us` passed first; a
 * negative one never does. */
HL_API bool hl_source_wait(HlSource *source, uint64_t size, int64_t timeout_us);

/* Reads a source as lines of text, on one thread. */
typedef struct HlLineReader HlLineReader;

#define HL_MAX_LINE_BYTES (64 << 20)

HL_API HlLineReader *hl_line_reader_new(HlSource *source);
HL_API void hl_line_reader_free(HlLineReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlLineReader, hl_line_reader_free)

/* The next line without its LF or CRLF, terminated by a NUL. The caller may change it, and it
 * lasts until the next call. Returns NULL at the end, and NULL with an error on failure. */
HL_API char *hl_line_reader_next(HlLineReader *reader, size_t *length, GError **error);

/* The number of the line last returned, from 1. */
HL_API uint64_t hl_line_reader_get_number(const HlLineReader *reader);

/* Whether the line last returned ran into the end of the data with no line end. */
HL_API bool hl_line_reader_is_unterminated(const HlLineReader *reader);

G_END_DECLS
