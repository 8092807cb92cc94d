/* The pivot groups items, which are samples or markers, by one key after another. Each key gives an
 * item a number, its value. A level sorts its items by value, and each run of them is a row. */
#pragma once

#include <hotloupe/hotloupe.h>

/* --- keys.c --- */

typedef enum {
    KEY_PROCESS,
    KEY_THREAD,
    KEY_CPU,
    KEY_MODULE,
    KEY_FUNCTION,
    KEY_CATEGORY,
    KEY_FILE,
    KEY_STACK, /* an item's value is its leaf, and a row's is its node */
    KEY_MARKER,
    KEY_FIELD,
    KEY_LABEL,
} KeyKind;

typedef struct {
    KeyKind kind;
    char *id;         /* as the option spells it */
    char *field;      /* the key of a field or a label, or NULL */
    uint32_t *values; /* by function, by marker or by set of labels; or NULL */
    GPtrArray *texts; /* by value, for what has no id; the first is NULL, for none */
} Key;

/* What all levels of one table share. */
typedef struct {
    HlSnapshot *snapshot;
    const HlProfile *profile;
    bool of_markers;
    bool of_scopes; /* the samples are pieces of scopes */
    guint n_keys;
    Key *keys;
} Pivot;

void keys_list(HlSnapshot *snapshot, HlChoices *choices);
char *keys_check(const char *list);

/* `list` has passed keys_check(). */
Pivot *pivot_new(HlSnapshot *snapshot, const char *list);
Pivot *pivot_ref(Pivot *pivot);
void pivot_unref(Pivot *pivot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pivot, pivot_unref)

const char *key_get_title(const Key *key);

/* An item is its value in the high half, and the index of its sample or marker in the low half. */
typedef uint64_t Item;

/* Gives each of `items` this key's value. */
void key_apply(const Pivot *pivot, const Key *key, const Item *items, uint32_t count, Item *result);

/* A module's value is its id plus 1. */
static inline HlModuleId module_from_value(uint32_t value)
{
    return value - 1; /* 0 gives HL_NONE */
}

/* --- level.c --- */

typedef struct {
    uint32_t value;
    bool is_self; /* of a stack: the samples that end at the node `value` */
    bool has_callees;
    uint32_t first; /* among the level's items */
    uint32_t n_items;
    uint32_t count;    /* of samples, of events, or of scopes, which may each be several items */
    uint32_t heaviest; /* the index of a sample or marker */
    int64_t total;
    int64_t min;
    int64_t max;
} Row;

typedef struct {
    Pivot *pivot;
    guint key;       /* the index of its own */
    Row *ancestors;  /* one for each earlier key */
    GBytes *items;   /* Item, in order of value; the levels of one stack share them */
    GBytes *weights; /* int64_t, for each of those that is a sample */
    GArray *rows;    /* Row, heaviest first */
} Level;

Level *level_new_top(Pivot *pivot);
Level *level_new_below(const Level *level, const Row *row);
void level_free(Level *level);
bool level_can_open(const Level *level, const Row *row);

/* What `row` has for a key up to the level's own. */
static inline const Row *level_get_part(const Level *level, const Row *row, guint key)
{
    return key == level->key ? row : &level->ancestors[key];
}

/* --- steps.c --- */

/* See `list_steps` of HlRowSource. */
bool level_list_steps(const Level *level, const Row *row, HlSteps *steps);
