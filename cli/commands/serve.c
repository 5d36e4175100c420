#include <stdio.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/usage.h"
#include "daemon/daemon.h"

enum option_code {
    OPTION_LISTEN = 256,
    OPTION_MAX_REQUEST_BYTES,
    OPTION_MAX_REPLY_BYTES,
    OPTION_MAX_MEMORY_BYTES,
    OPTION_MAX_INSTRUCTIONS,
    OPTION_MAX_SECONDS,
    OPTION_MAX_DIAGNOSTICS,
    OPTION_MAX_CONNECTIONS,
    OPTION_MAX_BUFFERED_BYTES,
    OPTION_MAX_QUEUE,
    OPTION_MAX_CLIENT_SECONDS,
    OPTION_CACHE_BYTES,
    OPTION_TOKEN_FILE,
};

static const struct option long_options[] = {
    {"listen", required_argument, NULL, OPTION_LISTEN},
    {"max-request-bytes", required_argument, NULL, OPTION_MAX_REQUEST_BYTES},
    {"max-reply-bytes", required_argument, NULL, OPTION_MAX_REPLY_BYTES},
    {"max-memory-bytes", required_argument, NULL, OPTION_MAX_MEMORY_BYTES},
    {"max-instructions", required_argument, NULL, OPTION_MAX_INSTRUCTIONS},
    {"max-seconds", required_argument, NULL, OPTION_MAX_SECONDS},
    {"max-diagnostics", required_argument, NULL, OPTION_MAX_DIAGNOSTICS},
    {"max-connections", required_argument, NULL, OPTION_MAX_CONNECTIONS},
    {"max-buffered-bytes", required_argument, NULL, OPTION_MAX_BUFFERED_BYTES},
    {"max-queue", required_argument, NULL, OPTION_MAX_QUEUE},
    {"max-client-seconds", required_argument, NULL, OPTION_MAX_CLIENT_SECONDS},
    {"cache-bytes", required_argument, NULL, OPTION_CACHE_BYTES},
    {"token-file", required_argument, NULL, OPTION_TOKEN_FILE},
    {"jobs", required_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void print_help(void)
{
    printf("Usage: wavelint serve [--listen ADDRESS...] [OPTION]...\n"
           "\n"
           "Answer JSON-RPC 2.0 requests until SIGTERM, SIGINT or SIGHUP. Sockets that\n"
           "systemd passes need no --listen.\n"
           "\n"
           "  --listen ADDRESS        unix:PATH, tcp:HOST:PORT on loopback, or\n"
           "                          http://HOST:PORT; port 0 picks a free one; may be\n"
           "                          repeated\n"
           "  --token-file FILE       the bearer token that HTTP clients must show; needed\n"
           "                          beyond loopback, and rules out tcp:\n"
           "  --max-request-bytes N   size of one request (default %d)\n"
           "  --max-reply-bytes N     size of the reply to one request or batch\n"
           "                          (default %d)\n"
           "  --max-memory-bytes N    memory for working on one request, 0 for no limit\n"
           "                          (default %d)\n"
           "  --max-instructions N    instructions in one check (default %d)\n"
           "  --max-seconds N         time for one check, 0 for no limit (default %d)\n"
           "  --max-diagnostics N     diagnostics from one check (default %d)\n"
           "  --max-connections N     clients at once (default %d)\n"
           "  --max-queue N           requests in hand over all clients (default %d)\n"
           "  --max-buffered-bytes N  requests and replies held for all clients\n"
           "                          (default %d)\n"
           "  --max-client-seconds N  time for a client to stay idle, send a request or\n"
           "                          read a reply, 0 for no limit (default %d)\n"
           "  --cache-bytes N         results kept, 0 for none (default %d)\n"
           "  -j, --jobs N            worker threads; one client may use all but one\n"
           "                          (default: one for each core, and one more)\n"
           "  -h, --help              print this help\n",
           DEFAULT_MAX_REQUEST_BYTES, DEFAULT_MAX_REPLY_BYTES, DEFAULT_MAX_MEMORY_BYTES,
           DEFAULT_MAX_INSTRUCTIONS, DEFAULT_MAX_SECONDS, DEFAULT_MAX_DIAGNOSTICS,
           DEFAULT_MAX_CONNECTIONS, DEFAULT_MAX_QUEUE, DEFAULT_MAX_BUFFERED_BYTES,
           DEFAULT_MAX_CLIENT_SECONDS, DEFAULT_CACHE_BYTES);
}

static bool read_token(const char *path, struct bearer_token *token)
{
    const char *refusal = token_load(path, token);
    if (refusal)
        complain("cannot use the token file `%s`: %s", path, refusal);
    return !refusal;
}

static bool read_setting(int code, struct daemon_options *options)
{
    switch (code) {
    case OPTION_MAX_REQUEST_BYTES:
        return read_number("--max-request-bytes", optarg, 1, INT32_MAX,
                           &options->intake.request_bytes);
    case OPTION_MAX_REPLY_BYTES:
        return read_number("--max-reply-bytes", optarg, 1, UINT32_MAX,
                           &options->intake.reply_bytes);
    case OPTION_MAX_MEMORY_BYTES:
        return read_number("--max-memory-bytes", optarg, 0, UINT32_MAX,
                           &options->intake.memory_bytes);
    case OPTION_MAX_INSTRUCTIONS:
        return read_number("--max-instructions", optarg, 1, INT32_MAX,
                           &options->limits.instructions);
    case OPTION_MAX_SECONDS:
        return read_time_limit(optarg, &options->limits.seconds);
    case OPTION_MAX_DIAGNOSTICS:
        return read_number("--max-diagnostics", optarg, 1, INT32_MAX, &options->limits.diagnostics);
    case OPTION_MAX_CONNECTIONS:
        return read_number("--max-connections", optarg, 1, INT32_MAX, &options->intake.connections);
    case OPTION_MAX_BUFFERED_BYTES:
        return read_number("--max-buffered-bytes", optarg, 1, UINT32_MAX,
                           &options->intake.buffered_bytes);
    case OPTION_MAX_QUEUE:
        return read_number("--max-queue", optarg, 1, INT32_MAX, &options->intake.queue);
    case OPTION_MAX_CLIENT_SECONDS:
        return read_number("--max-client-seconds", optarg, 0, INT32_MAX,
                           &options->intake.client_seconds);
    case OPTION_CACHE_BYTES:
        return read_number("--cache-bytes", optarg, 0, UINT32_MAX, &options->cache_bytes);
    case 'j':
        return read_number("-j", optarg, 1, MAX_JOBS, &options->workers);
    default:
        return false;
    }
}

/* `addresses` has room for every argument. */
static int serve(int argc, char **argv, const char **addresses)
{
    struct daemon_options options = {
        .addresses = addresses,
        .workers = usable_cores() + 1,
        .cache_bytes = DEFAULT_CACHE_BYTES,
        .intake = {.request_bytes = DEFAULT_MAX_REQUEST_BYTES,
                   .reply_bytes = DEFAULT_MAX_REPLY_BYTES,
                   .memory_bytes = DEFAULT_MAX_MEMORY_BYTES,
                   .buffered_bytes = DEFAULT_MAX_BUFFERED_BYTES,
                   .connections = DEFAULT_MAX_CONNECTIONS,
                   .queue = DEFAULT_MAX_QUEUE,
                   .client_seconds = DEFAULT_MAX_CLIENT_SECONDS},
    };
    struct bearer_token token;
    /* The leading `-` gives other words as code 1, in order, for `--listen A B`. */
    for (int code, previous = 0; (code = next_option(argc, argv, "-:j:h", long_options)) != -1;
         previous = code) {
        if (code == 'h') {
            print_help();
            return EXIT_CLEAN;
        }
        if (code == 1 && previous != OPTION_LISTEN) {
            optind--;
            break;
        }
        if (code == 1 || code == OPTION_LISTEN) {
            code = OPTION_LISTEN;
            addresses[options.address_count++] = optarg;
        } else if (code == OPTION_TOKEN_FILE) {
            if (!read_token(optarg, &token))
                return EXIT_UNCHECKED;
            options.token = &token;
        } else if (!read_setting(code, &options)) {
            return EXIT_UNCHECKED;
        }
    }
    if (optind < argc) {
        complain("unexpected argument `%s`; an address follows --listen", argv[optind]);
        return EXIT_UNCHECKED;
    }
    return daemon_run(&options) ? EXIT_CLEAN : EXIT_UNCHECKED;
}

int serve_command(int argc, char **argv)
{
    const char **addresses = calloc((size_t)argc, sizeof *addresses);
    if (!addresses) {
        complain("out of memory");
        return EXIT_UNCHECKED;
    }
    int status = serve(argc, argv, addresses);
    free(addresses);
    return status;
}
