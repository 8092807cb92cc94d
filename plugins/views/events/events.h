/* The view of events. search.c finds those that the filter and the options keep, condition.c judges
 * their fields, and list.c makes the table of them. */
#pragma once

#include <hotloupe/hotloupe.h>

/* Terms on fields, all of which must hold: "Size>4096 Path~.dll". */
typedef struct Condition Condition;

/* `complaint` gets translated words if the text is wrong, and then the result is NULL. */
Condition *condition_new(const char *text, char **complaint);
void condition_free(Condition *condition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Condition, condition_free)
bool condition_is_empty(const Condition *condition);

/* Translated words on the first term that does not suit the fields of this kind, or of any kind if
 * it is HL_NONE; else NULL. */
char *condition_find_mistake(const Condition *condition, const HlEventLog *log, HlEventKindId kind);

/* Of the event that the reader has just read. */
bool condition_holds(const Condition *condition, const HlEventReader *reader, int64_t duration_ns);

/* `folded` is from g_utf8_casefold(). */
bool events_text_holds(const char *text, const char *folded);

typedef struct {
    HlSnapshot *snapshot;
    HlEventKindId kind; /* or HL_NONE */
    const char *text;
    const Condition *condition;
} Question;

/* HlEventId, in order. NULL if they are no longer wanted. */
GArray *events_search(const Question *question, GCancellable *cancellable);

/* With one kind, each of its fields is a column. */
HlTable *events_list_new(HlSnapshot *snapshot, GArray *events, HlEventKindId kind, bool has_stacks);
