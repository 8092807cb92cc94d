/* A view's rows and columns. Core draws any table in the window, with sorting and selection, and
 * prints it as text, JSON, CSV, Markdown or HTML.
 *
 * A table is filled in on one thread. After that it does not change and any thread may read it. */
#pragma once

#include <hotloupe/analysis.h>
#include <hotloupe/compare.h>

G_BEGIN_DECLS

typedef struct HlTable HlTable;

typedef enum {
    HL_SUBJECT_NONE,
    HL_SUBJECT_FUNCTION,
    HL_SUBJECT_NODE,
    HL_SUBJECT_PROCESS,
    HL_SUBJECT_THREAD,
    HL_SUBJECT_RANGE, /* the selected time range; has no id */
    HL_SUBJECT_MARKER,
    HL_SUBJECT_MODULE,
    HL_SUBJECT_CATEGORY,
    HL_SUBJECT_COUNTER,
    HL_SUBJECT_EVENT, /* of hl_profile_get_events(), as is the next */
    HL_SUBJECT_EVENT_KIND,
} HlSubjectKind;

/* What a row or a spot in a picture stands for. The host makes tooltips and menus from it. */
typedef struct {
    HlSubjectKind kind;
    uint32_t id;
} HlSubject;

typedef enum {
    HL_COLUMN_TEXT,     /* `text`, or NULL for none */
    HL_COLUMN_INTEGER,  /* `number`, an id or the like, never grouped in thousands */
    HL_COLUMN_COUNT,    /* `number` */
    HL_COLUMN_WEIGHT,   /* `number`, in the snapshot's unit; shown with its share and a bar */
    HL_COLUMN_FUNCTION, /* `number`, an HlFunctionId or HL_NONE; shown with its colour and tags */
    HL_COLUMN_ACTIVITY, /* `number`, an HlFunctionId; a sparkline of when it ran; never printed */
    HL_COLUMN_TIME,     /* `number`, a moment in nanoseconds; sorts earliest first */
    HL_COLUMN_DURATION, /* `number`, in nanoseconds */
    HL_COLUMN_MARKER,   /* `number`, an HlMarkerId; shown by name, with its colour */
    HL_COLUMN_FIELDS,   /* `number`, an HlMarkerId; its fields, which in JSON are an object */
    HL_COLUMN_REAL,     /* `real`, or NAN for none */
    HL_COLUMN_AMOUNT,   /* `number`, in the snapshot's unit, but no part of its total: a mean */
    HL_COLUMN_BYTES,    /* `number` */
    HL_COLUMN_UNSIGNED, /* as HL_COLUMN_INTEGER, but `number` holds the bits of a uint64_t */
    HL_COLUMN_BOOLEAN,  /* `number` */

    /* `number`, an HlEventId; its fields, which in JSON are an object of typed values */
    HL_COLUMN_EVENT_FIELDS,
} HlColumnType;

typedef struct {
    size_t size;
    const char *text; /* must last as long as the table */
    int64_t number;
    double real;
    bool is_blank; /* it has no value, whatever its column: null in JSON */

    /* What people read in place of the value, such as its translation, or ""; or NULL. */
    const char *label;
} HlCell;

typedef enum {
    HL_ROW_HAS_CHILDREN = 1 << 0,
    HL_ROW_STARTS_OPEN = 1 << 1,
    HL_ROW_STARTS_HOT = 1 << 2, /* open, and so on down through each first child */
} HlRowFlags;

typedef struct HlSteps HlSteps;

/* The step is copied. */
HL_API void hl_steps_add(HlSteps *steps, const HlStep *step);

/* Rows that are computed when they are asked for. The callbacks run on any thread. */
typedef struct {
    size_t size;
    void (*get_cell)(void *data, uint32_t row, uint32_t column, HlCell *cell);
    HlSubject (*get_subject)(void *data, uint32_t row); /* may be NULL */
    GDestroyNotify free;                                /* may be NULL */

    /* A tree has all three of these. A key tells a row from its siblings, and should be the same
     * under another filter, so that the row stays open. The table of children is made on a worker,
     * heaviest row first. It adds no columns, since it has its parent's. */
    HlRowFlags (*get_flags)(void *data, uint32_t row);
    uint64_t (*get_key)(void *data, uint32_t row);
    HlTable *(*make_children)(void *data, uint32_t row);

    /* A weight column's cell under a snapshot with the same tree and another metric. Only
     * hl_table_add_other_metrics() needs it. */
    int64_t (*weigh)(void *data, uint32_t row, uint32_t column, const HlSnapshot *snapshot);

    /* Adds the filter steps that keep just this row's samples, for "Filter to This Row". Returns
     * false if there are none such. May be NULL. */
    bool (*list_steps)(void *data, uint32_t row, HlSteps *steps);

    /* The place in its function's code that is selected with a row. Its file must last as long as
     * the table. It may leave `spot` empty, and may be NULL. */
    void (*get_spot)(void *data, uint32_t row, HlSpot *spot);

    /* For hl_table_add_differences(). Returns false for a row that has none. It is called for each
     * cell, so it should be quick. May be NULL. */
    bool (*get_difference)(void *data, uint32_t row, HlDifference *difference);

    /* The range of time that is selected with a row. It may be empty, and this may be NULL. */
    HlTimeRange (*get_range)(void *data, uint32_t row);
} HlRowSource;

/* A table that stores its cells. It keeps a reference to the snapshot, which may be NULL if
 * its columns hold only text, integers and counts. */
HL_API HlTable *hl_table_new(HlSnapshot *snapshot);

/* A table that asks for them. */
HL_API HlTable *hl_table_new_lazy(HlSnapshot *snapshot, uint32_t n_rows, const HlRowSource *source,
                                  void *data);

HL_API HlTable *hl_table_ref(HlTable *table);
HL_API void hl_table_unref(HlTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlTable, hl_table_unref)

/* Add all columns before any row. `key` is for JSON and CSV; `title` is translated. Both are
 * copied. */
HL_API void hl_table_add_column(HlTable *table, const char *key, const char *title,
                                HlColumnType type);

/* Repeats the weight column `key` in the metrics that `choice`, a value of HL_WITH_OPTION, names.
 * Each gets the columns "KEY:METRIC" and "ratio:METRIC". Call it after adding all others. */
HL_API void hl_table_add_other_metrics(HlTable *table, const char *choice, const char *key);

/* Adds the columns "before", "after", "change", "relative", "noise" and "significant", and has the
 * window grey the rows that are not. Call it after adding those that `get_cell` serves. */
HL_API void hl_table_add_differences(HlTable *table);

/* For a stored table: start a row, then add its cells from the left. Text is copied. */
HL_API void hl_table_add_row(HlTable *table, HlSubject subject);
HL_API void hl_table_add_text(HlTable *table, const char *text);
HL_API void hl_table_add_labelled_text(HlTable *table, const char *text, const char *label);
HL_API void hl_table_add_number(HlTable *table, int64_t number);
HL_API void hl_table_add_real(HlTable *table, double real);
HL_API void hl_table_add_blank(HlTable *table);

/* These are for the row as a whole. See `get_difference` and `get_range`. */
HL_API void hl_table_set_difference(HlTable *table, const HlDifference *difference);
HL_API void hl_table_set_range(HlTable *table, HlTimeRange range);

/* For a stored table, in place of rows: a heading, and under it the rows of a table that adds no
 * columns. It takes that table over. Headings are not printed. */
HL_API void hl_table_add_section(HlTable *table, const char *title, HlTable *rows);

/* Leaves a column out of the window, where a heading or the like says the same. */
HL_API void hl_table_hide_column(HlTable *table, const char *key);

/* Leaves it out of printed text too, so that only programs get it. */
HL_API void hl_table_omit_column(HlTable *table, const char *key);

typedef enum {
    HL_ROOM_USUAL,
    HL_ROOM_WIDE,  /* its text is long, and worth reading whole */
    HL_ROOM_SPARE, /* the window shows it only if the others have room */
} HlColumnRoom;

HL_API void hl_table_set_column_room(HlTable *table, const char *key, HlColumnRoom room);

/* The column in which this table's rows open and close; by default its parent's, or the first. */
HL_API void hl_table_set_tree_column(HlTable *table, const char *key);

typedef enum {
    HL_TREE_OF_PATHS =
        1 << 0, /* keys are functions from the root down, so it opens to the selection */
    HL_TREE_PRINTED_WHOLE = 1 << 1, /* the command line opens every row unless told otherwise */
    /* Cells before a row's tree column repeat its ancestors', so only programs get them. Hidden
     * integer columns right after that one are ids, which follow the row's name. */
    HL_TREE_OF_GROUPS = 1 << 2,
} HlTreeFlags;

HL_API void hl_table_set_tree_flags(HlTable *table, HlTreeFlags flags);

/* Says that it lacks rows at its end. See hl_options_get_row_limit(). */
HL_API void hl_table_set_partial(HlTable *table);

/* Has the window draw a tree without sections as a flame graph. The column `key` gives the widths.
 * Children that add up to more than their row are cut off at its edge. */
HL_API void hl_table_show_as_flames(HlTable *table, const char *key);

/* Says that the rows come sorted by this column: text and times ascending, other numbers
 * descending. */
HL_API void hl_table_set_sorted_by(HlTable *table, const char *key);

/* A few words for the pane's header, such as "1,284 functions". */
HL_API void hl_table_set_status(HlTable *table, const char *status);

/* Sentences on what the rows lack. The window shows them in place of the status, and the command
 * line prints them beside the table. */
HL_API void hl_table_set_remark(HlTable *table, const char *remark);

/* Says that the options are wrong in a way that only the trace shows. The command line fails with
 * these sentences, and the window shows them. Add no rows. */
HL_API void hl_table_refuse_options(HlTable *table, const char *cause);

/* What the window says if there are no rows, in place of its words on having no samples. */
HL_API void hl_table_set_empty_message(HlTable *table, const char *title, const char *advice);

G_END_DECLS
