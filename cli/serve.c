#include <stdio.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "cli/usage.h"
#include "daemon/daemon.h"

enum option_code {
    OPTION_LISTEN = 256,
    OPTION_MAX_REQUEST_BYTES,
    OPTION_MAX_INSTRUCTIONS,
    OPTION_MAX_SECONDS,
    OPTION_MAX_DIAGNOSTICS,
    OPTION_MAX_CONNECTIONS,
};

static const struct option long_options[] = {
    {"listen", required_argument, NULL, OPTION_LISTEN},
    {"max-request-bytes", required_argument, NULL, OPTION_MAX_REQUEST_BYTES},
    {"max-instructions", required_argument, NULL, OPTION_MAX_INSTRUCTIONS},
    {"max-seconds", required_argument, NULL, OPTION_MAX_SECONDS},
    {"max-diagnostics", required_argument, NULL, OPTION_MAX_DIAGNOSTICS},
    {"max-connections", required_argument, NULL, OPTION_MAX_CONNECTIONS},
    {"jobs", required_argument, NULL, 'j'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void print_help(void)
{
    printf("Usage: wavelint serve --listen ADDRESS... [OPTION]...\n"
           "\n"
           "Answer JSON-RPC 2.0 requests, one to a line, until SIGTERM or SIGINT.\n"
           "\n"
           "  --listen ADDRESS       unix:PATH, or tcp:HOST:PORT on loopback, where port 0\n"
           "                         picks a free one; may be repeated\n"
           "  --max-request-bytes N  size of one request (default %d)\n"
           "  --max-instructions N   instructions in one check (default %d)\n"
           "  --max-seconds N        time for one check, 0 for no limit (default %d)\n"
           "  --max-diagnostics N    diagnostics from one check (default %d)\n"
           "  --max-connections N    clients at once (default %d)\n"
           "  -j, --jobs N           worker threads; one client may use all but one\n"
           "                         (default: one for each core, and one more)\n"
           "  -h, --help             print this help\n",
           DEFAULT_MAX_REQUEST_BYTES, DEFAULT_MAX_INSTRUCTIONS, DEFAULT_MAX_SECONDS,
           DEFAULT_MAX_DIAGNOSTICS, DEFAULT_MAX_CONNECTIONS);
}

static bool read_setting(int code, char **argv, struct daemon_options *options)
{
    switch (code) {
    case OPTION_MAX_REQUEST_BYTES:
        return read_number("--max-request-bytes", optarg, 1, INT32_MAX,
                           &options->max_request_bytes);
    case OPTION_MAX_INSTRUCTIONS:
        return read_number("--max-instructions", optarg, 1, INT32_MAX,
                           &options->limits.instructions);
    case OPTION_MAX_SECONDS:
        return read_number("--max-seconds", optarg, 0, INT32_MAX, &options->limits.seconds);
    case OPTION_MAX_DIAGNOSTICS:
        return read_number("--max-diagnostics", optarg, 1, INT32_MAX, &options->limits.diagnostics);
    case OPTION_MAX_CONNECTIONS:
        return read_number("--max-connections", optarg, 1, INT32_MAX, &options->max_connections);
    case 'j':
        return read_number("-j", optarg, 1, MAX_JOBS, &options->workers);
    default:
        complain_of_option(code, argv, long_options);
        return false;
    }
}

/* `addresses` has room for every argument. */
static int serve(int argc, char **argv, const char **addresses)
{
    struct daemon_options options = {
        .addresses = addresses,
        .workers = usable_cores() + 1,
        .max_request_bytes = DEFAULT_MAX_REQUEST_BYTES,
        .max_connections = DEFAULT_MAX_CONNECTIONS,
        .limits = {.instructions = DEFAULT_MAX_INSTRUCTIONS,
                   .seconds = DEFAULT_MAX_SECONDS,
                   .diagnostics = DEFAULT_MAX_DIAGNOSTICS},
    };
    /* The leading `-` gives other words as code 1, in order, for `--listen A B`. */
    for (int code, previous = 0;
         (code = getopt_long(argc, argv, "-:j:h", long_options, NULL)) != -1; previous = code) {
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
        } else if (!read_setting(code, argv, &options)) {
            return EXIT_UNCHECKED;
        }
    }
    if (optind < argc) {
        complain("unexpected argument `%s`; an address follows --listen", argv[optind]);
        return EXIT_UNCHECKED;
    }
    if (!options.address_count) {
        complain("serve needs an address, such as --listen unix:wavelint.sock");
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
