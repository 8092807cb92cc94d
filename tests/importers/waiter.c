/* A program to record. One thread sleeps, and two fight over a lock. It prints a line for each call
 * of those two functions: the function, the thread, and CLOCK_MONOTONIC before and after. */
#define _GNU_SOURCE

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    ROUNDS = 20,
    NAP_NS = 10000000,
    WORK_NS = 8000000,
    FIGHT_NS = 150000000,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t waited; /* for the lock, which guards it */

static int64_t read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((noinline)) static void nap(void)
{
    nanosleep(&(struct timespec){0, NAP_NS}, NULL);
}

__attribute__((noinline)) static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static int64_t time_call(const char *name, void (*function)(void))
{
    int64_t start = read_clock();
    function();
    int64_t end = read_clock();
    printf("%s %d %lld %lld\n", name, gettid(), (long long)start, (long long)end);
    return end - start;
}

/* On a busy machine the two meet less often, so they go on until they have waited enough. */
static void *fight(void *unused)
{
    for (int64_t so_far = 0; so_far < FIGHT_NS;) {
        int64_t wait = time_call("take_lock", take_lock);
        so_far = waited += wait;
        for (int64_t start = read_clock(); read_clock() - start < WORK_NS;)
            continue;
        pthread_mutex_unlock(&lock);
        nanosleep(&(struct timespec){0, WORK_NS / 8}, NULL);
    }
    return unused;
}

int main(void)
{
    pthread_t threads[2];
    read_clock(); /* so that its page faults are over */
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, fight, NULL);
    for (int i = 0; i < ROUNDS; i++)
        time_call("nap", nap);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
