/* Reads the JavaScript in which a dump holds its data, and never runs it. All of it is assignments
 * of numbers, strings, arrays, names and calls. */
#pragma once

#include <hotloupe/types.h>

typedef struct Value {
    double number; /* or NAN */
    char *text;    /* of a string, a name or the function that is called; or NULL */
    GArray *items; /* Value: of an array, or the arguments of a call; or NULL */
} Value;

void value_clear(void *value);

static inline guint value_count(const Value *value)
{
    return value->items ? value->items->len : 0;
}

/* Past the end it is a value that is nothing. */
const Value *value_at(const Value *value, guint index);

/* "" for what has none. */
static inline const char *value_get_text(const Value *value)
{
    return value->text ? value->text : "";
}

/* Reads "var NAME = VALUE;" or "NAME[INDEX] = VALUE;" from text that ends in a NUL, and moves `*at`
 * past it. Returns the name, or NULL if no such statement is there. The value's memory is taken
 * from
 * `*room`, in bytes; when that is below zero, reading stops. */
char *script_read_statement(const char **at, Value *value, int64_t *room);
