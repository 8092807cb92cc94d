/* See owners.h. */
#include "symbols/owners.h"

#include "model/profile-private.h"
#include "symbols/names.h"
#include "symbols/saved-sources.h"
#include "symbols/symbols-private.h"

#include <hotloupe-host/install.h>
#include <hotloupe-host/symbolizer.h>
#include <hotloupe/format.h>

#define FILE_NAME "owners.ini"
#define CHOSEN "Chosen"
#define CHOICES "Choices"

enum {
    MOST_RUST_FILES = 1000,
    MOST_RUST_BYTES = 1 << 20,
};

typedef enum {
    BY_FILE,
    BY_NAMESPACE,
    BY_MODULE,
    N_SUBJECTS,
} Subject;

typedef struct {
    bool is_mine;
    GPtrArray *globs[N_SUBJECTS]; /* GPatternSpec */
} Rule;

/* Which rule is the first to fit a text. Rules are in order of rank, and the installed one is last.
 */
typedef guint Rank;

struct HlCodeOwners {
    const HlProfile *profile;
    GArray *rules;     /* Rule */
    GHashTable *files; /* a path, by its pointer -> its Rank plus 1 */
    Rank *modules;
    GHashTable *derives; /* a path, by its pointer -> a set of its line numbers */
};

/* --- Rules --- */

static char *dup_plain(const char *path)
{
    return g_strdelimit(g_ascii_strdown(path, -1), "\\", '/');
}

static void rule_clear(void *data)
{
    for (int subject = 0; subject < N_SUBJECTS; subject++)
        g_ptr_array_unref(((Rule *)data)->globs[subject]);
}

static Rule *add_rule(HlCodeOwners *self, bool is_mine)
{
    Rule rule = {is_mine};
    for (int subject = 0; subject < N_SUBJECTS; subject++)
        rule.globs[subject] = g_ptr_array_new_with_free_func((GDestroyNotify)g_pattern_spec_free);
    g_array_append_val(self->rules, rule);
    return &g_array_index(self->rules, Rule, self->rules->len - 1);
}

static void add_glob(Rule *rule, Subject subject, const char *before, const char *text,
                     const char *after)
{
    g_autofree char *plain = subject == BY_NAMESPACE ? g_strdup(text) : dup_plain(text);
    g_autofree char *glob = g_strconcat(before, plain, after, NULL);
    g_ptr_array_add(rule->globs[subject], g_pattern_spec_new(glob));
}

static void add_choice(HlCodeOwners *self, const char *choice)
{
    Rule *rule = add_rule(self, *choice == '+');
    g_autofree char *text = g_strdup(choice + 1);
    bool is_namespace = g_str_has_suffix(text, "::") || g_str_has_suffix(text, ".");
    for (size_t end = strlen(text); end > 1 && strchr("/\\:.", text[end - 1]);)
        text[--end] = '\0';
    g_autofree char *path = *text == '/' ? g_canonicalize_filename(text, "/") : g_strdup(text);
    const char *lead = strchr("/\\", *text) || strchr(text, ':') ? "" : "*/";
    for (Subject subject = BY_FILE; subject <= BY_MODULE && !is_namespace; subject += BY_MODULE) {
        add_glob(rule, subject, lead, path, "");
        add_glob(rule, subject, lead, path, "/*");
    }
    add_glob(rule, BY_NAMESPACE, "", text, "::*");
    add_glob(rule, BY_NAMESPACE, "", text, ".*");
}

static void add_choices(HlCodeOwners *self, const char *const *choices)
{
    for (guint i = choices ? g_strv_length((char **)choices) : 0; i-- > 0;) {
        if (choices[i][0] && choices[i][1])
            add_choice(self, choices[i]);
    }
}

static void add_group(HlCodeOwners *self, GKeyFile *file, const char *group)
{
    static const char *const prefixes[N_SUBJECTS] = {"Files", "Namespaces", "Modules"};
    Rule *rule = add_rule(self, g_str_equal(group, "Mine"));
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; key && *key; key++) {
        g_auto(GStrv) globs = g_key_file_get_string_list(file, group, *key, NULL, NULL);
        for (Subject subject = 0; globs && subject < N_SUBJECTS; subject++) {
            for (char **glob = globs; *glob && g_str_has_prefix(*key, prefixes[subject]); glob++)
                add_glob(rule, subject, "", g_strstrip(*glob), "");
        }
    }
}

static char *dup_own_path(void)
{
    return g_build_filename(g_get_user_config_dir(), "hotloupe", FILE_NAME, NULL);
}

static GKeyFile *read_file(const char *path, GError **error)
{
    GKeyFile *file = g_key_file_new();
    g_key_file_load_from_file(file, path, G_KEY_FILE_KEEP_COMMENTS, error);
    return file;
}

bool hl_code_owners_remember(const char *choice, GError **error)
{
    g_autofree char *path = dup_own_path();
    g_autoptr(GError) failure = NULL;
    g_autoptr(GKeyFile) file = read_file(path, &failure);
    if (failure && !g_error_matches(failure, G_FILE_ERROR, G_FILE_ERROR_NOENT)) {
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", path);
        return false;
    }
    g_auto(GStrv) earlier = g_key_file_get_string_list(file, CHOSEN, CHOICES, NULL, NULL);
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (char **old = earlier; choice && old && *old; old++) {
        if (**old && !g_str_equal(*old + 1, choice + 1))
            g_ptr_array_add(kept, *old);
    }
    g_ptr_array_add(kept, (void *)choice);
    g_key_file_set_string_list(file, CHOSEN, CHOICES, (const char *const *)kept->pdata, kept->len);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_key_file_save_to_file(file, path, error);
}

static Rank find_rank(const HlCodeOwners *self, Subject subject, const char *text)
{
    size_t length = strlen(text);
    for (Rank rank = 0; rank < self->rules->len; rank++) {
        const GPtrArray *globs = g_array_index(self->rules, Rule, rank).globs[subject];
        for (guint i = 0; i < globs->len; i++) {
            if (g_pattern_spec_match(globs->pdata[i], length, text, NULL))
                return rank;
        }
    }
    return self->rules->len;
}

/* A compiler may record its own headers as "/usr/bin/../lib/gcc/...". A module may have no folder.
 */
static Rank rank_path(const HlCodeOwners *self, Subject subject, const char *path)
{
    g_autofree char *plain = dup_plain(path);
    g_autofree char *whole = *plain == '/' || subject == BY_MODULE
                                 ? g_canonicalize_filename(plain, "/")
                                 : g_strdup(plain);
    g_autofree char *rooted = g_strconcat("./", plain, NULL);
    return MIN(find_rank(self, subject, g_strdelimit(whole, "\\", '/')),
               *plain == '/' ? self->rules->len : find_rank(self, subject, rooted));
}

HlCodeOwners *hl_code_owners_new(const HlProfile *profile, const char *const *choices)
{
    uint32_t n_modules = hl_profile_count_modules(profile);
    HlCodeOwners *self = g_new(HlCodeOwners, 1);
    *self =
        (HlCodeOwners){profile, g_array_new(FALSE, FALSE, sizeof(Rule)),
                       g_hash_table_new(NULL, NULL), g_new0(Rank, n_modules + 1),
                       g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref)};
    g_array_set_clear_func(self->rules, rule_clear);
    g_autofree char *data = hl_install_dup_folder(HL_FOLDER_DATA);
    g_autofree char *installed_path = g_build_filename(data, FILE_NAME, NULL);
    g_autofree char *own_path = dup_own_path();
    g_autoptr(GKeyFile) own = read_file(own_path, NULL);
    g_autoptr(GKeyFile) installed = read_file(installed_path, NULL);
    g_auto(GStrv) remembered = g_key_file_get_string_list(own, CHOSEN, CHOICES, NULL, NULL);
    add_choices(self, choices);
    add_choices(self, (const char *const *)remembered);
    add_group(self, own, "Mine");
    add_group(self, own, "Others");
    add_group(self, installed, "Others");
    for (HlModuleId id = 0; id < n_modules; id++)
        self->modules[id] = rank_path(self, BY_MODULE, hl_profile_get_module(profile, id)->path);
    return self;
}

void hl_code_owners_free(HlCodeOwners *self)
{
    g_array_unref(self->rules);
    g_hash_table_unref(self->files);
    g_hash_table_unref(self->derives);
    g_free(self->modules);
    g_free(self);
}

/* --- What Rust derives. Debug information does not mark it, so the source has to tell. --- */

static GBytes *read_start(const char *path)
{
    g_autoptr(HlSource) source = hl_source_open(path, NULL, NULL);
    if (!source)
        return NULL;
    g_autofree char *text = g_malloc(MOST_RUST_BYTES);
    int64_t size = hl_source_read(source, 0, text, MOST_RUST_BYTES, NULL);
    return size < 0 ? NULL : g_bytes_new(text, (size_t)size);
}

/* Names must not wait for a search or a server, so only the places at hand are tried. */
static GBytes *read_source(const HlProfile *profile, const HlFunction *function)
{
    g_autoptr(HlSourceFile) saved =
        hl_source_file_find_saved(profile, function->module, function->file);
    if (saved && saved->text)
        return g_bytes_ref(saved->text);
    g_autofree char *copy = hl_kept_source_dup_path(profile, function->module, function->file);
    GBytes *kept = read_start(copy);
    if (kept || !hl_path_is_local(function->file))
        return kept;
    g_autofree char *path = hl_path_dup_reachable(function->file);
    return read_start(path);
}

/* A list of traits may go over several lines. One that also has a function is left out. */
static void add_derive_lines(GHashTable *lines, GBytes *source)
{
    size_t size = 0;
    const char *text = g_bytes_get_data(source, &size);
    bool is_in_list = false;
    for (size_t at = 0, number = 1; at < size; number++) {
        const char *end = memchr(text + at, '\n', size - at);
        g_autofree char *line = g_strndup(text + at, end ? (size_t)(end - text) - at : size - at);
        at = end ? (size_t)(end - text) + 1 : size;
        const char *list = is_in_list                                ? line
                           : g_str_has_prefix(g_strchug(line), "#[") ? strstr(line, "derive(")
                                                                     : NULL;
        if (list && !strstr(line, "fn "))
            g_hash_table_add(lines, GSIZE_TO_POINTER(number));
        is_in_list = list && !strchr(list, ')');
    }
}

bool hl_code_owners_is_derived(HlCodeOwners *self, const HlFunction *function)
{
    if (!function->file || !function->line || !g_str_has_suffix(function->file, ".rs") ||
        !strpbrk(function->name, "<{"))
        return false;
    GHashTable *lines = g_hash_table_lookup(self->derives, function->file);
    if (!lines) {
        lines = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(self->derives, (void *)function->file, lines);
        g_autoptr(GBytes) source = g_hash_table_size(self->derives) <= MOST_RUST_FILES
                                       ? read_source(self->profile, function)
                                       : NULL;
        if (source)
            add_derive_lines(lines, source);
    }
    return g_hash_table_contains(lines, GUINT_TO_POINTER(function->line));
}

/* --- Deciding --- */

static Rank rank_file(HlCodeOwners *self, const char *file)
{
    Rank known = GPOINTER_TO_UINT(g_hash_table_lookup(self->files, file));
    if (known == 0) {
        known = rank_path(self, BY_FILE, file) + 1;
        g_hash_table_insert(self->files, (void *)file, GUINT_TO_POINTER(known));
    }
    return known - 1;
}

static HlCategoryId get_module_category(const HlCodeOwners *self, const HlFunction *function)
{
    return function->module == HL_NONE
               ? HL_CATEGORY_APPLICATION
               : hl_profile_get_module(self->profile, function->module)->category;
}

static bool is_nobodys(const HlFunction *function)
{
    return (function->flags & (HL_FUNCTION_CUT | HL_FUNCTION_NO_STACK | HL_FUNCTION_GENERATED)) ||
           ((function->flags & HL_FUNCTION_UNNAMED) && function->module == HL_NONE);
}

bool hl_code_owners_is_mine(HlCodeOwners *self, const HlFunction *function, const char *file)
{
    const Rank installed = self->rules->len - 1;
    const Rank none = self->rules->len;
    if (is_nobodys(function))
        return false;
    Rank by_file = file ? rank_file(self, file) : none;
    Rank by_module = function->module == HL_NONE ? none : self->modules[function->module];
    Rank by_namespace = find_rank(self, BY_NAMESPACE, hl_name_skip_to_own_scope(function->name));

    /* A library's templates are in the user's module, so choosing that module does not claim them.
     */
    bool is_guest = file ? by_file == installed : by_namespace == installed;
    bool claims_module =
        by_module < installed && g_array_index(self->rules, Rule, by_module).is_mine;
    Rank first = MIN(MIN(by_file, by_namespace), is_guest && claims_module ? none : by_module);
    if (first < installed)
        return g_array_index(self->rules, Rule, first).is_mine;

    /* The debug files of the system's libraries name sources in all sorts of places. */
    HlCategoryId category = get_module_category(self, function);
    bool may_be_mine = category == HL_CATEGORY_APPLICATION || category == HL_CATEGORY_MANAGED ||
                       (category == HL_CATEGORY_LIBRARY && by_module == none) ||
                       category >= HL_CATEGORY_FIRST_OWN;
    if (!may_be_mine || is_guest)
        return false;
    if (file && (by_module == none || G_IS_DIR_SEPARATOR(*file) || strchr(file, ':')))
        return true;
    return by_module == none && by_namespace == none &&
           hl_function_judge_category(self->profile, function->name, function->module,
                                      HL_CATEGORY_DEFAULT) == HL_CATEGORY_DEFAULT;
}

bool hl_code_owners_is_of_program(const HlCodeOwners *self, const HlFunction *function)
{
    return !is_nobodys(function) && function->module != HL_NONE &&
           (get_module_category(self, function) == HL_CATEGORY_APPLICATION ||
            hl_runtime_find(function->module_name) == HL_RUNTIME_PYTHON) &&
           self->modules[function->module] >= self->rules->len - 1 &&
           find_rank(self, BY_NAMESPACE, hl_name_skip_to_own_scope(function->name)) ==
               self->rules->len;
}

/* --- What can be chosen --- */

char *hl_function_dup_folder(const HlFunction *function)
{
    const char *name = function->file ? hl_path_get_last_part(function->file) : NULL;
    return name && name > function->file + 1
               ? g_strndup(function->file, (size_t)(name - 1 - function->file))
               : NULL;
}

char *hl_function_dup_namespace(const HlFunction *function)
{
    const char *scope = hl_name_skip_to_own_scope(function->name);
    size_t length = strcspn(scope, ":.<([{ ");
    bool is_qualified = strncmp(scope + length, "::", 2) == 0 ||
                        (scope[length] == '.' && hl_name_measure_qualifier(scope) > 0);
    return length > 0 && is_qualified ? g_strndup(scope, length + (scope[length] == ':' ? 2 : 1))
                                      : NULL;
}
