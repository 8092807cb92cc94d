/* See hotloupe/texts.h. The slots are probed in a row, and hold part of the hash, so that a text is
 * touched only if it is all but sure to be the one. */
#include "base/base.h"

#include <hotloupe/texts.h>

enum {
    FIRST_SLOTS = 8,
    FIRST_BLOCK_BYTES = 128,
    LARGEST_BLOCK_BYTES = 1 << 20,
};

typedef struct {
    uint32_t hash;
    uint32_t row; /* plus 1; 0 in a free slot */
} Slot;

struct HlTexts {
    uint64_t seed;
    Slot *slots;
    size_t mask;

    /* Each points at a text, before which lies its length as a size_t. */
    const char **rows;
    uint32_t count;

    GSList *blocks;
    char *room;
    size_t room_bytes;
    size_t block_bytes;
};

HlTexts *hl_texts_new(void)
{
    static gsize seed;
    if (g_once_init_enter(&seed))
        g_once_init_leave(&seed, g_random_int() | 1);
    HlTexts *self = g_new(HlTexts, 1);
    *self = (HlTexts){hl_hash_mix(seed), g_new0(Slot, FIRST_SLOTS), FIRST_SLOTS - 1,
                      g_new(const char *, FIRST_SLOTS), .block_bytes = FIRST_BLOCK_BYTES};
    return self;
}

void hl_texts_free(HlTexts *texts)
{
    g_slist_free_full(texts->blocks, g_free);
    g_free(texts->rows);
    g_free(texts->slots);
    g_free(texts);
}

static inline uint64_t load(const char *bytes, size_t size)
{
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

static inline uint64_t absorb(uint64_t hash, uint64_t word)
{
    hash = hl_hash_mix(hash ^ word);
    return hash ^ hash >> 29 ^ hash >> 43;
}

/* The last loads overlap the ones before, so that nothing is read past the end. */
static inline uint32_t hash_text(uint64_t seed, const char *text, size_t length)
{
    uint64_t hash = seed + length;
    const char *end = text + length;
    for (; end - text > 8; text += 8)
        hash = absorb(hash, load(text, 8));
    uint64_t last = length >= 8   ? load(end - 8, 8)
                    : length >= 4 ? load(text, 4) << 32 | load(end - 4, 4)
                    : length > 0
                        ? load(text, 1) << 16 | load(text + length / 2, 1) << 8 | load(end - 1, 1)
                        : 0;
    return (uint32_t)(hl_hash_mix(absorb(hash, last)) >> 32);
}

static inline Slot *find_slot(const HlTexts *self, const char *text, size_t length, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        Slot *slot = &self->slots[at & self->mask];
        if (slot->row == 0)
            return slot;
        const char *known = slot->hash == hash ? self->rows[slot->row - 1] : NULL;
        if (known && load(known - sizeof length, sizeof length) == length &&
            memcmp(known, text, length) == 0)
            return slot;
    }
}

uint32_t hl_texts_find(const HlTexts *texts, const char *text, size_t length)
{
    return find_slot(texts, text, length, hash_text(texts->seed, text, length))->row - 1;
}

static void grow(HlTexts *self)
{
    size_t n_slots = 2 * (self->mask + 1);
    g_autofree Slot *old = self->slots;
    self->slots = g_new0(Slot, n_slots);
    hl_prefer_huge_pages(self->slots, n_slots * sizeof(Slot));
    self->rows = g_renew(const char *, self->rows, n_slots);
    for (const Slot *slot = old; slot <= old + self->mask; slot++) {
        size_t at = slot->hash & (n_slots - 1);
        while (slot->row && self->slots[at].row)
            at = (at + 1) & (n_slots - 1);
        if (slot->row)
            self->slots[at] = *slot;
    }
    self->mask = n_slots - 1;
}

static const char *store(HlTexts *self, const char *text, size_t length)
{
    size_t size = sizeof length + length + 1;
    if (size > self->room_bytes) {
        self->room_bytes = MAX(self->block_bytes, size);
        self->room = g_malloc(self->room_bytes);
        self->blocks = g_slist_prepend(self->blocks, self->room);
        self->block_bytes = MIN(2 * self->block_bytes, LARGEST_BLOCK_BYTES);
    }
    memcpy(self->room, &length, sizeof length);
    char *copy = memcpy(self->room + sizeof length, text, length);
    copy[length] = '\0';
    self->room += size;
    self->room_bytes -= size;
    return copy;
}

static uint32_t fill_slot(HlTexts *self, Slot *slot, const char *text, size_t length, uint32_t hash)
{
    self->rows[self->count] = store(self, text, length);
    *slot = (Slot){hash, ++self->count};
    if (self->count > self->mask - self->mask / 4)
        grow(self);
    return self->count - 1;
}

uint32_t hl_texts_add(HlTexts *texts, const char *text, size_t length)
{
    uint32_t hash = hash_text(texts->seed, text, length);
    Slot *slot = find_slot(texts, text, length, hash);
    return G_LIKELY(slot->row) ? slot->row - 1 : fill_slot(texts, slot, text, length, hash);
}

const char *hl_texts_get(const HlTexts *texts, uint32_t number)
{
    return texts->rows[number];
}

/* --- Valid text, by its pointer --- */

const char *hl_strings_find(const HlStrings *strings, const char *text)
{
    uint32_t number = hl_texts_find(strings, text, strlen(text));
    return number == HL_NONE ? NULL : strings->rows[number];
}

const char *hl_strings_add(HlStrings *strings, const char *text)
{
    if (!text)
        return NULL;
    size_t length = strlen(text);
    uint32_t hash = hash_text(strings->seed, text, length);
    Slot *slot = find_slot(strings, text, length, hash);
    if (slot->row)
        return strings->rows[slot->row - 1];
    g_autofree char *valid =
        g_utf8_validate_len(text, length, NULL) ? NULL : g_utf8_make_valid(text, -1);
    uint32_t number = valid ? hl_texts_add(strings, valid, strlen(valid))
                            : fill_slot(strings, slot, text, length, hash);
    return strings->rows[number];
}
