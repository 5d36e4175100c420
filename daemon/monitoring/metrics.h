/* The daemon's counters and gauges, and their text for Prometheus. */
#ifndef WAVELINT_DAEMON_MONITORING_METRICS_H
#define WAVELINT_DAEMON_MONITORING_METRICS_H

#include "protocol/cache.h"

enum transport {
    TRANSPORT_UNIX,
    TRANSPORT_TCP,
    TRANSPORT_HTTP,
    TRANSPORT_COUNT,
};

enum outcome_kind {
    OUTCOME_OK,
    OUTCOME_INVALID,
    OUTCOME_DENIED,
    OUTCOME_OVER_LIMIT,
    OUTCOME_BUSY,
    OUTCOME_TIMEOUT,
    OUTCOME_CANCELLED,
    OUTCOME_FAILED,
    OUTCOME_COUNT,
};

enum {
    DURATION_BUCKETS = 10
};

struct metrics {
    uint64_t requests[TRANSPORT_COUNT][OUTCOME_COUNT];
    uint64_t durations[DURATION_BUCKETS + 1]; /* Not cumulative. The last has no bound. */
    double total_seconds;
    uint64_t instructions;
    uint32_t connections, queued;
    size_t buffered_bytes;
};

const char *transport_name(enum transport transport);
const char *outcome_name(enum outcome_kind outcome);

void metrics_add_duration(struct metrics *metrics, double seconds);

/* The caller frees the text. NULL if memory ran out. */
char *metrics_text(const struct metrics *metrics, struct cache_counts cache,
                   uint64_t dropped_lines);

#endif
