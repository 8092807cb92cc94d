/* Points, directions and colours. */
#pragma once

#include <math.h>

typedef struct {
    float x, y, z;
} Vector;

static inline Vector vector_add(Vector a, Vector b)
{
    return (Vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vector vector_subtract(Vector a, Vector b)
{
    return (Vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vector vector_scale(Vector a, float factor)
{
    return (Vector){a.x * factor, a.y * factor, a.z * factor};
}

static inline float vector_dot(Vector a, Vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vector vector_normalize(Vector a)
{
    return vector_scale(a, 1 / sqrtf(vector_dot(a, a)));
}

static inline Vector vector_mix(Vector a, Vector b, float share_of_b)
{
    return vector_add(vector_scale(a, 1 - share_of_b), vector_scale(b, share_of_b));
}
