/* One chunk of a file, held in memory. A file is a row of chunks, each complete in itself: a
 * header, and then events. One event declares the types. Others hold the *constants*, such as
 * threads, stacks and methods, which the rest name by a key. They may come after the events that
 * use them. */
#pragma once

#include "metadata.h"

#include <hotloupe/source.h>
#include <hotloupe/texts.h>

#define JFR_MAGIC "FLR"
#define JFR_MAX_CHUNK_BYTES 2000000000
#define JFR_ITEM_SLACK 16

typedef struct {
    const JfrType *type;
    uint64_t key;
    uint32_t offset;

    /* What the importer has made of it, so that it does so once. A constant that a damaged file
     * uses in two ways is made again. */
    JfrRole made_as;
    uint32_t made;
} JfrConstant;

/* An event, a constant, or a struct within one. */
typedef struct {
    const JfrType *type;
    uint64_t values[JFR_N_ROLES]; /* a number, a key, or else where the value lies in the chunk */
} JfrRecord;

typedef struct {
    uint8_t *bytes;
    size_t room;
    size_t length; /* up to the end of its last whole event */
    uint64_t end;  /* within the file */

    HlTimeRange time;
    uint64_t start_ticks;
    double ns_per_tick;

    bool is_cut;          /* it lacks its end */
    bool is_unfinished;   /* its writer had more to add */
    bool is_damaged;      /* some of it made no sense, and is left out */
    bool lacks_constants; /* so an event whose stack is missing is not whole */

    JfrMetadata *metadata; /* NULL if nothing in the chunk can be read */
    uint32_t counts[JFR_N_EVENTS];
    GArray *constants;        /* JfrConstant */
    HlTexts *constant_keys;   /* their types and keys, in the same order */
    uint32_t recent[1 << 16]; /* a guess at the place of a constant, by a hash of those */
    int64_t allowance;        /* how many more bytes of constants may be read */
} JfrChunk;

/* Replaces the chunk by the one at `offset`, which is below `file_size`. After one that leaves no
 * way to find the next, `end` is the file's size. */
bool jfr_chunk_load(JfrChunk *chunk, HlSource *source, uint64_t offset, uint64_t file_size,
                    GError **error);
void jfr_chunk_clear(JfrChunk *chunk);

typedef void (*JfrHandler)(void *data, const JfrRecord *event);

/* Gives each event to its handler, if it has one. */
void jfr_chunk_replay(JfrChunk *chunk, const JfrHandler handlers[JFR_N_EVENTS], void *data);

/* --- Fields. One that a record lacks, or has in another form, reads as nothing. --- */

static inline uint64_t jfr_get_number(const JfrRecord *record, JfrRole role)
{
    const JfrField *field = record->type->by_role[role];
    return field && (field->is_number || (field->type->form == JFR_FORM_BYTE && !field->is_array))
               ? record->values[role]
               : 0;
}

/* A count of bytes or the like. It is 0 where it is negative, or larger than any real one. */
static inline int64_t jfr_get_amount(const JfrRecord *record, JfrRole role)
{
    uint64_t number = jfr_get_number(record, role);
    return number >> 50 ? 0 : (int64_t)number;
}

int64_t jfr_get_nanoseconds(const JfrChunk *chunk, const JfrRecord *record, JfrRole role);
int64_t jfr_get_start(const JfrChunk *chunk, const JfrRecord *event);
HlTimeRange jfr_get_time(const JfrChunk *chunk, const JfrRecord *event);

/* Or NULL. */
JfrConstant *jfr_find_constant(JfrChunk *chunk, const JfrRecord *record, JfrRole role);
bool jfr_open_constant(JfrChunk *chunk, const JfrConstant *constant, JfrRecord *content);

/* A struct, whether it lies in the record or among the constants. */
bool jfr_get_record(JfrChunk *chunk, const JfrRecord *record, JfrRole role, JfrRecord *content);

/* A string, or a struct that only wraps one, such as a symbol. Never NULL. */
char *jfr_dup_text(JfrChunk *chunk, const JfrRecord *record, JfrRole role);

/* An array of structs. Its `count` is below the length of the chunk. */
typedef struct {
    HlCursor cursor;
    const JfrType *type;
    uint64_t count;
} JfrItems;

JfrItems jfr_get_items(const JfrChunk *chunk, const JfrRecord *record, JfrRole role);

/* The bytes of the next item. JFR_ITEM_SLACK bytes can be read from their start, however few they
 * are. */
HlCursor jfr_take_item(JfrChunk *chunk, JfrItems *items);
bool jfr_open_item(JfrChunk *chunk, const JfrItems *items, HlCursor item, JfrRecord *content);
