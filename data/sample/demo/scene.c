/* Writes and reads the scene, a sphere a line, and sorts its spheres into a tree of boxes. */
#include "raytracer.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    GRID = 400,
    MAX_SPHERES = GRID * GRID,
};

static void write_sphere(FILE *file, int column, int row)
{
    double x = column - GRID / 2.0 + 0.3 * drand48();
    double z = row + 0.3 * drand48();
    fprintf(file, "%.3f %.3f %.3f %.2f  %.2f %.2f %.2f %d\n", x, sin(x / 3) + cos(z / 4), z,
            0.35 + 0.2 * drand48(), drand48(), drand48(), drand48(), drand48() < 0.4);
}

bool generate_scene_file(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    for (int i = 0; i < MAX_SPHERES; i++)
        write_sphere(file, i % GRID, i / GRID);
    return fclose(file) == 0;
}

static Vector parse_vector(char **text)
{
    Vector vector;
    vector.x = strtof(*text, text);
    vector.y = strtof(*text, text);
    vector.z = strtof(*text, text);
    return vector;
}

static Sphere parse_sphere(char *text)
{
    Sphere sphere;
    sphere.center = parse_vector(&text);
    sphere.radius = strtof(text, &text);
    sphere.color = parse_vector(&text);
    sphere.gloss = 0.6F * strtof(text, &text);
    return sphere;
}

bool load_scene(Scene *scene, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char line[128];
    scene->spheres = malloc(MAX_SPHERES * sizeof(Sphere));
    while (scene->count < MAX_SPHERES && fgets(line, sizeof line, file))
        scene->spheres[scene->count++] = parse_sphere(line);
    fclose(file);
    return scene->count > 0;
}

static Node *enclose_spheres(const Sphere *spheres, int count)
{
    Node *node = malloc(sizeof *node);
    *node = (Node){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}, NULL, {0}};
    for (const Sphere *sphere = spheres; sphere < spheres + count; sphere++) {
        float center[] = {sphere->center.x, sphere->center.y, sphere->center.z};
        for (int axis = 0; axis < 3; axis++) {
            node->low[axis] = fminf(node->low[axis], center[axis] - sphere->radius);
            node->high[axis] = fmaxf(node->high[axis], center[axis] + sphere->radius);
        }
    }
    return node;
}

/* Moves the spheres that lie before the middle of the box to the front, and counts them. */
static int split_spheres(const Node *box, Sphere *spheres, int count)
{
    int axis = box->high[0] - box->low[0] > box->high[2] - box->low[2] ? 0 : 2;
    float middle = (box->low[axis] + box->high[axis]) / 2;
    int before = 0;
    for (int i = 0; i < count; i++) {
        Sphere sphere = spheres[i];
        if ((axis == 0 ? sphere.center.x : sphere.center.z) < middle) {
            spheres[i] = spheres[before];
            spheres[before++] = sphere;
        }
    }
    return before > 0 && before < count ? before : count / 2;
}

Node *build_bvh(Sphere *spheres, int count)
{
    struct Task {
        Node **place;
        Sphere *spheres;
        int count;
    } tasks[MAX_TREE_DEPTH];
    Node *root = NULL;
    int pending = 0;
    tasks[pending++] = (struct Task){&root, spheres, count};
    while (pending > 0) {
        struct Task task = tasks[--pending];
        Node *node = *task.place = enclose_spheres(task.spheres, task.count);
        if (task.count == 1) {
            node->sphere = task.spheres;
            continue;
        }
        int half = split_spheres(node, task.spheres, task.count);
        tasks[pending++] = (struct Task){&node->children[0], task.spheres, half};
        tasks[pending++] =
            (struct Task){&node->children[1], task.spheres + half, task.count - half};
    }
    return root;
}
