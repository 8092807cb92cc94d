/* Works out since when code has lain at an address. A trace may tell of its load, of its unload, or
 * only that it is there. If the load is missing, it has been there since the place was last free.
 */
#pragma once

#include <hotloupe/keyed-table.h>

typedef enum {
    CODE_EXISTS,
    CODE_BEGINS,
    CODE_ENDS,
} CodePhase;

/* The latest code to start at an address, by space and address. */
typedef struct {
    HlRowKey key;
    bool was_used;
    bool is_loaded;
    uint64_t content; /* the id of a module or a method */
    uint64_t length;
    int64_t loaded_ns;
    int64_t last_seen_ns;
} CodePlace;

/* Notes what an event says is at a place, in order of time. Returns whether that is news, and so
 * must be mapped. */
static inline bool code_place_occupy(CodePlace *place, CodePhase phase, uint64_t content,
                                     uint64_t length, int64_t time_ns)
{
    bool is_known = place->was_used && place->content == content && place->length == length;
    bool is_news = phase == CODE_BEGINS || !is_known || (!place->is_loaded && phase == CODE_EXISTS);
    if (is_news) {
        int64_t free_since_ns = place->was_used ? place->last_seen_ns : HL_TIME_MIN;
        place->loaded_ns = phase == CODE_BEGINS ? time_ns : free_since_ns;
    }
    place->was_used = true;
    place->is_loaded = phase != CODE_ENDS;
    place->content = content;
    place->length = length;
    place->last_seen_ns = time_ns;
    return is_news;
}
