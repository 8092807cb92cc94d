/* Spends set amounts of CPU time in three functions. With an argument, one takes thrice as long. */
#include <time.h>

#define KEPT __attribute__((noinline))

static volatile unsigned sink;

static long long read_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* A macro, so that the time is its user's own. */
#define SPEND(ms, salt)                                                                            \
    for (long long end_ns = read_clock() + (ms)*1000000LL; read_clock() < end_ns;) {               \
        for (unsigned i = 0; i < 100000; i++)                                                      \
            sink += i * (salt);                                                                    \
    }

KEPT static void parse(void){SPEND(100, 3)}

KEPT static void lay_out(int ms){SPEND(ms, 5)}

KEPT static void paint(void)
{
    SPEND(100, 7)
}

int main(int argc, char **argv)
{
    parse();
    lay_out(argc > 1 ? 900 : 300);
    paint();
    return 0;
}
