/* Reads JSON from a source, a value at a time, on one thread. It builds no tree.
 *
 *     if (hl_json_enter_object(json))
 *         for (const char *key; (key = hl_json_next_key(json));)
 *             if (g_str_equal(key, "name"))
 *                 name = g_strdup(hl_json_read_string(json));
 *
 * A value that is left unread is skipped, and so is one of another type than was asked for. An
 * array or object that was entered must be read to its end. After a fault in the text, everything
 * reads as absent and every loop ends, so a parser need only ask hl_json_finish() at the end. */
#pragma once

#include <hotloupe/source.h>

G_BEGIN_DECLS

typedef struct HlJson HlJson;

typedef enum {
    HL_JSON_NONE, /* no value is due, or the text has a fault */
    HL_JSON_NULL,
    HL_JSON_BOOLEAN,
    HL_JSON_NUMBER,
    HL_JSON_STRING,
    HL_JSON_ARRAY,
    HL_JSON_OBJECT,
} HlJsonType;

/* Reads the one value in `length` bytes at `offset`. UINT64_MAX is all the rest. */
HL_API HlJson *hl_json_new(HlSource *source, uint64_t offset, uint64_t length);
HL_API void hl_json_free(HlJson *json);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlJson, hl_json_free)

/* Whether the text has had no fault so far. */
HL_API bool hl_json_check(HlJson *json, GError **error);

/* Skips what is left and checks that nothing follows. An error gives the byte offset and cause. */
HL_API bool hl_json_finish(HlJson *json, GError **error);

/* The type of the value that is due, which stays due. */
HL_API HlJsonType hl_json_peek(HlJson *json);

/* Where in the source the value that is due starts. */
HL_API uint64_t hl_json_get_offset(HlJson *json);

/* Goes past the value that is due, after which the offset is that of its end. */
HL_API void hl_json_skip(HlJson *json);

HL_API bool hl_json_enter_object(HlJson *json);
HL_API bool hl_json_enter_array(HlJson *json);

/* These make the next member's value due, or at the end leave the object or array and return NULL
 * or false. A key lasts until the next key is read. */
HL_API const char *hl_json_next_key(HlJson *json);
HL_API bool hl_json_next_item(HlJson *json);

/* It lasts until the next string is read; NULL for another type. It may not be valid UTF-8. */
HL_API const char *hl_json_read_string(HlJson *json);

/* Right to 15 digits, in any locale. true and false are 1 and 0; other types are NAN. */
HL_API double hl_json_read_number(HlJson *json);

/* A whole number from -2^63 to 2^64-1, exactly, with those past INT64_MAX wrapping round. Anything
 * else gives `fallback`. */
HL_API int64_t hl_json_read_integer(HlJson *json, int64_t fallback);

/* A string as it is, or any other value as JSON without spaces. It lasts as a string does. */
HL_API const char *hl_json_read_text(HlJson *json);

/* Many times faster than reading the items of an entered array one by one. They return how many
 * they read; fewer than `capacity` means that the array has ended, and has been left. An index is
 * HL_NONE for null or a negative number, and HL_NONE - 1 for anything else that is no index. */
HL_API size_t hl_json_read_numbers(HlJson *json, double *numbers, size_t capacity);
HL_API size_t hl_json_read_indices(HlJson *json, uint32_t *indices, size_t capacity);

/* Appends all the items of the array that is due to a GArray of double. */
HL_API void hl_json_append_numbers(HlJson *json, GArray *numbers);

/* For a probe: the keys of the outermost object, as far as `head` goes; NULL if it starts none. */
HL_API GStrv hl_json_list_keys(const uint8_t *head, size_t length);

/* Appends UTF-8 text in quotes, for a writer of JSON. */
HL_API void hl_json_append_string(GString *out, const char *text);

G_END_DECLS
