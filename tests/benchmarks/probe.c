/* Times a scope of the probe against two reads of the time-stamp counter, which it cannot do
 * without. They take turns in bursts that a ring holds, so that nothing is dropped. */
#include "timing.h"

#include <glib/gstdio.h>
#include <hotloupe-probe.h>

#if defined __x86_64__
#define READ_TICKS() __builtin_ia32_rdtsc()
#else
#define READ_TICKS() (uint64_t) g_get_monotonic_time()
#endif

#define MAX_RATIO 1.15
#define MAX_IDLE_NS 1.0

enum {
    BURST = 20000,
    ROUNDS = 101,
    MILLION = 1000000,
};

typedef struct {
    double scope_ns;
    double floor_ns;
} Result;

static double read_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void *measure(void *result)
{
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) floors = g_array_new(FALSE, FALSE, sizeof(double));
    for (int round = 0; round < ROUNDS; round++) {
        g_usleep(10000);
        double start_ns = read_ns();
        for (int i = 0; i < BURST; i++) {
            uint64_t start = READ_TICKS();
            __asm__ volatile("" : : "r"(READ_TICKS() - start) : "memory");
        }
        double middle_ns = read_ns();
        for (int i = 0; i < BURST; i++) {
            HLP_SCOPE("benchmark", "empty");
            __asm__ volatile("" : : : "memory");
        }
        g_array_append_vals(scopes, &(double){(read_ns() - middle_ns) / BURST}, 1);
        g_array_append_vals(floors, &(double){(middle_ns - start_ns) / BURST}, 1);
    }
    *(Result *)result = (Result){get_median(scopes), get_median(floors)};
    return NULL;
}

static bool judge_threads(int count)
{
    GThread *threads[4];
    Result results[4];
    for (int i = 0; i < count; i++)
        threads[i] = g_thread_new("benchmark", measure, &results[i]);
    Result worst = {0, 1};
    for (int i = 0; i < count; i++) {
        g_thread_join(threads[i]);
        worst = results[i].scope_ns / results[i].floor_ns > worst.scope_ns / worst.floor_ns
                    ? results[i]
                    : worst;
    }
    double ratio = worst.scope_ns / worst.floor_ns;
    g_print(
        "Capturing on %d threads: %.1f ns, %.2f times the %.1f ns of two reads; target %.2f: %s\n",
        count, worst.scope_ns, ratio, worst.floor_ns, MAX_RATIO,
        ratio <= MAX_RATIO ? "met" : "MISSED");
    return ratio <= MAX_RATIO;
}

int main(void)
{
    Result idle;
    measure(&idle);
    bool met = idle.scope_ns < MAX_IDLE_NS;
    g_print("Not capturing: %.2f ns; target %.0f ns: %s\n", idle.scope_ns, MAX_IDLE_NS,
            met ? "met" : "MISSED");

    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("XXXXXX.hlprobe", &path, NULL), NULL);
    g_assert_true(hlp_start(path));
    met = judge_threads(1) && met;
    met = judge_threads(4) && met;
    double start_ns = read_ns();
    for (int i = 0; i < 5 * MILLION; i++) {
        HLP_SCOPE("benchmark", "a microsecond");
        while (read_ns() < start_ns + 1000.0 * i)
            ;
    }
    hlp_stop();
    GStatBuf file;
    g_stat(path, &file);
    g_unlink(path);
    g_print("With that and a million scopes a second for 5 s: %.0f dropped, %.1f bytes each\n",
            (double)hlp_count_dropped(),
            (double)file.st_size / (5.0 * MILLION + 5.0 * ROUNDS * BURST));
    return met && hlp_count_dropped() == 0 ? 0 : 1;
}
