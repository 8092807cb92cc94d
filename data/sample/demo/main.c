/* Loads the scene. Then, for each frame, the workers render and the main thread smooths. It saves
 * some frames, which makes those stutter. All files go to the working folder. */
#define _GNU_SOURCE /* pthread_setname_np(), pthread_setaffinity_np() */

#include "raytracer.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FRAMES = 120,
    FRAMES_PER_SAVE = 20,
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
    long long start = read_clock();
    check(generate_scene_file(path), path);
    check(load_scene(&scene, path), path);
    scene.root = build_bvh(scene.spheres, scene.count);
    add_marker("Prepare scene", start);
}

static void render_frame(int frame)
{
    long long start = read_clock();
    scene.camera = (Vector){0.1F * frame, 7, 10};
    next_row = 0;
    pthread_barrier_wait(&frame_begins);
    pthread_barrier_wait(&frame_ends);
    add_marker("Render", start);
}

static void finish_frame(int frame)
{
    long long start = read_clock();
    denoise(&rendered, &denoised);
    add_marker("Denoise", start);
    if (frame % FRAMES_PER_SAVE != FRAMES_PER_SAVE / 2)
        return;
    char path[32];
    snprintf(path, sizeof path, "frame-%d.ppm", frame);
    start = read_clock();
    check(save_image(&denoised, path), path);
    add_marker("Save", start);
}

int main(void)
{
    pthread_t workers[WORKERS];
    check(open_markers(), "markers");
    prepare_scene("marbles.scene");

    pthread_barrier_init(&frame_begins, NULL, WORKERS + 1);
    pthread_barrier_init(&frame_ends, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        workers[i] = start_worker(i);
    for (int frame = 0; frame < FRAMES; frame++) {
        long long start = read_clock();
        render_frame(frame);
        finish_frame(frame);
        add_marker("Frame", start);
    }
    for (int i = 0; i < WORKERS; i++)
        pthread_join(workers[i], NULL);
    return EXIT_SUCCESS;
}
