/* Gives a Java method one name, whichever tool wrote it down:
 *
 *     Ljava/util/Map;::get                          perf-map-agent; folded stacks have ":::"
 *     Ljava/util/Map;get(Ljava/lang/Object;)I       a jitdump, with the JVM's descriptor
 *     java/util/Map.get                             async-profiler
 *     int java.util.Map.get(java.lang.Object)       the JDK's own map, perf, and Android
 */
#include "symbols/demangle.h"

#include <stdbool.h>
#include <string.h>

#define WORD "[\\w$\\x80-\\xff]++"
#define PACKAGE "(?:[a-z][\\w$]*+/)"
#define CLASS                                                                                      \
    "[A-Z$][\\w$+\\x80-\\xff-]*+(?:[./]0x[0-9a-f]++|/[0-9]++)?" /* a hidden one has an id */
#define METHOD "(?<method>(?:<init>|<clinit>|[\\w$\\x80-\\xff-]++))"
#define DESCRIPTOR "(?:\\((?<descriptor>[^()]*+)\\)[\\w$/;\\[]++)?"

/* Without its "L" and ";", a script's path such as "src/App.js" has the shape of a method. */
#define NO_FILE                                                                                    \
    "(?!(?:[cm]?[jt]sx?|py|rb|php|lua|vue|svelte|[ch](?:pp)?|cc|cs|rs|go|swift|java|kt|dll|so)$)"

static const char *const shapes[] = {
    "^L(?<class>[^;:()\\s]++)(?:;::|;\\.|;|:::)" METHOD DESCRIPTOR "$",
    "^(?<class>" PACKAGE "++" CLASS ")(?:\\." NO_FILE "|:::?)" METHOD DESCRIPTOR "$",
    "^(?:void|boolean|byte|char|short|int|long|float|double|(?:" WORD
    "\\.)*+[A-Z][\\w$]*+)(?:\\[\\])*+ "
    "(?<class>(?:[\\w$+/\\x80-\\xff-]++\\.(?=[^(]*\\.))*+[\\w$+/\\x80-\\xff-]++)\\." METHOD
    "(?<parameters>\\([^()]*+\\))$",
};

enum {
    LONGEST_NAME = 4096
};

/* "[ILjava/lang/String;" becomes "(int[], java.lang.String)". */
static bool append_parameters(GString *text, const char *descriptor)
{
    static const char codes[] = "BCDFIJSZ";
    static const char *const types[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    g_string_append_c(text, '(');
    for (const char *at = descriptor; *at; at++) {
        g_string_append(text, at > descriptor ? ", " : "");
        size_t n_dimensions = strspn(at, "[");
        at += n_dimensions;
        const char *end = *at == 'L' ? strchr(at, ';') : NULL;
        const char *code = *at ? strchr(codes, *at) : NULL;
        if (!end && !code)
            return false;
        if (code)
            g_string_append(text, types[code - codes]);
        for (; end && ++at < end;)
            g_string_append_c(text, *at == '/' ? '.' : *at);
        while (n_dimensions-- > 0)
            g_string_append(text, "[]");
    }
    g_string_append_c(text, ')');
    return true;
}

static char *spell_method(const GMatchInfo *match)
{
    g_autofree char *class = g_match_info_fetch_named(match, "class");
    g_autofree char *method = g_match_info_fetch_named(match, "method");
    g_autofree char *descriptor = g_match_info_fetch_named(match, "descriptor");
    g_autofree char *parameters = g_match_info_fetch_named(match, "parameters");
    g_autoptr(GString) text = g_string_new(g_strdelimit(class, "/", '.'));
    g_string_append_printf(text, ".%s%s", method, parameters ? parameters : "");
    bool has_descriptor = !parameters && strchr(g_match_info_get_string(match), '(');
    if (has_descriptor && !append_parameters(text, descriptor ? descriptor : ""))
        return NULL;
    return g_strdup(text->str);
}

char *hl_demangle_java(const char *name)
{
    static GRegex *regexes[G_N_ELEMENTS(shapes)];
    const bool may_fit[] = {name[0] == 'L', strchr(name, '/'),
                            strchr(name, ' ') && strchr(name, '.') && g_str_has_suffix(name, ")")};
    for (size_t i = 0; i < G_N_ELEMENTS(shapes); i++) {
        if (!may_fit[i] || strlen(name) > LONGEST_NAME)
            continue;
        if (g_once_init_enter(&regexes[i]))
            g_once_init_leave(&regexes[i],
                              g_regex_new(shapes[i], G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(regexes[i], name, 0, &match))
            return spell_method(match);
    }
    return NULL;
}
