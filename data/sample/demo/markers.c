/* Tells the profiler what the main thread is doing, through a marker file. */
#include "raytracer.h"

#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static FILE *markers;

bool open_markers(void)
{
    char path[32];
    snprintf(path, sizeof path, "marker-%d.txt", (int)getpid());
    markers = fopen(path, "w+");
    /* perf records executable mappings, and so learns the file's path. */
    return markers &&
           mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(markers), 0) != MAP_FAILED;
}

long long read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void add_marker(const char *name, long long start)
{
    fprintf(markers, "%lld %lld %s\n", start, read_clock(), name);
}
