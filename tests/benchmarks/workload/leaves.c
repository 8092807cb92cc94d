/* The planted hot spot, its three callers, and a pair of functions that call each other. */
#include "workload.h"

FRAMED uint64_t hot_checksum(State *state, uint64_t x)
{
    uint64_t sum = 0;
    for (int i = 0; i < 400; i++) {
        x += state->bytes[i];
        x = ~x / (state->bytes[i + 1] | 3U); /* HOT LINE */
        sum += x;
    }
    return sum;
}

FRAMED uint64_t via_parse(State *state, uint64_t x)
{
    return hot_checksum(state, x) + 1;
}

FRAMED uint64_t via_index(State *state, uint64_t x)
{
    return hot_checksum(state, x) + 2;
}

FRAMED uint64_t via_flush(State *state, uint64_t x)
{
    return hot_checksum(state, x) + 3;
}

/* NOLINTBEGIN(misc-no-recursion): recursion is what these are for */
FRAMED uint64_t recurse_even(State *state, uint64_t x, unsigned depth)
{
    for (int i = 0; i < 40; i++)
        x = mix(x, 77);
    return depth > 0 ? recurse_odd(state, x, depth - 1) ^ x : x;
}

FRAMED uint64_t recurse_odd(State *state, uint64_t x, unsigned depth)
{
    for (int i = 0; i < 40; i++)
        x = mix(x, 99);
    return depth > 0 ? recurse_even(state, x, depth - 1) ^ x : x;
}
/* NOLINTEND(misc-no-recursion) */
