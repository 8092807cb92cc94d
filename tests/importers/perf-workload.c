/* A program for perf to record: two threads and a child, busy in this file and in the C library.
 * With the argument "kill-recorder" it ends by killing its parent, which is that perf. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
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

/* Takes a name, and waits until perf has written that to its file. */
static void await_recorder(const char *name)
{
    pthread_setname_np(pthread_self(), name);
    for (bool is_written = false; !is_written; usleep(1000)) {
        int file = open("perf.data", O_RDONLY);
        size_t size = (size_t)lseek(file, 0, SEEK_END);
        void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
        is_written = bytes == MAP_FAILED || memmem(bytes, size, name, strlen(name));
        munmap(bytes, size);
        close(file);
    }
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
    if (argc > 1 && strcmp(argv[1], "kill-recorder") == 0 && getppid() == recorder) {
        /* perf empties each CPU's buffer in turn, so the third name follows a whole round. */
        await_recorder("first round");
        await_recorder("second round");
        await_recorder("third round");
        kill(recorder, SIGKILL);
    }
    return 0;
}
