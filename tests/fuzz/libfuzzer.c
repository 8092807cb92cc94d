/* libFuzzer's way into the target that HOTLOUPE_FUZZ_TARGET names. Without one, it lists them. */
#include "fuzz.h"

#include <stdio.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const FuzzTarget *chosen;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = g_getenv("HOTLOUPE_FUZZ_TARGET");
    const GArray *targets = fuzz_list_targets();
    for (guint i = 0; i < targets->len; i++) {
        const FuzzTarget *target = &g_array_index(targets, FuzzTarget, i);
        if (!name)
            puts(target->name);
        else if (g_str_equal(name, target->name))
            chosen = target;
    }
    if (!chosen)
        exit(name != NULL);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    chosen->run(chosen->name, data, size);
    return 0;
}
