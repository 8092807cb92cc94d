/* A program to record. One thread sleeps, and two fight over a lock. It prints how long, by its own
 * clock, it was off the processor in each of those places. */
#define _POSIX_C_SOURCE 200809L

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

enum {
    ROUNDS = 20,
    NAP_NS = 10000000,
    WORK_NS = 8000000,
    FIGHT_NS = 150000000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t waited; /* for the lock, which guards it */

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Both give a time that advances only while the thread does not run. Asking for CPU time is a
 * system call, and so a likely place to be preempted: that must fall between the two readings. */
static int64_t start_idle_clock(void)
{
    int64_t now = read_clock(CLOCK_MONOTONIC);
    return now - read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static int64_t stop_idle_clock(void)
{
    int64_t running = read_clock(CLOCK_THREAD_CPUTIME_ID);
    return read_clock(CLOCK_MONOTONIC) - running;
}

__attribute__((noinline)) static int64_t nap(void)
{
    int64_t start = start_idle_clock();
    nanosleep(&(struct timespec){0, NAP_NS}, NULL);
    return stop_idle_clock() - start;
}

__attribute__((noinline)) static int64_t take_lock(void)
{
    int64_t start = start_idle_clock();
    pthread_mutex_lock(&lock);
    return stop_idle_clock() - start;
}

/* On a busy machine the two meet less often, so they go on until they have waited enough. */
static void *fight(void *unused)
{
    for (int64_t so_far = 0; so_far < FIGHT_NS;) {
        int64_t wait = take_lock();
        so_far = waited += wait;
        for (int64_t start = read_clock(CLOCK_MONOTONIC);
             read_clock(CLOCK_MONOTONIC) - start < WORK_NS;)
            continue;
        pthread_mutex_unlock(&lock);
        nanosleep(&(struct timespec){0, WORK_NS / 8}, NULL);
    }
    return unused;
}

int main(void)
{
    pthread_t threads[2];
    int64_t slept = 0;
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, fight, NULL);
    for (int i = 0; i < ROUNDS; i++)
        slept += nap();
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    printf("{\"nap\": %lld, \"take_lock\": %lld}\n", (long long)slept, (long long)waited);
    return 0;
}
