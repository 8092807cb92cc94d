// See marker.h.
#include "marker.h"

#include <cstdio>
#include <ctime>
#include <string>
#include <sys/mman.h>
#include <system_error>
#include <unistd.h>

static std::FILE *open_marker_file()
{
    std::string path = "marker-" + std::to_string(getpid()) + ".txt";
    std::FILE *file = std::fopen(path.c_str(), "w+");
    // perf records executable mappings, and so learns the file's path.
    if (!file ||
        mmap(nullptr, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
        throw std::system_error(errno, std::generic_category(), path);
    return file;
}

static std::FILE *const marker_file = open_marker_file();

static long long read_clock()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

Marker::Marker(const char *name) : name(name), start_ns(read_clock())
{
}

Marker::~Marker()
{
    std::fprintf(marker_file, "%lld %lld %s\n", start_ns, read_clock(), name);
}
