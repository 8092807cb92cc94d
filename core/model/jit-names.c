/* Takes apart the names of runtimes.h:
 *
 *     JS:*render /app/page.js:12:7                                    Node
 *     py::Cart.total:/app/cart.py                                     Python
 *     instance int32 [shop] Shop.Cart::Total(int32)[OptimizedTier1]   .NET
 */
#include <hotloupe/runtimes.h>

#include <string.h>

enum {
    LONGEST_NAME = 8192
};

/* Copies the texts behind it. */
static HlJitName *pack(HlJitName model)
{
    const char **texts[] = {&model.name, &model.module, &model.tier, &model.file};
    size_t size = sizeof model;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        size += *texts[i] ? strlen(*texts[i]) + 1 : 0;
    HlJitName *packed = g_malloc(size);
    char *next = (char *)(packed + 1);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        const char *text = *texts[i];
        *texts[i] = text ? next : NULL;
        next = text ? g_stpcpy(next, text) + 1 : next;
    }
    *packed = model;
    return packed;
}

/* The groups of a match, after the whole of it; or NULL. */
static GStrv take_apart(GRegex **regex, const char *pattern, const char *text)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(*regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}

static const char *name_v8_tier(char mark)
{
    return mark == '~'   ? "interpreted"
           : mark == '^' ? "Sparkplug"
           : mark == '+' ? "Maglev"
           : mark == '*' ? "TurboFan"
                         : NULL;
}

/* Both a name, such as "get size", and a path may have spaces. */
static HlJitName *parse_v8(const char *text)
{
    static GRegex *of_script;
    static GRegex *of_engine;
    g_auto(GStrv) parts =
        take_apart(&of_script,
                   "^(?:JS|LazyCompile|Function|InterpretedFunction|Eval|Script):([~^+*]?)'?(.*?) "
                   "((?:/|[a-z]+:|[A-Z]:\\\\).*?|\\S*?):(\\d{1,9})(?::(\\d{1,9}))?()$",
                   text);
    if (!parts) {
        parts =
            take_apart(&of_engine, "^(?:Builtin|BytecodeHandler|Handler|Stub|RegExp)[:.]", text);
        return parts ? pack((HlJitName){HL_RUNTIME_NODE, text}) : NULL;
    }
    g_autofree char *path = g_filename_from_uri(parts[3], NULL, NULL);
    g_autofree char *anonymous = g_strdup_printf("(anonymous:%s)", parts[4]);
    const char *file = path ? path : *parts[3] ? parts[3] : NULL;
    return pack((HlJitName){HL_RUNTIME_NODE, *parts[2] ? parts[2] : anonymous,
                            file ? file : "[eval]", name_v8_tier(*parts[1]), file,
                            (uint32_t)g_ascii_strtoull(parts[4], NULL, 10),
                            (uint32_t)g_ascii_strtoull(parts[5], NULL, 10)});
}

static HlJitName *parse_python(const char *text)
{
    static GRegex *shape;
    g_auto(GStrv) parts = take_apart(&shape, "^py::([^:]+):(.+)$", text);
    return parts ? pack((HlJitName){HL_RUNTIME_PYTHON, parts[1], parts[2], .file = parts[2]})
                 : NULL;
}

/* A type is spelled "class [Assembly]Name". Only the method's own assembly has a space after it. */
static HlJitName *parse_dotnet(const char *text)
{
    static GRegex *of_method;
    static GRegex *of_stub;
    static GRegex *noise;
    g_auto(GStrv) parts = take_apart(
        &of_method, " \\[([^\\[\\] ]+)\\] ([^:]+)::([^(]+)(\\(.*\\))(?:\\[(\\w+)\\])?()$", text);
    if (!parts) {
        parts = take_apart(&of_stub, "^stub(?:<\\d+>)? \\w+<(.+)>$", text);
        g_autofree char *name = parts ? g_strconcat("stub ", parts[1], NULL) : NULL;
        return parts ? pack((HlJitName){HL_RUNTIME_DOTNET, name}) : NULL;
    }
    if (g_once_init_enter(&noise))
        g_once_init_leave(&noise, g_regex_new("\\b(?:class|valuetype) (?:\\[[^\\]]+\\])?",
                                              G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    g_autofree char *parameters = g_regex_replace_literal(noise, parts[4], -1, 0, "", 0, NULL);
    g_autofree char *name = g_strconcat(parts[2], ".", parts[3], parameters, NULL);
    g_autofree char *module = g_strconcat(parts[1], ".dll", NULL);
    return pack((HlJitName){HL_RUNTIME_DOTNET, name, module, *parts[5] ? parts[5] : NULL});
}

HlJitName *hl_jit_name_parse(const char *text)
{
    if (strlen(text) > LONGEST_NAME)
        return NULL;
    HlJitName *name = parse_python(text);
    name = name ? name : parse_v8(text);
    return name ? name : parse_dotnet(text);
}
