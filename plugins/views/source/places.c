/* See places.h. */
#include "places.h"

struct Places {
    const Listing *listing;
    GHashTable *parts_by_path; /* a plain path -> its part's index + 1 */
    GHashTable *files;         /* File, by the address of the recorded path */
    GHashTable *inclusions;    /* Inclusion, by function and file */
};

typedef struct {
    HlRowKey key;
    bool is_known;
    uint32_t part; /* or HL_NONE */
} File;

typedef struct {
    HlRowKey key;
    bool is_known;
    LineRange lines;
} Inclusion;

/* Each unit of a program spells a header in its own way, such as "src/../include/a.h". */
static char *dup_plain_path(const char *recorded)
{
    g_auto(GStrv) names = g_strsplit_set(recorded, "/\\", -1);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **name = names; *name; name++) {
        const char *last = kept->len > 0 ? kept->pdata[kept->len - 1] : "";
        if (g_str_equal(*name, "..") && *last && !g_str_equal(last, ".."))
            g_ptr_array_set_size(kept, (int)kept->len - 1);
        else if (!g_str_equal(*name, ".") && (**name || name == names))
            g_ptr_array_add(kept, *name);
    }
    g_ptr_array_add(kept, NULL);
    return g_strjoinv("/", (char **)kept->pdata);
}

Places *places_new(const Listing *listing)
{
    Places *self = g_new(Places, 1);
    *self = (Places){listing, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     hl_keyed_table_new(NULL), hl_keyed_table_new(NULL)};
    for (guint i = listing->parts->len; i > 0; i--) {
        const char *recorded = listing_get_part(listing, i - 1)->recorded;
        g_hash_table_insert(self->parts_by_path, dup_plain_path(recorded), GUINT_TO_POINTER(i));
    }
    return self;
}

void places_free(Places *places)
{
    g_hash_table_unref(places->parts_by_path);
    g_hash_table_unref(places->files);
    g_hash_table_unref(places->inclusions);
    g_free(places);
}

static uint32_t find_part(Places *self, const char *recorded)
{
    if (!recorded)
        return HL_NONE;
    File *file = hl_keyed_table_ensure(self->files, HL_ROW_KEY((uintptr_t)recorded), sizeof *file);
    if (file->is_known)
        return file->part;
    g_autofree char *plain = dup_plain_path(recorded);
    file->is_known = true;
    file->part = GPOINTER_TO_UINT(g_hash_table_lookup(self->parts_by_path, plain)) - 1;
    /* If the function itself has the file in two spellings, each is a part. */
    for (guint i = file->part; i < self->listing->parts->len; i++) {
        if (g_str_equal(listing_get_part(self->listing, i)->recorded, recorded))
            return file->part = i;
    }
    return file->part;
}

uint32_t places_find_line(Places *self, const HlLocation *place)
{
    uint32_t part = place->line ? find_part(self, place->file) : HL_NONE;
    return part == HL_NONE ? HL_NONE : listing_find_line(self->listing, part, place->line);
}

bool places_has_definition(Places *self, HlFunctionId function)
{
    const HlSnapshot *snapshot = hl_code_get_snapshot(self->listing->code);
    return find_part(self, hl_snapshot_get_function(snapshot, function)->file) == 0;
}

/* --- Included files --- */

/* The lines of the first file that a function has; none if `first` is 0. */
static Span find_function(Places *self, HlFunctionId id)
{
    const HlCode *code = self->listing->code;
    const Part *part = listing_get_part(self->listing, 0);
    if (id == hl_code_get_function(code))
        return part->function;
    const HlFunction *function = hl_snapshot_get_function(hl_code_get_snapshot(code), id);
    Span found = {0, 0};
    if (!places_has_definition(self, id))
        return found;
    for (guint i = 0; i < part->text->functions->len; i++) {
        Span span = g_array_index(part->text->functions, Span, i);
        found = span_holds(span, function->line) ? span : found;
    }
    return found;
}

static bool is_inclusion(const char *line)
{
    line += strspn(line, " \t");
    return *line == '#' ? g_str_has_prefix(line + 1 + strspn(line + 1, " \t"), "include")
                        : !g_str_has_prefix(line, "//") && strstr(line, "include!(");
}

static bool names_file(const char *line, const char *name)
{
    for (const char *at = line + 1; *name && (at = strstr(at, name)); at++) {
        char after = at[strlen(name)];
        if (strchr("\"</\\", at[-1]) && (after == '"' || after == '>'))
            return true;
    }
    return false;
}

static void extend(LineRange *range, uint32_t line)
{
    *range = (LineRange){MIN(range->first, line), line};
}

/* A file that no line names comes in through one of the others, or through a macro. */
static LineRange search_inclusions(const Listing *listing, Span function, const char *name)
{
    const Text *text = listing_get_part(listing, 0)->text;
    LineRange named = {HL_NONE};
    LineRange any = {HL_NONE};
    for (uint32_t number = function.first;
         number > 0 && number <= MIN(function.last, text_count_lines(text)); number++) {
        size_t length = 0;
        const char *bytes = text_get_line(text, number, &length);
        g_autofree char *line = g_strndup(bytes, length);
        uint32_t index = is_inclusion(line) ? listing_find_line(listing, 0, number) : HL_NONE;
        if (index == HL_NONE)
            continue;
        extend(&any, index);
        if (names_file(line, name))
            extend(&named, index);
    }
    return named.first == HL_NONE ? any : named;
}

LineRange places_find_inclusion(Places *self, const HlLocation *place)
{
    if (!place->file || !listing_get_part(self->listing, 0)->text ||
        find_part(self, place->file) == 0)
        return (LineRange){HL_NONE};
    Inclusion *inclusion = hl_keyed_table_ensure(
        self->inclusions, HL_ROW_KEY(place->function, (uintptr_t)place->file), sizeof *inclusion);
    if (!inclusion->is_known)
        inclusion->lines = search_inclusions(self->listing, find_function(self, place->function),
                                             hl_path_get_last_part(place->file));
    inclusion->is_known = true;
    return inclusion->lines;
}
