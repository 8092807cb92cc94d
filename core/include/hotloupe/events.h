/* The events of a trace, one by one: all that a recorder logged, whether or not it became a sample
 * or a marker. There may be many millions, so a profile keeps an index and their bytes, and their
 * fields are decoded when they are asked for. In a format that logs nothing else, the markers are
 * the events.
 *
 * A *layout* is text that says how to read an event's bytes, which are little-endian and packed:
 *
 *     "Size:u32/bytes Mode:u8<0=Read,1=Write> _:u16 Count:u16 Points:{X:f32 Y:f32}[$Count]"
 *
 * Each field is NAME:TYPE, and a field named _ is skipped. In names, %XX stands for a byte, as in a
 * URL. Fields are read up to the first that the bytes lack, so one layout serves the versions of an
 * event that only append to it. docs/event-plugins.md lists the types. */
#pragma once

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>

G_BEGIN_DECLS

typedef uint32_t HlEventId;
typedef uint32_t HlEventKindId;

typedef enum {
    HL_VALUE_TEXT,
    HL_VALUE_SIGNED,
    HL_VALUE_UNSIGNED,
    HL_VALUE_REAL,
    HL_VALUE_BOOLEAN,
} HlValueType;

typedef struct {
    const char *key;
    HlValueType type;
    HlUnit unit;
} HlEventField;

/* The events of one provider and name, in all their versions. */
typedef struct {
    size_t size;
    const char *provider;
    const char *name;
    uint32_t count;
    bool has_durations;
    uint32_t n_fields;
    const HlEventField *fields; /* that any of them may have, with a type that suits them all */
} HlEventKind;

/* In order of time. Each column has `count` values. An event may lie before 0 or past the profile's
 * duration, such as one that lists the processes when a recording starts. */
typedef struct {
    size_t size;

    /* The trace has events, but they were not asked for, so there are none here. See
     * HL_VIEW_WANTS_EVENTS. */
    bool is_unread;

    uint32_t count;
    const int64_t *time_ns;
    const int64_t *duration_ns; /* -1 if it has none. A Start event lasts until its Stop */
    const HlEventKindId *kind;
    const HlProcessId *process; /* or HL_NONE, as in the next two */
    const HlThreadId *thread;
    const HlStackId *stack;

    uint32_t n_kinds;
    const HlEventKind *const *kinds;
} HlEventLog;

HL_API const HlEventLog *hl_profile_get_events(const HlProfile *profile);

/* The kind named NAME or PROVIDER/NAME, or HL_NONE. Of namesakes, it is the one with most events.
 */
HL_API HlEventKindId hl_event_log_find_kind(const HlEventLog *log, const char *name);

/* The shorter of those two names that finds just this kind. */
HL_API char *hl_event_log_dup_kind_name(const HlEventLog *log, HlEventKindId kind);

/* In the metric "event:KIND", each event of a kind is a sample that weighs 1. In "event:KIND:FIELD"
 * it weighs that field's number, or its "duration". A profile has those that the user asked for. */
#define HL_EVENT_METRIC_PREFIX "event:"

/* --- Fields --- */

typedef struct {
    const char *key;
    const char *text; /* whatever its type; a number is spelled as in C */
    HlValueType type;
    HlUnit unit;
    int64_t integer; /* of HL_VALUE_UNSIGNED, its bits */
    double real;     /* of any number */
} HlValue;

static inline bool hl_value_type_is_number(HlValueType type)
{
    return type == HL_VALUE_SIGNED || type == HL_VALUE_UNSIGNED || type == HL_VALUE_REAL;
}

/* Decodes events, on one thread at a time. What it returns lasts until its next call, but for the
 * keys, which last as long as the log or the layout. */
typedef struct HlEventReader HlEventReader;

HL_API HlEventReader *hl_event_reader_new(void);
HL_API void hl_event_reader_free(HlEventReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlEventReader, hl_event_reader_free)

HL_API const HlValue *hl_event_reader_read(HlEventReader *reader, const HlEventLog *log,
                                           HlEventId event, uint32_t *count);

/* The first of those values that has this key, or NULL. */
HL_API const HlValue *hl_event_reader_find(const HlEventReader *reader, const char *key);

/* An event in the form of a marker, in one block for g_free(). Its thread may be HL_NONE. */
HL_API HlMarker *hl_event_log_dup_marker(const HlEventLog *log, HlEventId event);

/* --- Layouts --- */

#define HL_MAX_LAYOUT_BYTES (256 << 10)

/* For an importer that needs some fields itself. A layout ends before its first wrong field. */
typedef struct HlLayout HlLayout;

HL_API HlLayout *hl_layout_new(const char *text, uint32_t pointer_size);
HL_API void hl_layout_free(HlLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlLayout, hl_layout_free)

/* Whether all of its text was understood. */
HL_API bool hl_layout_is_whole(const HlLayout *layout);

HL_API const HlValue *hl_event_reader_decode(HlEventReader *reader, const HlLayout *layout,
                                             HlCursor bytes, uint32_t *count);

/* Appends a name from a trace to the text of a layout, so that it stays a name. */
HL_API void hl_layout_append_name(GString *layout, const char *name);

/* --- Decoders: what a plugin knows of the events that a trace does not describe --- */

typedef enum {
    HL_EVENT_INSTANT,
    HL_EVENT_START,
    HL_EVENT_STOP,
} HlEventPhase;

/* Descriptions lie in arrays, so this struct never grows. */
typedef struct {
    uint32_t id;      /* for a classic provider, its opcode */
    uint32_t version; /* it holds from this one on, until another takes over */
    const char *name; /* such as "Request/Start" */
    const char *layout;
} HlEventDescription;

typedef struct {
    size_t size;
    const char *id;
    const char *provider;             /* its name */
    const char *guid;                 /* in lower case and without braces; or NULL */
    const HlEventDescription *events; /* ending in one without a name */
} HlEventDecoder;

/* What the decoders know of an event, or NULL. `provider` is a GUID or a name. If any decoder has
 * that provider, `name` gets its name. */
HL_API const HlEventDescription *hl_builder_describe_event(HlBuilder *builder, const char *provider,
                                                           uint32_t id, uint32_t version,
                                                           const char **name);

/* --- For importers. None of this is for a live trace. --- */

/* Says that the trace has a log of events, and returns whether all of them are wanted. If not, the
 * importer adds only those that are to be markers. */
HL_API bool hl_builder_offer_events(HlBuilder *builder);

/* Whether nobody will look at markers, counters or I/O, so that costly ones may be left out. The
 * trace must still span the same time. */
HL_API bool hl_builder_wants_only_samples(HlBuilder *builder);

typedef enum {
    HL_MARK_NOTHING,
    HL_MARK_SPANS, /* a Start and its Stop become one marker, with the fields of both */
    HL_MARK_ALL,   /* and every other event becomes one too */
} HlEventMarking;

/* What many events share. */
typedef struct {
    size_t size;
    const char *provider;
    const char *name;
    const char *layout; /* NULL shows the bytes */
    uint32_t pointer_size;

    /* A Stop ends the last Start of the same provider, `span` and activity, or without an activity,
     * of the same thread. */
    HlEventPhase phase;
    const char *span; /* NULL is the name without its ending "Start" or "Stop" */
    HlEventMarking marking;
} HlEventForm;

typedef uint32_t HlEventFormId;
HL_API HlEventFormId hl_builder_add_event_form(HlBuilder *builder, const HlEventForm *form);

typedef struct {
    size_t size;
    HlEventFormId form;
    int64_t time_ns;
    int64_t duration_ns; /* or 0 */
    HlProcessId process; /* or HL_NONE, as in the next two. A thread brings its own */
    HlThreadId thread;
    HlStackHandle stack;
    uint64_t activity; /* any number that tells it from others, or 0 */
    HlCursor bytes;
} HlLoggedEvent;

/* In any order of time. Events stretch only a trace that has nothing else, and their markers are
 * cut to it. */
HL_API void hl_builder_add_event(HlBuilder *builder, const HlLoggedEvent *event);

G_END_DECLS
