/* Matches the names of functions against a profile's `drop_frames` and `keep_frames`. */
#include "pprof.h"

/* The patterns are meant for an engine that never backtracks, so their work needs a bound here. */
#define WHOLE_NAME_PATTERN "(*LIMIT_MATCH=100000)^(%s)$"

static GRegex *compile(Pruner *pruner, const char *pattern)
{
    if (!*pattern)
        return NULL;
    g_autofree char *whole = g_strdup_printf(WHOLE_NAME_PATTERN, pattern);
    GRegex *regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    pruner->has_failed |= !regex;
    return regex;
}

void pruner_init(Pruner *pruner, const char *drop_frames, const char *keep_frames)
{
    *pruner = (Pruner){0};
    pruner->drop = compile(pruner, drop_frames);
    pruner->keep = pruner->drop ? compile(pruner, keep_frames) : NULL;
}

void pruner_clear(Pruner *pruner)
{
    g_clear_pointer(&pruner->drop, g_regex_unref);
    g_clear_pointer(&pruner->keep, g_regex_unref);
}

/* pprof matches a name without its parameters, and without the dot that PowerPC puts before it. */
static char *copy_bare_name(const char *function)
{
    const char *name = function + (*function == '.');
    const char *end = name;
    while (*end) {
        if (g_str_has_prefix(end, "(anonymous namespace)") || g_str_has_prefix(end, "operator()"))
            end = strchr(end, ')');
        else if (*end == '(')
            break;
        end++;
    }
    return g_strndup(name, (gsize)(end - name));
}

static bool matches(Pruner *pruner, const GRegex *regex, const char *name)
{
    g_autoptr(GError) error = NULL;
    bool is_match = regex && g_regex_match_full(regex, name, -1, 0, 0, NULL, &error);
    pruner->has_failed |= error != NULL;
    return is_match;
}

bool pruner_drops(Pruner *pruner, const char *function)
{
    if (!pruner->drop || pruner->has_failed || !*function)
        return false;
    g_autofree char *name = copy_bare_name(function);
    return matches(pruner, pruner->drop, name) && !matches(pruner, pruner->keep, name) &&
           !pruner->has_failed;
}
