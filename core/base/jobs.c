/* See jobs.h. */
#include "base/jobs.h"

#include "base/base.h"

struct HlJobs {
    GHashTable *running; /* HlJob -> Run */
    GCancellable *cancellable;
    void (*finished)(void *owner);
    void *owner;
    const HlSuspect *suspect;
};

typedef struct Run {
    HlJobs *jobs; /* not to be touched once the task is cancelled */
    const HlJob *key;
    HlJob job;
    const HlSuspect *suspect;
    void *state;
    void *data;
    struct Run *waiting;
} Run;

static void run_free(Run *run)
{
    HL_INSIDE(run->suspect);
    if (run->job.free)
        run->job.free(run->data);
    g_free(run);
}

HlJobs *hl_jobs_new(void (*finished)(void *owner), void *owner)
{
    HlJobs *jobs = g_new(HlJobs, 1);
    *jobs = (HlJobs){g_hash_table_new(NULL, NULL), g_cancellable_new(), finished, owner};
    return jobs;
}

void hl_jobs_set_suspect(HlJobs *jobs, const HlSuspect *suspect)
{
    jobs->suspect = suspect;
}

void hl_jobs_close(HlJobs *jobs)
{
    g_cancellable_cancel(jobs->cancellable);
    g_object_unref(jobs->cancellable);
    g_hash_table_unref(jobs->running);
    g_free(jobs);
}

static void run_in_thread(GTask *task, void *source, void *data, GCancellable *cancellable)
{
    Run *run = data;
    if (!g_cancellable_is_cancelled(cancellable)) {
        HL_INSIDE(run->suspect);
        run->job.run(run->data, cancellable);
    }
    g_task_return_boolean(task, TRUE);
}

static void launch(Run *run);

static void on_finished(GObject *source, GAsyncResult *result, void *data)
{
    Run *run = data;
    GCancellable *cancellable = g_task_get_cancellable(G_TASK(result));
    if (g_cancellable_is_cancelled(cancellable)) {
        g_clear_pointer(&run->waiting, run_free);
    } else {
        g_hash_table_remove(run->jobs->running, run->key);
        if (run->waiting)
            launch(run->waiting);
        HL_INSIDE(run->suspect);
        if (run->job.done)
            run->job.done(run->state, run->data);
    }
    if (!g_cancellable_is_cancelled(cancellable)) /* `done` may have closed the jobs */
        run->jobs->finished(run->jobs->owner);
    run_free(run);
}

static void launch(Run *run)
{
    g_autoptr(GTask) task = g_task_new(NULL, run->jobs->cancellable, on_finished, run);
    g_hash_table_insert(run->jobs->running, (void *)run->key, run);
    g_task_set_task_data(task, run, NULL);
    g_task_run_in_thread(task, run_in_thread);
}

void hl_jobs_start(HlJobs *jobs, const HlJob *job, void *state, void *data)
{
    Run *run = g_new(Run, 1);
    *run = (Run){.jobs = jobs, .key = job, .suspect = jobs->suspect, .state = state, .data = data};
    hl_struct_copy(&run->job, sizeof run->job, job);
    Run *running = g_hash_table_lookup(jobs->running, job);
    if (running) {
        g_clear_pointer(&running->waiting, run_free);
        running->waiting = run;
    } else {
        launch(run);
    }
}

bool hl_jobs_are_busy(const HlJobs *jobs)
{
    return g_hash_table_size(jobs->running) > 0;
}
