#include "cli/options.h"

#include <limits.h>
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/inputs/source_inputs.h"
#include "cli/usage.h"
#include "protocol/json_io.h"
#include "protocol/terminal/paint.h"
#include "readers/text/expression.h"
#include "readers/text/statement.h"

const char check_help[] =
    "Usage: wavelint check [OPTION...] PATH... [-- COMPILER-ARGUMENT...]\n"
    "\n"
    "A path is an assembly or MIR file, a .json file with the parameters of a check, a folder\n"
    "(searched for .s, .S, .asm, .amdgcn, .gcn and .mir files and for binaries), or - for "
    "standard\n"
    "input. Code objects, offload bundles, HIP programs and libraries, wheels and other\n"
    "archives, listings and RADV's dumps are told by content. HIP, OpenCL and LLVM IR are\n"
    "compiled, and so are the files of a compile_commands.json.\n"
    "\n"
    "Options:\n"
    "  --target ID             The processor, such as gfx942:xnack-; overrides the input's,\n"
    "                          and in a binary selects code objects\n"
    "  --wave 32|64            The wave size; overrides the input's\n"
    "  --workgroup X[,Y[,Z]]   The work-group size, for kernels that do not require one\n"
    "  --lds BYTES             The dynamic LDS that the launch adds\n"
    "  --convention llvm|gcc|aco\n"
    "                          Whose calling convention the code obeys; overrides what it shows\n"
    "  --intent FILE           Take fences and orderings from the same module's MIR, as\n"
    "                          llc -stop-before=si-memory-legalizer writes it\n"
    "  --raw                   The files are bare machine words; needs a target\n"
    "  --compiler FILE         Compile source with this (default: the build's, ROCm's, or the\n"
    "                          hipcc or clang on PATH)\n"
    "  --compiler-arg ARGUMENT\n"
    "                          One more argument for the compiler; may be repeated\n"
    "  -p, --build DIR         Compile source as DIR/compile_commands.json says\n"
    "  -I DIR                  Look for included files here too; may be repeated\n"
    "  --defsym NAME=VALUE     Define a symbol, as llvm-mc does; may be repeated\n"
    "  --enable RULE           Run an opt-in rule too; may be repeated\n"
    "  --strict                Also report what one source demands and another shows to be\n"
    "                          needless\n"
    "  --config FILE           Use these settings, not the nearest .wavelint.json\n"
    "  --no-config             Use no settings file\n"
    "  --skip-foreign          Pass over files for other architectures\n"
    "  --hook                  The same; also pass over named files that the settings exclude,\n"
    "                          and do without a daemon that is down\n"
    "  --staged                As --hook but with no PATH: check what Git is about to commit\n"
    "  --baseline FILE         Report only findings that FILE does not list\n"
    "  --write-baseline FILE   Accept the present findings, and list them in FILE\n"
    "  --no-baseline           Report everything, whatever baseline the settings name\n"
    "  --format human|jsonl|sarif|html\n"
    "                          For people (default), one JSON diagnostic a line, SARIF 2.1.0,\n"
    "                          or one page for a browser\n"
    "  --summary               Print one row for each cause\n"
    "  --all                   Print every finding, not one example of each cause\n"
    "  --color auto|always|never\n"
    "                          Default: on a terminal, unless NO_COLOR is set\n"
    "  --server ADDRESS        Ask the daemon at unix:PATH, tcp:HOST:PORT or an http(s):// URL\n"
    "                          (default: WAVELINT_SERVER; if empty, check in this process)\n"
    "  --token-file FILE       The token for a URL (default: WAVELINT_TOKEN_FILE, WAVELINT_TOKEN)\n"
    "  --ca-file FILE          Trust only these PEM certificates (default: WAVELINT_CA_FILE)\n"
    "  --retries N             If it is busy or the connection is lost (default: 8; hook: 2)\n"
    "  --timeout SECONDS       The wait for one reply (default: 300; hook: 10; 0 for none)\n"
    "  -j, --jobs N            Inputs checked at once (default: one a core)\n"
    "  -h, --help              Show this help\n"
    "\n"
    "Limits for each input or code object (a daemon has its own):\n"
    "  --max-instructions N    Default: 20000000\n"
    "  --max-seconds N         Default: 60; 0 for none\n"
    "  --max-diagnostics N     Default: 10000\n"
    "\n"
    "Exit status: 0, no errors; 1, errors; 2, something could not be checked.\n";

enum {
    OPTION_TARGET = UCHAR_MAX + 1,
    OPTION_WAVE,
    OPTION_WORKGROUP,
    OPTION_LDS,
    OPTION_CONVENTION,
    OPTION_INTENT,
    OPTION_RAW,
    OPTION_COMPILER,
    OPTION_COMPILER_ARG,
    OPTION_DEFSYM,
    OPTION_ENABLE,
    OPTION_STRICT,
    OPTION_CONFIG,
    OPTION_NO_CONFIG,
    OPTION_SKIP_FOREIGN,
    OPTION_HOOK,
    OPTION_STAGED,
    OPTION_DIFF,
    OPTION_ERRORS_ONLY,
    OPTION_BASELINE,
    OPTION_WRITE_BASELINE,
    OPTION_NO_BASELINE,
    OPTION_SUMMARY,
    OPTION_ALL,
    OPTION_FORMAT,
    OPTION_COLOR,
    OPTION_SERVER,
    OPTION_TOKEN_FILE,
    OPTION_CA_FILE,
    OPTION_RETRIES,
    OPTION_TIMEOUT,
    OPTION_MAX_INSTRUCTIONS,
    OPTION_MAX_SECONDS,
    OPTION_MAX_DIAGNOSTICS,
};

#define NOT_CHOSEN UINT32_MAX

static const struct option long_options[] = {
    {"target", required_argument, NULL, OPTION_TARGET},
    {"wave", required_argument, NULL, OPTION_WAVE},
    {"workgroup", required_argument, NULL, OPTION_WORKGROUP},
    {"lds", required_argument, NULL, OPTION_LDS},
    {"convention", required_argument, NULL, OPTION_CONVENTION},
    {"intent", required_argument, NULL, OPTION_INTENT},
    {"raw", no_argument, NULL, OPTION_RAW},
    {"compiler", required_argument, NULL, OPTION_COMPILER},
    {"compiler-arg", required_argument, NULL, OPTION_COMPILER_ARG},
    {"build", required_argument, NULL, 'p'},
    {"defsym", required_argument, NULL, OPTION_DEFSYM},
    {"enable", required_argument, NULL, OPTION_ENABLE},
    {"strict", no_argument, NULL, OPTION_STRICT},
    {"config", required_argument, NULL, OPTION_CONFIG},
    {"no-config", no_argument, NULL, OPTION_NO_CONFIG},
    {"skip-foreign", no_argument, NULL, OPTION_SKIP_FOREIGN},
    {"hook", no_argument, NULL, OPTION_HOOK},
    {"staged", no_argument, NULL, OPTION_STAGED},
    {"diff", no_argument, NULL, OPTION_DIFF},
    {"errors-only", no_argument, NULL, OPTION_ERRORS_ONLY},
    {"baseline", required_argument, NULL, OPTION_BASELINE},
    {"write-baseline", required_argument, NULL, OPTION_WRITE_BASELINE},
    {"no-baseline", no_argument, NULL, OPTION_NO_BASELINE},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"summary", no_argument, NULL, OPTION_SUMMARY},
    {"all", no_argument, NULL, OPTION_ALL},
    {"color", required_argument, NULL, OPTION_COLOR},
    {"server", required_argument, NULL, OPTION_SERVER},
    {"token-file", required_argument, NULL, OPTION_TOKEN_FILE},
    {"ca-file", required_argument, NULL, OPTION_CA_FILE},
    {"retries", required_argument, NULL, OPTION_RETRIES},
    {"timeout", required_argument, NULL, OPTION_TIMEOUT},
    {"jobs", required_argument, NULL, 'j'},
    {"max-instructions", required_argument, NULL, OPTION_MAX_INSTRUCTIONS},
    {"max-seconds", required_argument, NULL, OPTION_MAX_SECONDS},
    {"max-diagnostics", required_argument, NULL, OPTION_MAX_DIAGNOSTICS},
    {"help", no_argument, NULL, 'h'},
    {0},
};

/* Finds the value among `a|b|c`. */
static bool read_choice(const char *option, const char *value, const char *choices, unsigned *index)
{
    *index = 0;
    for (const char *rest = choices; *rest; ++*index) {
        struct span choice = {rest, strcspn(rest, "|")};
        if (span_is(choice, value))
            return true;
        rest += choice.length + (rest[choice.length] == '|');
    }
    complain("%s takes %s, not `%s`", option, choices, value);
    return false;
}

static bool accept_value(const char *option, const char *value, const char *refusal)
{
    if (refusal)
        complain("%s %s, not `%s`", option, refusal, value);
    return !refusal;
}

static bool read_defsym(struct arena *arena, const char *text, struct options *options)
{
    struct span rest = span_of(text), name = take_name(&rest);
    bool assigns = name.length && span_is_ascii(name) && take_char(&rest, '=');
    struct expression value = expression_read(rest, NULL);
    if (!assigns || value.status != EVALUATED || value.length != rest.length) {
        complain("--defsym takes NAME=INTEGER, not `%s`", text);
        return false;
    }
    *VECTOR_PUSH(arena, &options->defsyms) =
        (struct defsym){arena_string(arena, name), value.value};
    return true;
}

/* llvm-mc's `-defsym` has one dash, which getopt would take for a run of short options. */
static void respell_defsym(struct arena *arena, int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (!strcmp(argv[i], "-defsym") || !strncmp(argv[i], "-defsym=", strlen("-defsym=")))
            argv[i] = arena_printf(arena, "-%s", argv[i]);
}

/* If the last one won, a clean result would seem to hold for both. */
static bool read_target(const char *value, struct options *options)
{
    if (options->target && strcmp(options->target, value) != 0) {
        complain("give only one --target; for several, list them in .wavelint.json or run once "
                 "for each");
        return false;
    }
    options->target = value;
    return true;
}

static bool read_intent(struct arena *arena, const char *path, struct options *options)
{
    if (options->intent_name || !*path || *path == '-') {
        complain("give one --intent, with the path of a file");
        return false;
    }
    struct span bytes = {0};
    const char *failure = input_copy(arena, &(struct input){.name = path, .path = path}, &bytes);
    if (failure) {
        complain("--intent: %s", failure);
        return false;
    }
    options->intent = utf8_repaired(arena, bytes.length ? bytes : span_of(""));
    options->intent_name = utf8_repaired(arena, span_of(path)).data;
    return true;
}

static bool read_baseline(int option, const char *value, struct options *options)
{
    if (options->baseline || options->no_baseline) {
        complain("give only one of --baseline, --write-baseline and --no-baseline");
        return false;
    }
    if (value && (!*value || *value == '-')) {
        complain("a baseline is a file, and `%s` does not name one", value);
        return false;
    }
    options->baseline = value;
    options->writes_baseline = option == OPTION_WRITE_BASELINE;
    options->no_baseline = option == OPTION_NO_BASELINE;
    return true;
}

static bool read_view(enum view view, struct options *options)
{
    if (options->view != VIEW_CAUSES && options->view != view) {
        complain("give only one of --summary and --all");
        return false;
    }
    options->view = view;
    return true;
}

static bool read_option(struct arena *arena, int option, const char *value, struct options *options)
{
    struct limits *limits = &options->limits;
    unsigned choice = 0;
    bool valid = true;
    switch (option) {
    case OPTION_TARGET:
        return read_target(value, options);
    case OPTION_WAVE:
        valid = read_choice("--wave", value, "32|64", &choice);
        options->wave = choice ? 64 : 32;
        break;
    case OPTION_WORKGROUP:
        return accept_value("--workgroup", value,
                            launch_parse_workgroup(&options->launch, span_of(value)));
    case OPTION_LDS:
        return accept_value("--lds", value, launch_parse_lds(&options->launch, span_of(value)));
    case OPTION_CONVENTION:
        options->convention = convention_named(span_of(value));
        return accept_value("--convention", value,
                            options->convention ? NULL : "takes " CONVENTION_CHOICES);
    case OPTION_INTENT:
        return read_intent(arena, value, options);
    case OPTION_RAW:
        options->raw = true;
        break;
    case OPTION_COMPILER:
        options->compiler = value;
        return accept_value("--compiler", value, *value ? NULL : "takes a program");
    case OPTION_COMPILER_ARG:
        *VECTOR_PUSH(arena, &options->compiler_arguments) = value;
        break;
    case 'p':
        options->build = value;
        break;
    case 'I':
        *VECTOR_PUSH(arena, &options->include) = value;
        break;
    case OPTION_DEFSYM:
        return read_defsym(arena, value, options);
    case OPTION_ENABLE:
        valid = rule_argument(value) != NULL;
        *VECTOR_PUSH(arena, &options->enable) = value;
        break;
    case OPTION_STRICT:
        options->strict = true;
        break;
    case OPTION_CONFIG:
    case OPTION_NO_CONFIG:
        options->config = value;
        options->no_config = option == OPTION_NO_CONFIG;
        break;
    case OPTION_SKIP_FOREIGN:
    case OPTION_HOOK:
    case OPTION_STAGED:
        options->skip_foreign = true;
        options->hook |= option != OPTION_SKIP_FOREIGN;
        options->staged |= option == OPTION_STAGED;
        break;
    case OPTION_DIFF:
        options->diff = true;
        break;
    case OPTION_ERRORS_ONLY:
        options->errors_only = true;
        break;
    case OPTION_BASELINE:
    case OPTION_WRITE_BASELINE:
    case OPTION_NO_BASELINE:
        return read_baseline(option, value, options);
    case OPTION_SUMMARY:
        return read_view(VIEW_SUMMARY, options);
    case OPTION_ALL:
        return read_view(VIEW_ALL, options);
    case OPTION_FORMAT:
        valid = read_choice("--format", value, "human|jsonl|sarif|html", &choice);
        options->format = (enum format)choice;
        break;
    case OPTION_COLOR:
        valid = read_choice("--color", value, "never|always|auto", &choice);
        options->colour = choice == 1;
        options->colour_is_chosen = choice != 2;
        break;
    case OPTION_SERVER:
        options->server = value;
        break;
    case OPTION_TOKEN_FILE:
        options->token_file = value;
        break;
    case OPTION_CA_FILE:
        options->client.ca_file = value;
        break;
    case OPTION_RETRIES:
        return read_number("--retries", value, 0, 100, &options->client.retries);
    case OPTION_TIMEOUT:
        return read_number("--timeout", value, 0, 24 * 60 * 60, &options->client.seconds);
    case OPTION_MAX_INSTRUCTIONS:
        return read_number("--max-instructions", value, 1, INT32_MAX, &limits->instructions);
    case OPTION_MAX_SECONDS:
        return read_time_limit(value, &limits->seconds);
    case OPTION_MAX_DIAGNOSTICS:
        return read_number("--max-diagnostics", value, 1, INT32_MAX, &limits->diagnostics);
    default:
        return read_number("-j", value, 1, MAX_JOBS, &options->jobs);
    }
    return valid;
}

static bool check_target(struct arena *arena, const struct options *options)
{
    if (!options->target)
        return true;
    struct target target;
    const char *refusal = target_parse(arena, span_of(options->target), &target);
    if (!refusal && options->wave)
        refusal = target_set_wave(arena, &target, options->wave);
    if (refusal)
        complain("%s", refusal);
    return !refusal;
}

static bool check_paths(const struct options *options)
{
    char *const *paths = options->paths;
    if (options->staged && (options->compiler || options->build || options->raw)) {
        complain(
            "--staged checks the assembly in Git's index; for other files, name them with --hook");
        return false;
    }
    if (options->staged) {
        if (*paths)
            complain("--staged takes no path; it checks what the commit affects");
        return !*paths;
    }
    if (options->compares && (!paths[0] || !paths[1] || paths[2])) {
        complain("compare takes two paths: the old build and the new one");
        return false;
    }
    unsigned standard_inputs = 0;
    for (char *const *path = paths; *path; path++)
        standard_inputs += !strcmp(*path, "-");
    if (!*paths)
        complain("nothing to check; name a file, a folder, or - for standard input");
    if (standard_inputs > 1)
        complain("standard input can be read only once");
    return *paths && standard_inputs <= 1;
}

static bool describes_input(int option)
{
    return (option >= OPTION_TARGET && option <= OPTION_DEFSYM) || option == 'I' || option == 'p' ||
           option == OPTION_CONFIG || option == OPTION_NO_CONFIG;
}

static bool suits_command(int option, const char *command)
{
    bool only_fix = option == OPTION_DIFF || option == OPTION_ERRORS_ONLY;
    bool only_check =
        option == OPTION_STAGED || option == OPTION_BASELINE || option == OPTION_WRITE_BASELINE;
    bool suits_compare = (option >= OPTION_SERVER && option <= OPTION_TIMEOUT) || option == 'j' ||
                         (option >= OPTION_NO_BASELINE && option <= OPTION_ALL);
    const char *owner = only_fix ? "fix" : only_check || suits_compare ? "check" : NULL;
    bool suits_dump =
        describes_input(option) || option == OPTION_COLOR || option >= OPTION_MAX_INSTRUCTIONS;
    if (owner ? !strcmp(command, owner) || (suits_compare && !strcmp(command, "compare"))
              : suits_dump || strcmp(command, "dump") != 0)
        return true;
    const struct option *known = long_options;
    while (known->val != option)
        known++;
    if (owner)
        complain("--%s is an option of `wavelint %s` only", known->name, owner);
    else
        complain("--%s is not an option of `wavelint dump`", known->name);
    return false;
}

static void choose_output(struct options *options, bool dumps)
{
    options->findings_aside = options->diff || dumps;
    for (char **path = options->paths; options->fixes && *path; path++)
        options->findings_aside |= !strcmp(*path, "-");
    if (!options->colour_is_chosen)
        options->colour = wants_colour(options->findings_aside ? stderr : stdout);
}

/* A hook can do without the daemon, and someone is waiting for it. */
static void choose_patience(struct options *options)
{
    if (options->client.retries == NOT_CHOSEN)
        options->client.retries = options->hook ? 2 : 8;
    if (options->client.seconds == NOT_CHOSEN)
        options->client.seconds = options->hook ? 10 : 300;
}

static bool states_language(char **words)
{
    for (; *words; words++)
        if ((!strcmp(*words, "-x") && words[1] && source_type_named(words[1])) ||
            (!strncmp(*words, "-x", 2) && source_type_named(*words + 2)))
            return true;
    return false;
}

/* A `--` starts the compiler's arguments only if there is something to compile before it. Any other
 * marks the rest as paths. Returns how many arguments are wavelint's own. */
static int own_arguments(int argc, char **argv)
{
    bool compiles = false;
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--") && (compiles || states_language(argv + i)))
            return i;
        compiles |= needs_compiler(argv[i]) || !strncmp(argv[i], "-p", 2) ||
                    !strncmp(argv[i], "--build", strlen("--build"));
    }
    return argc;
}

static bool names_source(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (needs_compiler(argv[i]))
            return true;
    return false;
}

/* False after a complaint. */
static bool options_parse(struct arena *arena, int argc, char **argv, struct options *options)
{
    bool fixes = !strcmp(argv[0], "fix"), dumps = !strcmp(argv[0], "dump");
    *options = (struct options){
        .server = fixes || dumps ? NULL : getenv("WAVELINT_SERVER"),
        .client = {.retries = NOT_CHOSEN, .seconds = NOT_CHOSEN},
        .jobs = usable_cores(),
        .fixes = fixes,
        .compares = !strcmp(argv[0], "compare"),
    };
    int own = own_arguments(argc, argv);
    argv[own] = NULL;
    respell_defsym(arena, own, argv);
    bool sets_limit = false;
    for (int option; (option = next_option(own, argv, ":I:j:p:h", long_options)) != -1;) {
        if (option == 'h') {
            options->help = true;
            return true;
        }
        if (option == '?' && names_source(own, argv))
            complain("the compiler's arguments go after `--`");
        if (option == '?' || !suits_command(option, argv[0]) ||
            !read_option(arena, option, optarg, options))
            return false;
        sets_limit |= option >= OPTION_MAX_INSTRUCTIONS;
    }
    for (int i = own + 1; i < argc; i++)
        *VECTOR_PUSH(arena, &options->compiler_arguments) = argv[i];
    if (options->server && !*options->server)
        options->server = NULL;
    if (options->server && sets_limit) {
        complain("a daemon applies its own limits; give them to `wavelint serve`");
        return false;
    }
    if (fixes && options->format >= FORMAT_SARIF) {
        complain("--format %s is for `wavelint check` only",
                 options->format == FORMAT_SARIF ? "sarif" : "html");
        return false;
    }
    if (options->staged && options->writes_baseline) {
        complain("--write-baseline takes paths, not --staged");
        return false;
    }
    options->no_baseline |= options->compares; /* It would know the files of one build only. */
    options->paths = argv + optind;
    choose_output(options, dumps);
    choose_patience(options);
    return check_target(arena, options) && (dumps || check_paths(options));
}

int options_run(int argc, char **argv, const char *help,
                int (*command)(struct arena *arena, struct options *options))
{
    struct arena arena = {0};
    struct options options;
    int status = EXIT_CLEAN;
    if (!options_parse(&arena, argc, argv, &options))
        status = EXIT_UNCHECKED;
    else if (options.help)
        fputs(help, stdout);
    else
        status = command(&arena, &options);
    arena_free(&arena);
    return status;
}
