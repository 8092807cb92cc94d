/* The hosts' side of the options that plugins declare. Any thread. */
#pragma once

#include <hotloupe-host/registry.h>

struct HlChoices {
    GPtrArray *values;
    GPtrArray *labels;
    const HlOptions *options; /* while they are being listed; or NULL */
};

HL_API HlChoices *hl_option_list_choices(const HlOption *option, HlSnapshot *snapshot);

/* Only those that go with `options`. */
HL_API HlChoices *hl_option_list_offers(const HlOption *option, HlSnapshot *snapshot,
                                        const HlOptions *options);
HL_API void hl_choices_free(HlChoices *choices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlChoices, hl_choices_free)

/* Whether a request to `serve` may set it. Core checks every value but a text. */
static inline bool hl_option_is_served(const HlOption *option)
{
    return option->type != HL_OPTION_TEXT || option->is_plain_text;
}

/* A component's options as HlOption, with every member that this release knows. */
HL_API GArray *hl_component_list_options(const HlComponent *component);

/* The value that it starts with. */
HL_API const char *hl_option_get_initial(const HlOption *option);

/* All of a component's options, at their initial values. */
HL_API HlOptions *hl_options_new(const HlComponent *component);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlOptions, hl_options_unref)

/* A copy with one value changed, or NULL if there is no such option or value. `snapshot` is NULL
 * for an importer or a recorder. */
HL_API HlOptions *hl_options_change(const HlOptions *options, HlSnapshot *snapshot, const char *key,
                                    const char *value, GError **error);

/* New options with these changes, each of which is "KEY=VALUE", or "KEY" for a switch. The list may
 * be NULL. */
HL_API HlOptions *hl_options_parse(const HlComponent *component, HlSnapshot *snapshot,
                                   const char *const *settings, GError **error);

/* Runs an exporter. `options` may be NULL for its initial ones. */
HL_API bool hl_component_export(const HlComponent *exporter, HlSnapshot *snapshot,
                                const HlOptions *options, GOutputStream *stream,
                                GCancellable *cancellable, GError **error);
