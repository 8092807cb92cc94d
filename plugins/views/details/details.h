/* The details in the window. view.c arranges the figures in lines and takes the input; draw.c draws
 * them, and words.c has their text. */
#pragma once

#include "figures.h"

enum {
    PADDING = 14,
    FOOTER_HEIGHT = 48,
};

typedef enum {
    LINE_TITLE,
    LINE_NOTICE, /* says that the figures are one call path's */
    LINE_CARDS,
    LINE_VERDICT, /* on whether the total changed */
    LINE_HEADING,
    LINE_ENTRY,
    LINE_MORE,
    LINE_FACT,      /* of a marker: one of the facts below, or past them a field */
    LINE_RECORDING, /* one of the facts of the recording */
    LINE_BUTTON,    /* these stand side by side in the footer, and do not scroll */
} LineKind;

/* Headings besides those of the lists. */
#define FIELDS N_LISTS
#define RECORDING ((ListId)(N_LISTS + 1))

enum {
    FACT_START,
    FACT_END,
    FACT_DURATION,
    FACT_THREAD,
    FACT_FIRST_FIELD,
};

typedef struct {
    LineKind kind;
    ListId list;
    guint index; /* of the entry, the fact or the action; for LINE_MORE, how many are left out */
    double y;
    double height;
} Line;

typedef struct {
    HlView *view;
    Figures *figures; /* NULL until the first arrive */
    GArray *lines;    /* Line */
    bool is_open[N_LISTS];
    bool has_footer;
    guint cursor; /* a line, or HL_NONE */
    char *detail; /* of the last hit */
    char *speech;
} Details;

/* Each has a button. */
extern const HlAction *const details_actions[];

void *details_create(HlView *view);
void details_destroy(void *state);
void details_update(void *state, HlChanges changes);
void details_draw(void *state, HlCanvas *canvas);
bool details_handle_event(void *state, const HlEvent *event);
void details_hit_test(void *state, double x, double y, HlHit *hit);
void details_get_focus(void *state, HlHit *hit);
void details_activate(void *state, const char *action);

/* In the viewport. */
HlRect details_get_rect(const Details *self, const Line *line);

const char *details_get_heading(const Figures *figures, ListId list);
char *details_dup_entry_name(const Figures *figures, ListId list, HlSubject subject);
char *details_dup_more(guint hidden);
char *details_dup_verdict(const Figures *figures);

/* What the shares of a list are of. */
int64_t details_get_whole(const Figures *figures, ListId list);

/* The value may lie in `room`. */
HlField details_get_fact(const Figures *figures, const Line *line, HlLabel *room);

/* For a screen reader. NULL where the line's subject says it all. */
char *details_dup_speech(const Figures *figures, const Line *line);
