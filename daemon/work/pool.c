#include "daemon/work/pool.h"

#include <signal.h>
#include <stdlib.h>

#include "daemon/process.h"
#include "readers/decoder/decoder.h"

/* Puts the lane in or out of line to match its state. Needs the lock. */
static void update_lane(struct pool *pool, struct lane *lane)
{
    bool ready = !STAILQ_EMPTY(&lane->waiting) && lane->running < pool->per_lane && !lane->paused;
    if (ready && !lane->ready) {
        TAILQ_INSERT_TAIL(&pool->ready, lane, link);
        uv_cond_signal(&pool->wake_worker);
    } else if (!ready && lane->ready) {
        TAILQ_REMOVE(&pool->ready, lane, link);
    }
    lane->ready = ready;
}

/* Waits for a job; NULL when the pool stops. Needs the lock. */
static struct job *take_job(struct pool *pool)
{
    while (TAILQ_EMPTY(&pool->ready) && !pool->stopping)
        uv_cond_wait(&pool->wake_worker, &pool->lock);
    struct lane *lane = TAILQ_FIRST(&pool->ready);
    if (!lane)
        return NULL;

    struct job *job = STAILQ_FIRST(&lane->waiting);
    STAILQ_REMOVE_HEAD(&lane->waiting, link);
    lane->running++;
    TAILQ_REMOVE(&pool->ready, lane, link);
    lane->ready = false;
    update_lane(pool, lane);
    return job;
}

/* A terminal sends these to the whole process group. A worker's decoder inherits its mask, and so
 * lives to finish the work in hand. */
static void block_terminal_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static void work(void *data)
{
    struct pool *pool = data;
    block_terminal_signals();
    process_set_up_thread();
    struct decoder *decoder = decoder_new(process_decoder_command(), NULL);
    uv_mutex_lock(&pool->lock);
    for (struct job *job = take_job(pool); job; job = take_job(pool)) {
        uv_mutex_unlock(&pool->lock);
        job->decoder = decoder;
        job->run(job);
        uv_mutex_lock(&pool->lock);
        job->lane->running--;
        update_lane(pool, job->lane);
        STAILQ_INSERT_TAIL(&pool->finished, job, link);
        uv_async_send(&pool->wake_loop);
    }
    uv_mutex_unlock(&pool->lock);
    decoder_free(decoder);
}

static void hand_back(uv_async_t *handle)
{
    struct pool *pool = handle->data;
    uv_mutex_lock(&pool->lock);
    struct job *job = STAILQ_FIRST(&pool->finished);
    STAILQ_INIT(&pool->finished);
    uv_mutex_unlock(&pool->lock);

    while (job) {
        struct job *next = STAILQ_NEXT(job, link);
        job->done(job);
        job = next;
    }
}

int pool_start(struct pool *pool, uv_loop_t *loop, unsigned workers)
{
    *pool = (struct pool){.per_lane = workers > 1 ? workers - 1 : 1};
    TAILQ_INIT(&pool->ready);
    STAILQ_INIT(&pool->finished);
    int error = uv_mutex_init(&pool->lock);
    if (!error)
        error = uv_cond_init(&pool->wake_worker);
    if (!error)
        error = uv_async_init(loop, &pool->wake_loop, hand_back);
    if (error)
        return error;
    pool->wake_loop.data = pool;

    pool->threads = calloc(workers, sizeof *pool->threads);
    error = pool->threads ? 0 : UV_ENOMEM;
    while (!error && pool->thread_count < workers) {
        error = uv_thread_create(&pool->threads[pool->thread_count], work, pool);
        pool->thread_count += !error;
    }
    if (error)
        pool_stop(pool);
    return error;
}

void pool_stop(struct pool *pool)
{
    uv_mutex_lock(&pool->lock);
    pool->stopping = true;
    uv_cond_broadcast(&pool->wake_worker);
    uv_mutex_unlock(&pool->lock);

    for (unsigned i = 0; i < pool->thread_count; i++)
        uv_thread_join(&pool->threads[i]);
    free(pool->threads);
    uv_cond_destroy(&pool->wake_worker);
    uv_mutex_destroy(&pool->lock);
    uv_close((uv_handle_t *)&pool->wake_loop, NULL);
}

void lane_init(struct lane *lane)
{
    *lane = (struct lane){0};
    STAILQ_INIT(&lane->waiting);
}

void pool_submit(struct pool *pool, struct lane *lane, struct job *job)
{
    job->lane = lane;
    uv_mutex_lock(&pool->lock);
    STAILQ_INSERT_TAIL(&lane->waiting, job, link);
    update_lane(pool, lane);
    uv_mutex_unlock(&pool->lock);
}

void pool_pause(struct pool *pool, struct lane *lane, bool paused)
{
    if (lane->paused == paused)
        return;
    uv_mutex_lock(&pool->lock);
    lane->paused = paused;
    update_lane(pool, lane);
    uv_mutex_unlock(&pool->lock);
}

void pool_cancel(struct pool *pool, struct lane *lane)
{
    atomic_store(&lane->cancelled, true);
    uv_mutex_lock(&pool->lock);
    STAILQ_CONCAT(&pool->finished, &lane->waiting);
    update_lane(pool, lane);
    uv_mutex_unlock(&pool->lock);
    uv_async_send(&pool->wake_loop);
}
