/* libFuzzer's way into the target that HOTLOUPE_FUZZ_TARGET names. Without one, it lists them.
 *
 * libFuzzer's own limits are in wall time, so a busy machine would shorten a run and fail a sound
 * input. These are in processor time: HOTLOUPE_FUZZ_SECONDS for the run, and one for each input. */
#include "fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>

enum {
    SECONDS_FOR_INPUT = 10
};

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const FuzzTarget *chosen;
static clock_t last_tick;

/* libFuzzer then prints the stack and keeps the input. */
static void give_up_input(int number)
{
    abort();
}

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
    const char *seconds = g_getenv("HOTLOUPE_FUZZ_SECONDS");
    last_tick = seconds ? (clock_t)g_ascii_strtoll(seconds, NULL, 10) * CLOCKS_PER_SEC : 0;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = give_up_input}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_handler = give_up_input}, NULL); /* GLib's fatal */
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = SECONDS_FOR_INPUT}, NULL);
    chosen->run(chosen->name, data, size);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    if (last_tick > 0 && clock() >= last_tick)
        g_assert_cmpint(raise(SIGUSR1), ==, 0); /* asks libFuzzer to stop, with its figures */
    return 0;
}
