/* The pivot groups items, which are samples, markers or events, by one key after another. Each key
 * gives an item a number, its value. A level sorts its items by value, and each run of them is a
 * row. */
#pragma once

#include <hotloupe/hotloupe.h>

/* An item is its value in the high half, and in the low half the index of its sample or marker, or
 * its place among the pivot's events. */
typedef uint64_t Item;

typedef enum {
    SOURCE_SAMPLES,
    SOURCE_MARKERS,
    SOURCE_EVENTS,
} Source;

typedef enum {
    STATISTIC_SUM,
    STATISTIC_COUNT,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_MEAN,
    STATISTIC_P50,
    STATISTIC_P90,
    STATISTIC_P95,
    STATISTIC_P99,
    N_STATISTICS,
} Statistic;

/* The numbers that statistics are taken of. */
typedef struct {
    char *field;    /* NULL for weights or durations */
    double *values; /* by index, and NAN for none; NULL for the weights that a row counts in */
    bool has_values;
    bool is_whole;
    HlUnit unit;
    double magnitude; /* which no sum of them exceeds */
} Series;

/* A column of numbers. */
typedef struct {
    char *id; /* as the option spells it */
    Statistic statistic;
    Series *series; /* NULL if a Row has it */
    guint place;    /* or else among its row's measures */
} Figure;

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
    char *id;            /* as the option spells it */
    char *field;         /* the key of a field or a label, or NULL */
    uint32_t *values;    /* by function, marker, event or set of labels; or NULL */
    GPtrArray *texts;    /* by value, for what has no id; the first is NULL, for none */
    GHashTable *numbers; /* a text -> its value */
} Key;

/* What all levels of one table share. */
typedef struct {
    HlSnapshot *snapshot;
    const HlProfile *profile;
    Source source;
    bool of_scopes; /* the samples are pieces of scopes */
    guint n_keys;
    Key *keys;
    const char *left_out; /* the title of a key that these items lack, or NULL */
    guint n_figures;
    Figure *figures;
    guint n_measured; /* those that have a series */
    guint n_series;
    Series *series;

    /* For SOURCE_EVENTS. */
    const HlEventLog *log;
    const HlEventKind *kind; /* NULL if the trace lacks it */
    GArray *events;          /* HlEventId, those that the filter keeps */
    GStringChunk *texts;
} Pivot;

void keys_list(HlSnapshot *snapshot, HlChoices *choices);
char *keys_check(const char *list);

/* NULL if it was cancelled. */
Pivot *pivot_new(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable);
Pivot *pivot_ref(Pivot *pivot);
void pivot_unref(Pivot *pivot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pivot, pivot_unref)

const char *key_get_title(const Key *key);

/* The value of a text, which may be NULL and must outlast the key. */
uint32_t key_number_text(Key *key, const char *text);

static inline HlEventId pivot_get_event(const Pivot *pivot, uint32_t index)
{
    return g_array_index(pivot->events, HlEventId, index);
}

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
    uint32_t heaviest; /* the index of an item */
    uint32_t place;    /* of its measures among the level's */
    int64_t total;
    int64_t min;
    int64_t max;
} Row;

typedef struct {
    Pivot *pivot;
    guint key;        /* the index of its own */
    Row *ancestors;   /* one for each earlier key */
    GBytes *items;    /* Item, in order of value; the levels of one stack share them */
    GBytes *weights;  /* int64_t, for each of those that is no marker */
    GArray *rows;     /* Row, by their first figure, largest first */
    GArray *measures; /* double, `n_measured` for each row */
    GArray *counted;  /* double, the weights of the row being made; or NULL if none is ranked */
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

/* --- fields.c --- */

/* The keys of the fields that go with the chosen kind of event, or without one, with markers. */
GPtrArray *fields_list(HlSnapshot *snapshot, const HlChoices *choices, bool only_numbers);

/* PREFIX:FIELD. A comma would end it, so that is escaped as in a URI. */
char *field_dup_choice(const char *prefix, const char *field);

/* The field's index, or HL_NONE. */
uint32_t marker_find_field(const HlMarker *marker, const char *key);

void fields_measure_markers(Pivot *pivot);

/* Fills in the events, and the values of all keys and series. Returns false if it was cancelled. */
bool fields_read_events(Pivot *pivot, GCancellable *cancellable);

/* --- figures.c --- */

void figures_list(HlSnapshot *snapshot, HlChoices *choices);
void figures_parse(Pivot *pivot, const char *list);
void series_set(Series *series, uint32_t index, double value, HlUnit unit);

/* Fills in the measures of the row that has these items, and which counted in `weights`. */
void figures_measure(const Pivot *pivot, const Item *items, uint32_t count, GArray *weights,
                     double *measures);

HlColumnType figure_get_type(const Pivot *pivot, const Figure *figure);
void figure_add_column(const Pivot *pivot, const Figure *figure, HlTable *table);
void figure_describe(const Level *level, const Figure *figure, const Row *row, HlCell *cell);

/* --- steps.c --- */

/* See `list_steps` of HlRowSource. */
bool level_list_steps(const Level *level, const Row *row, HlSteps *steps);
