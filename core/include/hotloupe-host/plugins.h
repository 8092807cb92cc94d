/* Installing, removing and switching plugins, trying them in a child process, and blaming them for
 * crashes. What is changed here is stored for both programs, and shows in the registry at once. */
#pragma once

#include <hotloupe-host/registry.h>

/* --- Changes, on the thread that loads the registry. An error names the plugin and the cause. ---
 */

/* A copy of a plugin file that has loaded in a child process. */
typedef struct HlCandidate HlCandidate;

/* Slow. Any thread. */
HL_API HlCandidate *hl_candidate_new(const char *file, GError **error);
HL_API void hl_candidate_free(HlCandidate *candidate);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlCandidate, hl_candidate_free)

/* Takes the place of the user's plugins of that id, and is switched on. Returns its row. */
HL_API const HlPluginRow *hl_registry_install(HlRegistry *registry, HlCandidate *candidate,
                                              GError **error);

/* Only for HL_ORIGIN_USER. */
HL_API bool hl_registry_remove(HlRegistry *registry, const HlPluginRow *row, GError **error);
HL_API bool hl_registry_switch(HlRegistry *registry, const HlPluginRow *row, bool is_on,
                               GError **error);

/* The file that each of those changes rewrites, for other processes to watch. */
HL_API char *hl_plugins_dup_state_file(void);

/* --- Crashes --- */

/* From now on, a crash inside a third party's plugin names it on standard error and is remembered
 * for HL_REGISTRY_HOLD_CRASHED. Call it before loading. */
HL_API void hl_plugins_watch_for_crashes(void);

/* --- Trials ---
 *
 * The child is "hotloupe-cli HL_TRIAL_FLAG REPORT FILE [PART CASE]". It appends facts to REPORT,
 * each a line "KEY VALUE", of which the last of a key counts. */

#define HL_TRIAL_FLAG "--internal-plugin-trial"

enum {
    HL_TRIAL_SECONDS = 30
};

typedef struct {
    const char *result; /* "passed", "crash", "hang", or what the child reported */
    char *detail;       /* a sentence; NULL if it passed */
    GHashTable *facts;  /* "step", and once it has loaded, "id", "name", "version" and "parts" */
} HlTrial;

/* With a NULL `part`, the plugin is only loaded. Fails only if there can be no child. Any thread.
 */
HL_API HlTrial *hl_trial_run(const char *file, const char *part, const char *test_case, int seconds,
                             GError **error);
HL_API const char *hl_trial_get(const HlTrial *trial, const char *key);
HL_API void hl_trial_free(HlTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlTrial, hl_trial_free)
