/* A program for perf to record: two threads and a child, busy in this file and in the C library.
 * With the argument "kill-recorder" it ends by killing its parent, which is that perf. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    BUSY_NS = 60000000,
    N_NUMBERS = 2000,
};

static int compare(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void *work(void *name)
{
    if (name)
        pthread_setname_np(pthread_self(), name);
    int numbers[N_NUMBERS];
    for (struct timespec used = {0}; used.tv_sec == 0 && used.tv_nsec < BUSY_NS;) {
        for (int i = 0; i < N_NUMBERS; i++)
            numbers[i] = i * 7919 % N_NUMBERS;
        qsort(numbers, N_NUMBERS, sizeof *numbers, compare);
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    pid_t recorder = getppid();
    if (fork() == 0) {
        work(NULL);
        execlp("true", "true", NULL);
        _exit(0);
    }
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void *)"sorter b");
    work(NULL);
    pthread_join(thread, NULL);
    wait(NULL);
    if (argc > 1 && strcmp(argv[1], "kill-recorder") == 0 && getppid() == recorder)
        kill(recorder, SIGKILL);
    return 0;
}
