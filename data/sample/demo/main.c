/* Loads the scene. Then, for each frame, the workers render and the main thread saves. All files go
 * to the working folder. */
#define _GNU_SOURCE /* pthread_setname_np(), pthread_setaffinity_np() */

#include "raytracer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FRAMES = 3,
    WORKERS = 2,
};

static Scene scene;
static Image rendered;
static Image denoised;
static atomic_int next_row;
static pthread_barrier_t frame_begins;
static pthread_barrier_t frame_ends;

static void check(bool succeeded, const char *subject)
{
    if (!succeeded) {
        perror(subject);
        exit(EXIT_FAILURE);
    }
}

static void *run_worker(void *unused)
{
    (void)unused;
    for (int frame = 0; frame < FRAMES; frame++) {
        pthread_barrier_wait(&frame_begins);
        for (int top; (top = atomic_fetch_add(&next_row, TILE_ROWS)) < HEIGHT;)
            render_tile(&scene, &rendered, top);
        pthread_barrier_wait(&frame_ends);
    }
    return NULL;
}

static pthread_t start_worker(int core)
{
    pthread_t thread;
    char name[16];
    cpu_set_t cores;
    snprintf(name, sizeof name, "render-%d", core + 1);
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    check(pthread_create(&thread, NULL, run_worker, NULL) == 0, name);
    pthread_setname_np(thread, name);
    pthread_setaffinity_np(thread, sizeof cores, &cores);
    return thread;
}

static void prepare_scene(const char *path)
{
    check(generate_scene_file(path), path);
    check(load_scene(&scene, path), path);
    scene.root = build_bvh(scene.spheres, scene.count);
}

static void render_frame(int frame)
{
    scene.camera = (Vector){4.0F * frame, 7, 10};
    next_row = 0;
    pthread_barrier_wait(&frame_begins);
    pthread_barrier_wait(&frame_ends);
}

static void finish_frame(int frame)
{
    char path[32];
    snprintf(path, sizeof path, "frame-%d.ppm", frame);
    denoise(&rendered, &denoised);
    check(save_image(&denoised, path), path);
}

int main(void)
{
    pthread_t workers[WORKERS];
    prepare_scene("marbles.scene");

    pthread_barrier_init(&frame_begins, NULL, WORKERS + 1);
    pthread_barrier_init(&frame_ends, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_worker(i);
    for (int frame = 0; frame < FRAMES; frame++) {
        render_frame(frame);
        finish_frame(frame);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return EXIT_SUCCESS;
}
