/* See source-paths.h and hotloupe-host/source-map.h. */
#include "code/source-paths.h"

#include "symbols/symbols-private.h"

#include <hotloupe-host/source-map.h>

static bool is_separator(char character)
{
    return character == '/' || character == '\\';
}

static bool has_drive(const char *text)
{
    return g_ascii_isalpha(text[0]) && text[1] == ':';
}

static char *dup_plain_text(const char *text, bool *is_url)
{
    const char *scheme = has_drive(text) ? NULL : g_uri_peek_scheme(text);
    *is_url = scheme != NULL;
    if (!scheme)
        return g_strdup(text);
    g_autofree char *url = g_strndup(text, strcspn(text, "?#"));
    g_autofree char *host = NULL;
    g_autofree char *path = g_filename_from_uri(url, &host, NULL);
    if (!path)
        return g_steal_pointer(&url);
    *is_url = false;
    return host && !g_str_equal(host, "localhost") ? g_strconcat("//", host, path, NULL)
                                                   : g_steal_pointer(&path);
}

void hl_recorded_path_init(HlRecordedPath *path, const char *text)
{
    path->text = dup_plain_text(text, &path->is_url);
    /* The URL of a Windows file leaves a '/' before the drive. */
    bool is_on_drive = has_drive(path->text + (path->text[0] == '/'));
    path->is_windows = is_on_drive || strchr(path->text, '\\');
    path->is_relative = !is_on_drive && !path->is_url && !is_separator(path->text[0]);
    path->parts = g_ptr_array_new_with_free_func(g_free);

    g_auto(GStrv) parts = g_strsplit_set(path->text, "/\\", -1);
    for (char **part = parts; *part; part++) {
        guint count = path->parts->len;
        bool is_up = g_str_equal(*part, "..");
        if (is_up && count > 0 && !g_str_equal(path->parts->pdata[count - 1], ".."))
            g_ptr_array_remove_index(path->parts, count - 1);
        else if (is_up ? path->is_relative : **part && !g_str_equal(*part, "."))
            g_ptr_array_add(path->parts, g_strdup(*part));
    }
}

void hl_recorded_path_clear(HlRecordedPath *path)
{
    g_clear_pointer(&path->text, g_free);
    g_clear_pointer(&path->parts, g_ptr_array_unref);
}

static bool is_same_name(const HlRecordedPath *path, const char *a, const char *b)
{
    return path->is_windows ? hl_names_match_in_any_case(a, b) : g_str_equal(a, b);
}

bool hl_recorded_path_starts_with(const HlRecordedPath *path, const HlRecordedPath *start)
{
    bool matches = path->is_relative == start->is_relative && start->parts->len <= path->parts->len;
    for (guint i = 0; matches && i < start->parts->len; i++)
        matches = is_same_name(path, path->parts->pdata[i], start->parts->pdata[i]);
    return matches;
}

char *hl_recorded_path_dup_under(const HlRecordedPath *path, guint first, const char *folder)
{
    char *result = g_canonicalize_filename(folder, NULL);
    for (guint i = first; i < path->parts->len; i++) {
        g_autofree char *parent = result;
        const char *part = path->parts->pdata[i];
        result = path->is_windows ? hl_folder_dup_child(parent, part)
                                  : g_build_filename(parent, part, NULL);
    }
    return result;
}

/* --- The map --- */

/* Takes off the names that both end in, but leaves each its root and its first folder. */
static void cut_common_end(const HlRecordedPath *path, char *from, char *to)
{
    while (*from) {
        char *from_name = (char *)hl_path_get_last_part(from);
        char *to_name = (char *)hl_path_get_last_part(to);
        bool is_first = from_name <= from + strspn(from, "/\\");
        if ((is_first && !path->is_relative) || to_name <= g_path_skip_root(to) ||
            !is_same_name(path, from_name, to_name))
            return;
        from_name[from_name > from ? -1 : 0] = '\0';
        to_name[-1] = '\0';
    }
}

GVariant *hl_source_map_learn(GVariant *map, const char *recorded, const char *path)
{
    g_auto(HlRecordedPath) old = {0};
    hl_recorded_path_init(&old, recorded);
    g_autofree char *from = g_utf8_make_valid(old.text, -1);
    g_autofree char *to = g_canonicalize_filename(path, NULL);
    cut_common_end(&old, from, to);
    g_autoptr(GVariant) learnt =
        g_variant_ref_sink(g_variant_new("(s^ay)", *from ? from : ".", to));

    GVariantBuilder pairs;
    g_variant_builder_init(&pairs, G_VARIANT_TYPE(HL_SOURCE_MAP_TYPE));
    g_variant_builder_add_value(&pairs, learnt);
    for (gsize i = 0; i < g_variant_n_children(map); i++) {
        g_autoptr(GVariant) pair = g_variant_get_child_value(map, i);
        if (!g_variant_equal(pair, learnt))
            g_variant_builder_add_value(&pairs, pair);
    }
    return g_variant_builder_end(&pairs);
}

void hl_symbolizer_set_source_map(HlSymbolizer *symbolizer, GVariant *map)
{
    HL_LOCK(&symbolizer->lock);
    g_autoptr(GVariant) before = symbolizer->source_map;
    symbolizer->source_map = g_variant_ref_sink(map);
    symbolizer->generation += before != NULL;
}
