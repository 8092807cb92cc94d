/* A program to record: it spends 0.6 s of CPU time in one function, then 0.3 s in another. */
#include <stdint.h>
#include <time.h>

static volatile uint64_t sink;

__attribute__((noinline)) static void first_phase(void)
{
    for (int i = 0; i < 1000000; i++)
        sink += 3;
}

__attribute__((noinline)) static void second_phase(void)
{
    for (int i = 0; i < 1000000; i++)
        sink ^= 5;
}

int main(void)
{
    while (clock() < CLOCKS_PER_SEC * 6 / 10)
        first_phase();
    while (clock() < CLOCKS_PER_SEC * 9 / 10)
        second_phase();
    return 0;
}
