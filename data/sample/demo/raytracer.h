/* A small ray tracer that films a field of marbles. The bundled sample is a recording of it. */
#pragma once

#include "vector.h"

#include <stdbool.h>

enum {
    WIDTH = 80,
    HEIGHT = 44,
    TILE_ROWS = 2,
    MAX_TREE_DEPTH = 64,
};

typedef struct {
    Vector center;
    float radius;
    Vector color;
    float gloss;
} Sphere;

/* A node of the bounding volume hierarchy: a box around one sphere, or around two nodes. */
typedef struct Node {
    float low[3];
    float high[3];
    const Sphere *sphere;
    struct Node *children[2];
} Node;

typedef struct {
    Sphere *spheres;
    int count;
    Node *root;
    Vector camera;
} Scene;

typedef struct {
    Vector pixels[HEIGHT][WIDTH];
} Image;

/* scene.c */
bool generate_scene_file(const char *path);
bool load_scene(Scene *scene, const char *path);
Node *build_bvh(Sphere *spheres, int count);

/* render.c */
void render_tile(const Scene *scene, Image *image, int top);

/* image.c */
void denoise(const Image *noisy, Image *smooth);
bool save_image(const Image *image, const char *path);

/* markers.c */
bool open_markers(void);
long long read_clock(void);
void add_marker(const char *name, long long start); /* it ends now */
