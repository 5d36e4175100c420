/* Worker threads, shared fairly. Each client has a lane of jobs; lanes take turns, and no lane may
 * occupy every worker, so one client's backlog does not hold up another's request. libuv's own
 * pool is a single queue, which can do neither. Call these functions on the loop's thread. */
#ifndef WAVELINT_DAEMON_WORK_POOL_H
#define WAVELINT_DAEMON_WORK_POOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

/* The caller owns a job, and must leave it alone from pool_submit until `done`. */
struct job {
    void (*run)(struct job *job);  /* On a worker; not at all if cancelled before its turn. */
    void (*done)(struct job *job); /* Afterwards on the loop, always. */
    struct decoder *decoder;       /* The worker's, during `run`. */
    struct lane *lane;
    STAILQ_ENTRY(job) link;
};

STAILQ_HEAD(job_queue, job);

/* It must outlive its jobs. */
struct lane {
    atomic_bool cancelled; /* For running jobs to watch. */
    /* The rest is under the pool's lock. */
    struct job_queue waiting;
    unsigned running;
    bool paused; /* Only the loop writes it. */
    bool ready;  /* In the pool's `ready`. */
    TAILQ_ENTRY(lane) link;
};

struct pool {
    uv_async_t wake_loop;
    uv_thread_t *threads;
    unsigned thread_count;
    unsigned per_lane;

    uv_mutex_t lock; /* Over all below. */
    uv_cond_t wake_worker;
    TAILQ_HEAD(, lane) ready; /* Lanes that could start a job, the longest waiting first. */
    struct job_queue finished;
    bool stopping;
};

/* Returns 0, or a libuv error after which there is nothing to stop. Either way the pool must last
 * as long as the loop runs. */
int pool_start(struct pool *pool, uv_loop_t *loop, unsigned workers);

/* Every job must be done. */
void pool_stop(struct pool *pool);

void lane_init(struct lane *lane);

/* A lane's jobs start in order, and may finish in any. */
void pool_submit(struct pool *pool, struct lane *lane, struct job *job);

/* A paused lane starts no job. */
void pool_pause(struct pool *pool, struct lane *lane, bool paused);

/* Drops the lane's waiting jobs and asks its running ones to stop. */
void pool_cancel(struct pool *pool, struct lane *lane);

#endif
