#include "daemon/monitoring/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

static const double bucket_seconds[DURATION_BUCKETS] = {0.001, 0.005, 0.025, 0.1, 0.25,
                                                        1,     2.5,   10,    30,  60};

const char *transport_name(enum transport transport)
{
    static const char *const names[TRANSPORT_COUNT] = {
        [TRANSPORT_UNIX] = "unix", [TRANSPORT_TCP] = "tcp", [TRANSPORT_HTTP] = "http"};
    return names[transport];
}

const char *outcome_name(enum outcome_kind outcome)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_OK] = "ok",
        [OUTCOME_INVALID] = "invalid",
        [OUTCOME_DENIED] = "denied",
        [OUTCOME_OVER_LIMIT] = "over_limit",
        [OUTCOME_BUSY] = "busy",
        [OUTCOME_TIMEOUT] = "timeout",
        [OUTCOME_CANCELLED] = "cancelled",
        [OUTCOME_FAILED] = "failed",
    };
    return names[outcome];
}

void metrics_add_duration(struct metrics *metrics, double seconds)
{
    size_t bucket = 0;
    while (bucket < DURATION_BUCKETS && seconds > bucket_seconds[bucket])
        bucket++;
    metrics->durations[bucket]++;
    metrics->total_seconds += seconds;
}

static void print_heading(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_requests(FILE *out, const struct metrics *metrics)
{
    const char *name = "wavelint_requests_total";
    print_heading(out, name, "counter", "Requests by transport and outcome.");
    for (enum transport transport = 0; transport < TRANSPORT_COUNT; transport++) {
        for (enum outcome_kind outcome = 0; outcome < OUTCOME_COUNT; outcome++)
            fprintf(out, "%s{transport=\"%s\",outcome=\"%s\"} %" PRIu64 "\n", name,
                    transport_name(transport), outcome_name(outcome),
                    metrics->requests[transport][outcome]);
    }
}

static void print_durations(FILE *out, const struct metrics *metrics)
{
    const char *name = "wavelint_request_duration_seconds";
    print_heading(out, name, "histogram",
                  "From the last byte of a request until its reply is ready.");
    uint64_t count = 0;
    for (size_t i = 0; i < DURATION_BUCKETS; i++) {
        count += metrics->durations[i];
        fprintf(out, "%s_bucket{le=\"%g\"} %" PRIu64 "\n", name, bucket_seconds[i], count);
    }
    count += metrics->durations[DURATION_BUCKETS];
    fprintf(out, "%s_bucket{le=\"+Inf\"} %" PRIu64 "\n", name, count);
    fprintf(out, "%s_sum %f\n%s_count %" PRIu64 "\n", name, metrics->total_seconds, name, count);
}

char *metrics_text(const struct metrics *metrics, struct cache_counts cache, uint64_t dropped_lines)
{
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    const struct {
        const char *name, *type, *help;
        uint64_t value;
    } rows[] = {
        {"wavelint_queued_requests", "gauge", "Requests that wait for a worker or have one.",
         metrics->queued},
        {"wavelint_connections", "gauge", "Open connections.", metrics->connections},
        {"wavelint_buffered_bytes", "gauge", "Bytes of requests and replies held.",
         metrics->buffered_bytes},
        {"wavelint_instructions_total", "counter", "Instructions checked, not counting cache hits.",
         metrics->instructions},
        {"wavelint_cache_hits_total", "counter", "Checks answered from the cache.", cache.hits},
        {"wavelint_cache_misses_total", "counter", "Checks not found in the cache.", cache.misses},
        {"wavelint_cache_entries", "gauge", "Results in the cache.", cache.entries},
        {"wavelint_cache_bytes", "gauge", "Size of the results in the cache.", cache.bytes},
        {"wavelint_log_dropped_lines_total", "counter", "Log lines lost to a slow reader.",
         dropped_lines},
        {"process_resident_memory_bytes", "gauge", "Resident memory.", resident},
    };

    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    print_requests(out, metrics);
    print_durations(out, metrics);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        print_heading(out, rows[i].name, rows[i].type, rows[i].help);
        fprintf(out, "%s %" PRIu64 "\n", rows[i].name, rows[i].value);
    }
    bool failed = ferror(out);
    if (!fclose(out) && !failed)
        return text;
    free(text);
    return NULL;
}
