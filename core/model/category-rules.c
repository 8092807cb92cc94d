/* The rule files that sort functions into categories by name: the user's, then the installed one.
 * They are read once. docs/filters.md has their format. */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/install.h>

#define FILE_NAME "categories.ini"

typedef struct {
    char *category;
    HlTexts *names;       /* the functions without wildcards */
    GPtrArray *functions; /* GPatternSpec */
    GPtrArray *modules;
    GPtrArray *in_modules; /* "module!function" */
} Rule;

typedef struct {
    GArray *rules;
    char *fault; /* why a file could not be read, or NULL */
} Rules;

static void add_rule(Rules *all, GKeyFile *file, const char *group)
{
    Rule rule = {g_strdup(group), hl_texts_new(), g_ptr_array_new(), g_ptr_array_new(),
                 g_ptr_array_new()};
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        bool of_modules = g_str_has_prefix(*key, "Modules");
        g_auto(GStrv) globs = of_modules || g_str_has_prefix(*key, "Functions")
                                  ? g_key_file_get_string_list(file, group, *key, NULL, NULL)
                                  : NULL;
        for (char **glob = globs; glob && *glob; glob++) {
            g_autofree char *lower = g_ascii_strdown(g_strstrip(*glob), -1);
            if (!of_modules && strchr(*glob, '!') && !strstr(*glob, "operator!"))
                g_ptr_array_add(rule.in_modules, g_pattern_spec_new(*glob));
            else if (of_modules || strpbrk(*glob, "*?"))
                g_ptr_array_add(of_modules ? rule.modules : rule.functions,
                                g_pattern_spec_new(of_modules ? lower : *glob));
            else
                hl_texts_add(rule.names, *glob, strlen(*glob));
        }
    }
    g_array_append_val(all->rules, rule);
}

static void read_file(Rules *all, const char *path)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_filename_display_name(path);
    if (g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &error)) {
        g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
        for (char **group = groups; *group; group++)
            add_rule(all, file, *group);
    } else if (!all->fault && !g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT)) {
        all->fault = g_strdup_printf(_("Cannot open “%s”: %s"), name, error->message);
    }
}

static const Rules *get_rules(void)
{
    static Rules all;
    static gsize is_read;
    if (g_once_init_enter(&is_read)) {
        g_autofree char *own =
            g_build_filename(g_get_user_config_dir(), "hotloupe", FILE_NAME, NULL);
        g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_DATA);
        g_autofree char *installed = g_build_filename(folder, FILE_NAME, NULL);
        all.rules = g_array_new(FALSE, FALSE, sizeof(Rule));
        read_file(&all, own);
        read_file(&all, installed);
        g_once_init_leave(&is_read, 1);
    }
    return &all;
}

void hl_builder_add_rule_categories(HlBuilder *builder)
{
    const Rules *all = get_rules();
    HlProfile *profile = builder->profile;
    profile->rule_categories = g_new(HlCategoryId, all->rules->len + 1);
    for (guint i = 0; i < all->rules->len; i++) {
        const char *name = g_array_index(all->rules, Rule, i).category;
        HlCategoryId id = HL_CATEGORY_APPLICATION;
        while (id < HL_CATEGORY_FIRST_OWN &&
               g_ascii_strcasecmp(name, hl_profile_get_category_key(profile, id)) != 0)
            id++;
        profile->rule_categories[i] =
            id < HL_CATEGORY_FIRST_OWN ? id : hl_builder_add_category(builder, name);
    }
    if (all->fault)
        hl_builder_add_note(builder,
                            &(HlNote){sizeof(HlNote), "category-rules",
                                      _("Category rules were not read"), all->fault, NULL, 0});
}

static bool fits_any(const GPtrArray *globs, const char *text, size_t length)
{
    for (guint i = 0; i < globs->len; i++) {
        if (g_pattern_spec_match(globs->pdata[i], length, text, NULL))
            return true;
    }
    return false;
}

HlCategoryId hl_function_judge_category(const HlProfile *profile, const char *name,
                                        HlModuleId module, HlCategoryId fallback)
{
    const Rules *all = get_rules();
    size_t length = strcspn(name, "(@"); /* before the parameters, or a symbol's version */
    g_autofree char *function = g_strndup(name, length);
    g_autofree char *file =
        g_ascii_strdown(module == HL_NONE ? "" : hl_profile_get_module(profile, module)->name, -1);
    g_autofree char *both = g_strjoin("!", file, function, NULL);
    for (guint i = 0; i < all->rules->len; i++) {
        const Rule *rule = &g_array_index(all->rules, Rule, i);
        if (hl_texts_find(rule->names, function, length) != HL_NONE ||
            fits_any(rule->functions, function, length) ||
            fits_any(rule->modules, file, strlen(file)) ||
            fits_any(rule->in_modules, both, strlen(both)))
            return profile->rule_categories[i];
    }
    return fallback;
}
