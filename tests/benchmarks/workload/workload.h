/* What the fixed and the generated parts of the workload share. See ../workload.py. */
#pragma once

#include <stdint.h>
#include <string.h>

#define INLINED static inline __attribute__((always_inline))

/* A function that keeps its own frame and name. */
#if __has_attribute(noipa)
#define FRAMED __attribute__((noipa))
#else
#define FRAMED __attribute__((noinline))
#endif

typedef struct {
    uint64_t random;
    unsigned char bytes[2048];
    unsigned char copy[2048];
} State;

INLINED uint64_t rotate_left(uint64_t x, int bits)
{
    return x << bits | x >> (64 - bits);
}

INLINED uint64_t mix(uint64_t x, uint64_t factor)
{
    x ^= rotate_left(x, 23);
    return x * factor + 1;
}

/* From 0 to 1023, by Knuth's linear congruential generator. */
INLINED unsigned roll(State *state)
{
    state->random = state->random * 6364136223846793005U + 1442695040888963407U;
    return (state->random >> 40) & 1023;
}

typedef uint64_t Function(State *state, uint64_t x);

/* leaves.c */
Function hot_checksum, via_parse, via_index, via_flush;
uint64_t recurse_even(State *state, uint64_t x, unsigned depth);
uint64_t recurse_odd(State *state, uint64_t x, unsigned depth);

/* The generated call graph's two roots. */
extern Function *const roots[2];
