/* The options that a view, an importer, an exporter or a recorder declares. The hosts make controls
 * and flags from them, and check each value before the plugin sees it. */
#pragma once

#include <hotloupe/snapshot.h>

G_BEGIN_DECLS

typedef enum {
    HL_OPTION_SWITCH, /* "true" or "false"; it starts as "false" */
    HL_OPTION_CHOICE,
    HL_OPTION_NUMBER, /* from `smallest` to `largest`, with '.' as the decimal point */
    HL_OPTION_TEXT,
    HL_OPTION_LIST, /* one or more different choices in an order, joined by commas */
} HlOptionType;

typedef struct HlChoices HlChoices;

/* `label` is already translated. Both are copied. */
HL_API void hl_choices_add(HlChoices *choices, const char *value, const char *label);

/* The callbacks get no snapshot, but NULL, for an importer or a recorder. */
typedef struct {
    size_t size;
    const char *key; /* for a view or a recorder, also its flag on the command line */
    const char *label;
    HlOptionType type;
    const char *initial;
    void (*list_choices)(HlSnapshot *snapshot, HlChoices *choices); /* or suggestions for a text */
    double largest;                                                 /* for HL_OPTION_NUMBER */

    /* For a list; each may be NULL. The presets are whole values, to which the user adds others.
     * `check` returns NULL, or translated sentences on why these choices do not go together. */
    void (*list_presets)(HlSnapshot *snapshot, HlChoices *presets);
    char *(*check)(const char *value);

    /* For a text: it never names a file, a program or an address. Only then does `serve` take it
     * from a request. */
    bool is_plain_text;

    /* The window hides its control while this returns false. May be NULL. */
    bool (*applies)(HlSnapshot *snapshot);

    /* For HL_OPTION_NUMBER. */
    double smallest;
    bool is_whole;

    const char *description; /* one short sentence, or NULL */

    bool is_open; /* for a choice: the plugin also gets any other value, and judges it itself */
} HlOption;

/* The values of a plugin's options at one moment. */
typedef struct HlOptions HlOptions;

/* For a job, which may outlast its caller's. */
HL_API HlOptions *hl_options_ref(const HlOptions *options);
HL_API void hl_options_unref(HlOptions *options);

/* For the `list_choices` of a view's HL_OPTION_LIST: the options as they stand, so that it can
 * offer only what goes with them. With NULL, it must list all that the option may ever take. */
HL_API const HlOptions *hl_choices_get_options(const HlChoices *choices);

HL_API const char *hl_options_get_text(const HlOptions *options, const char *key);
HL_API bool hl_options_get_switch(const HlOptions *options, const char *key);
HL_API double hl_options_get_number(const HlOptions *options, const char *key);

G_END_DECLS
