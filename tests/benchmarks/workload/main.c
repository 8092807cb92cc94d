/* Usage: wl [THREADS [CPU_SECONDS_PER_THREAD]] */
#include "workload.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

enum {
    CALLS_PER_CLOCK_READING = 500
};

static double seconds;
static volatile uint64_t sink;

FRAMED static void *worker(void *data)
{
    uint16_t id = (uintptr_t)data;
    char name[16];
    snprintf(name, sizeof name, "worker-%d", id);
    prctl(PR_SET_NAME, name);

    State state = {.random = id + 1};
    for (size_t i = 0; i < sizeof state.bytes; i++)
        state.bytes[i] = roll(&state);
    struct timespec used;
    do {
        for (int i = 0; i < CALLS_PER_CLOCK_READING; i++)
            sink += roots[id % 2](&state, i);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec + used.tv_nsec * 1e-9 < seconds);
    return NULL;
}

int main(int argc, char **argv)
{
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 4;
    seconds = argc > 2 ? strtod(argv[2], NULL) : 1;
    pthread_t *threads = calloc(count, sizeof *threads);
    size_t started = 0;
    while (started < count && pthread_create(&threads[started], NULL, worker, (void *)started) == 0)
        started++;
    for (size_t i = 0; i < started; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    return started == count ? EXIT_SUCCESS : EXIT_FAILURE;
}
