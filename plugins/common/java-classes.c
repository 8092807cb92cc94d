/* See java-classes.h. The log is that of -Xlog:class+load, without decorations:
 *
 *     shop.Cart source: file:/app/shop%201.jar
 *     org.lib.Pool source: jar:file:/app/all.jar!/BOOT-INF/lib/pool.jar!/
 *     java.sql.Date source: jrt:/java.sql
 *     java.lang.Object source: shared objects file
 */
#include "java-classes.h"

#define SEPARATOR " source: "

enum {
    MOST_HOMES = 10000
};

struct JavaClasses {
    GStringChunk *texts;
    GHashTable *by_class; /* -> its home */
    GHashTable *seen;     /* the homes */
    GPtrArray *homes;
};

/* The JVM names no place for a class from its shared archive, or for one that was made at run time.
 * The archive that comes with the JDK is of these two modules. */
static const char *guess_home(const char *class)
{
    if (g_str_has_prefix(class, "java.util.logging."))
        return "jrt:/java.logging";
    bool is_base = g_str_has_prefix(class, "java.") || g_str_has_prefix(class, "sun.") ||
                   g_str_has_prefix(class, "jdk.internal.");
    return is_base ? "jrt:/java.base" : NULL;
}

static char *dup_home(const char *class, const char *source)
{
    const char *path = strchr(source, '/');
    if (*source == '/' || g_str_has_prefix(source, "jrt:/"))
        return g_strdup(source);
    if (!path || path[-1] != ':')
        return g_strdup(guess_home(class));
    char *home = g_uri_unescape_string(path, NULL);
    for (size_t end = home ? strlen(home) : 0; end > 1 && strchr("/!", home[end - 1]);)
        home[--end] = '\0';
    return home;
}

/* Where several loaders have a class of one name, the first counts. */
static void add_line(JavaClasses *self, char *line)
{
    char *separator = strstr(line, SEPARATOR);
    if (!separator)
        return;
    *separator = '\0';
    g_autofree char *text = dup_home(line, separator + strlen(SEPARATOR));
    if (!text || g_hash_table_contains(self->by_class, line))
        return;
    char *home = g_hash_table_lookup(self->seen, text);
    if (!home && self->homes->len < MOST_HOMES && g_utf8_validate(text, -1, NULL)) {
        home = g_string_chunk_insert(self->texts, text);
        g_hash_table_add(self->seen, home);
        g_ptr_array_add(self->homes, home);
    }
    g_hash_table_insert(self->by_class, g_string_chunk_insert(self->texts, line), home);
}

JavaClasses *java_classes_read(HlSource *log)
{
    JavaClasses *self = g_new(JavaClasses, 1);
    *self = (JavaClasses){g_string_chunk_new(64 << 10), g_hash_table_new(g_str_hash, g_str_equal),
                          g_hash_table_new(g_str_hash, g_str_equal), g_ptr_array_new()};
    g_ptr_array_add(self->homes, (void *)JAVA_OWN_HOME);
    g_autoptr(HlLineReader) reader = hl_line_reader_new(log);
    for (char *line; (line = hl_line_reader_next(reader, NULL, NULL));)
        add_line(self, line);
    return self;
}

void java_classes_free(JavaClasses *self)
{
    g_string_chunk_free(self->texts);
    g_hash_table_unref(self->by_class);
    g_hash_table_unref(self->seen);
    g_ptr_array_unref(self->homes);
    g_free(self);
}

const GPtrArray *java_classes_get_homes(const JavaClasses *self)
{
    return self->homes;
}

/* A lambda, such as "Cart$$Lambda$1/0x7f00", goes with the class in which it was written. */
const char *java_classes_find_home(const JavaClasses *self, const char *method)
{
    const char *space = strchr(method, ' ');
    g_autofree char *class = space ? g_strndup(space + 1, strcspn(space + 1, "(")) : NULL;
    char *end = class ? strrchr(class, '.') : NULL;
    if (!end)
        return JAVA_OWN_HOME;
    *end = '\0';
    end = strstr(class, "$$Lambda");
    if (end)
        *end = '\0';
    return g_hash_table_lookup(self->by_class, class);
}
