/* Follows rays through the scene. Most of the time goes to intersect_box(), which divides where it
 * could multiply by an inverse worked out once a ray. That is the fault for a newcomer to find. */
#include "raytracer.h"

#include <stddef.h>

/* Keeps a function a frame of its own, as it would be in a larger program. */
#define NOT_INLINED __attribute__((noinline))

enum {
    RAYS_PER_PIXEL = 4,
    NOISE_OCTAVES = 12,
};

typedef struct {
    Vector origin;
    Vector direction;
} Ray;

typedef struct {
    const Sphere *sphere; /* or NULL */
    float distance;
} Hit;

static const Vector sun = {0.48F, 0.6F, -0.64F};

NOT_INLINED static bool intersect_box(const Ray *ray, const Node *box, float far)
{
    float origin[] = {ray->origin.x, ray->origin.y, ray->origin.z};
    float direction[] = {ray->direction.x, ray->direction.y, ray->direction.z};
    float near = 0;
    for (int axis = 0; axis < 3; axis++) {
        float to_low = (box->low[axis] - origin[axis]) / direction[axis];
        float to_high = (box->high[axis] - origin[axis]) / direction[axis];
        float entry = to_low < to_high ? to_low : to_high;
        float leave = to_low > to_high ? to_low : to_high;
        near = entry > near ? entry : near;
        far = leave < far ? leave : far;
    }
    return near <= far;
}

static inline void intersect_sphere(const Ray *ray, const Sphere *sphere, Hit *nearest)
{
    Vector to_center = vector_subtract(sphere->center, ray->origin);
    float along = vector_dot(to_center, ray->direction);
    float square =
        sphere->radius * sphere->radius - vector_dot(to_center, to_center) + along * along;
    float distance = square > 0 ? along - sqrtf(square) : 0;
    if (distance > 0.001F && distance < nearest->distance)
        *nearest = (Hit){sphere, distance};
}

NOT_INLINED static Hit find_nearest_hit(const Scene *scene, Ray ray)
{
    const Node *pending[MAX_TREE_DEPTH];
    int count = 0;
    Hit nearest = {NULL, INFINITY};
    pending[count++] = scene->root;
    while (count > 0) {
        const Node *node = pending[--count];
        if (!intersect_box(&ray, node, nearest.distance))
            continue;
        if (node->sphere) {
            intersect_sphere(&ray, node->sphere, &nearest);
        } else {
            pending[count++] = node->children[1];
            pending[count++] = node->children[0];
        }
    }
    return nearest;
}

static inline bool is_in_shadow(const Scene *scene, Vector point)
{
    return find_nearest_hit(scene, (Ray){point, sun}).sphere != NULL;
}

static inline float turbulence(Vector point)
{
    float sum = 0;
    for (int octave = 1; octave <= NOISE_OCTAVES; octave++)
        sum += sinf(point.x * octave * 3 + point.y * 7 + sum) / octave;
    return sum;
}

NOT_INLINED static Vector marble_texture(const Sphere *sphere, Vector normal)
{
    return vector_mix(sphere->color, (Vector){1, 1, 1}, 0.2F * fabsf(turbulence(normal)));
}

NOT_INLINED static Vector shade_surface(const Scene *scene, const Sphere *sphere, Vector point,
                                        Vector normal)
{
    float light = vector_dot(normal, sun);
    if (light < 0 || is_in_shadow(scene, point))
        light = 0;
    return vector_scale(marble_texture(sphere, normal), 0.15F + 0.85F * light);
}

static inline Vector sky_color(Vector direction)
{
    return vector_mix((Vector){0.9F, 0.9F, 1}, (Vector){0.2F, 0.4F, 0.9F}, fabsf(direction.y));
}

/* NOLINTBEGIN(misc-no-recursion): `bounces` bounds it */
static Vector trace_ray(const Scene *scene, Ray ray, int bounces);

NOT_INLINED static Vector trace_reflection(const Scene *scene, Ray ray, Vector normal, int bounces)
{
    float approach = vector_dot(ray.direction, normal);
    ray.direction = vector_subtract(ray.direction, vector_scale(normal, 2 * approach));
    return trace_ray(scene, ray, bounces - 1);
}

NOT_INLINED static Vector trace_ray(const Scene *scene, Ray ray, int bounces)
{
    Hit hit = find_nearest_hit(scene, ray);
    if (!hit.sphere)
        return sky_color(ray.direction);
    Vector point = vector_add(ray.origin, vector_scale(ray.direction, hit.distance));
    Vector normal = vector_normalize(vector_subtract(point, hit.sphere->center));
    Vector color = shade_surface(scene, hit.sphere, point, normal);
    if (hit.sphere->gloss == 0 || bounces == 0)
        return color;
    Vector mirrored = trace_reflection(scene, (Ray){point, ray.direction}, normal, bounces);
    return vector_mix(color, mirrored, hit.sphere->gloss);
}
/* NOLINTEND(misc-no-recursion) */

static inline Vector sample_pixel(const Scene *scene, int column, int row)
{
    Vector sum = {0, 0, 0};
    for (int i = 0; i < RAYS_PER_PIXEL; i++) {
        float shift = (i + 0.5F) / RAYS_PER_PIXEL;
        Vector aim = {column + shift - WIDTH / 2.0F, HEIGHT / 8.0F - row - shift, HEIGHT};
        sum = vector_add(sum, trace_ray(scene, (Ray){scene->camera, vector_normalize(aim)}, 2));
    }
    return vector_scale(sum, 1.0F / RAYS_PER_PIXEL);
}

void render_tile(const Scene *scene, Image *image, int top)
{
    for (int row = top; row < top + TILE_ROWS; row++) {
        for (int column = 0; column < WIDTH; column++)
            image->pixels[row][column] = sample_pixel(scene, column, row);
    }
}
