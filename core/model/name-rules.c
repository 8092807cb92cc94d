/* See name-rules.h. */
#include "model/name-rules.h"

#include <glib/gi18n-lib.h>
#include <hotloupe-host/install.h>
#include <hotloupe/texts.h>

typedef struct {
    HlTexts *names;       /* the functions without wildcards */
    GPtrArray *functions; /* GPatternSpec */
    GPtrArray *modules;
    GPtrArray *in_modules; /* "module!function" */
} Rule;

static void add_rule(HlNameRules *all, GKeyFile *file, const char *group)
{
    Rule rule = {hl_texts_new(), g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()};
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    for (char **key = keys; *key; key++) {
        bool of_modules = g_str_has_prefix(*key, "Modules");
        g_auto(GStrv) globs =
            of_modules || g_str_has_prefix(*key, "Functions") || g_str_has_prefix(*key, "Reasons")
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
    g_ptr_array_add(all->groups, g_strdup(group));
}

static void read_file(HlNameRules *all, const char *path)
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

const HlNameRules *hl_name_rules_get(HlNameRules **kept, const char *file_name)
{
    if (g_once_init_enter(kept)) {
        g_autofree char *own =
            g_build_filename(g_get_user_config_dir(), "hotloupe", file_name, NULL);
        g_autofree char *folder = hl_install_dup_folder(HL_FOLDER_DATA);
        g_autofree char *installed = g_build_filename(folder, file_name, NULL);
        HlNameRules *all = g_new(HlNameRules, 1);
        *all = (HlNameRules){g_ptr_array_new(), g_array_new(FALSE, FALSE, sizeof(Rule))};
        read_file(all, own);
        read_file(all, installed);
        g_once_init_leave(kept, all);
    }
    return *kept;
}

static bool fits_any(const GPtrArray *globs, const char *text, size_t length)
{
    for (guint i = 0; i < globs->len; i++) {
        if (g_pattern_spec_match(globs->pdata[i], length, text, NULL))
            return true;
    }
    return false;
}

uint32_t hl_name_rules_find(const HlNameRules *self, const char *name, const char *module)
{
    size_t length = strcspn(name, "(@"); /* before the parameters, or a symbol's version */
    g_autofree char *function = g_strndup(name, length);
    g_autofree char *file = g_ascii_strdown(module ? module : "", -1);
    g_autofree char *both = g_strjoin("!", file, function, NULL);
    for (guint i = 0; i < self->rules->len; i++) {
        const Rule *rule = &g_array_index(self->rules, Rule, i);
        if (hl_texts_find(rule->names, function, length) != HL_NONE ||
            fits_any(rule->functions, function, length) ||
            fits_any(rule->modules, file, strlen(file)) ||
            fits_any(rule->in_modules, both, strlen(both)))
            return i;
    }
    return HL_NONE;
}
