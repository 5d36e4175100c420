/* Options are those of Clang's driver, from clang/Options/Options.td, and of hipcc. */
#include "compile/command.h"

#include "compile/files.h"
#include "readers/text/spans.h"

enum meaning {
    MEANS_NOTHING, /* It would write another file, or keep the assembly from being written. */
    MEANS_OUTPUT,
    MEANS_TYPE,
    MEANS_TRIPLE,
    MEANS_TARGETS,
    MEANS_WAVE,
    MEANS_RELOCATABLE,
    MEANS_ITSELF, /* Listed only so that its value is not taken for an option or the source. */
};

enum form {
    FORM_FLAG,
    FORM_JOINED,   /* The value follows the name directly. */
    FORM_SEPARATE, /* It is the next word. */
    FORM_EITHER,
    FORM_BOTH, /* The name goes on, and the value is the next word. */
};

/* The first that fits counts. Any other argument is passed on. */
static const struct driver_option {
    const char *name;
    enum form form;
    enum meaning meaning;
} driver_options[] = {
    {"-object", FORM_JOINED, MEANS_ITSELF},
    {"-o", FORM_EITHER, MEANS_OUTPUT},
    {"--output=", FORM_JOINED, MEANS_OUTPUT},
    {"--output", FORM_SEPARATE, MEANS_OUTPUT},
    {"-x", FORM_EITHER, MEANS_TYPE},
    {"--language=", FORM_JOINED, MEANS_TYPE},
    {"--target=", FORM_JOINED, MEANS_TRIPLE},
    {"-target", FORM_SEPARATE, MEANS_TRIPLE},
    {"--offload-arch=", FORM_JOINED, MEANS_TARGETS},
    {"--cuda-gpu-arch=", FORM_JOINED, MEANS_TARGETS},
    {"--amdgpu-target=", FORM_JOINED, MEANS_TARGETS},
    {"-mcpu=gfx", FORM_JOINED, MEANS_TARGETS},
    {"-Xopenmp-target", FORM_BOTH, MEANS_TARGETS},
    {"-mwavefrontsize64", FORM_FLAG, MEANS_WAVE},
    {"-mno-wavefrontsize64", FORM_FLAG, MEANS_WAVE},
    {"-Xlinker", FORM_SEPARATE, MEANS_NOTHING},
    {"-X", FORM_BOTH, MEANS_ITSELF},
    {"-mllvm", FORM_SEPARATE, MEANS_ITSELF},
    {"-include", FORM_SEPARATE, MEANS_ITSELF},
    {"-MF", FORM_EITHER, MEANS_NOTHING},
    {"-MT", FORM_EITHER, MEANS_NOTHING},
    {"-MQ", FORM_EITHER, MEANS_NOTHING},
    {"-MJ", FORM_EITHER, MEANS_NOTHING},
    {"-M", FORM_JOINED, MEANS_NOTHING},
    {"-Wp,-M", FORM_JOINED, MEANS_NOTHING},
    {"--serialize-diagnostics", FORM_SEPARATE, MEANS_NOTHING},
    {"--", FORM_FLAG, MEANS_NOTHING},
    {"-c", FORM_FLAG, MEANS_NOTHING},
    {"-S", FORM_FLAG, MEANS_NOTHING},
    {"-E", FORM_FLAG, MEANS_NOTHING},
    {"--genco", FORM_FLAG, MEANS_NOTHING},
    {"-emit-llvm", FORM_FLAG, MEANS_NOTHING},
    {"-fsyntax-only", FORM_FLAG, MEANS_NOTHING},
    {"-fgpu-rdc", FORM_FLAG, MEANS_RELOCATABLE},
    {"-fcuda-rdc", FORM_FLAG, MEANS_RELOCATABLE},
    {"-fhip-emit-relocatable", FORM_FLAG, MEANS_NOTHING},
    {"--gpu-bundle-output", FORM_FLAG, MEANS_NOTHING},
    {"--offload-compress", FORM_FLAG, MEANS_NOTHING},
    {"--cuda-host-only", FORM_FLAG, MEANS_NOTHING},
    {"--offload-host-only", FORM_FLAG, MEANS_NOTHING},
    {"--coverage", FORM_FLAG, MEANS_NOTHING},
    {"-coverage", FORM_FLAG, MEANS_NOTHING},
    {"-ftest-coverage", FORM_FLAG, MEANS_NOTHING},
    {"-fstack-usage", FORM_FLAG, MEANS_NOTHING},
    {"-fno-verbose-asm", FORM_FLAG, MEANS_NOTHING},
    {"-flto", FORM_JOINED, MEANS_NOTHING},
    {"-foffload-lto", FORM_JOINED, MEANS_NOTHING},
    {"-save-temps", FORM_JOINED, MEANS_NOTHING},
    {"--save-temps", FORM_JOINED, MEANS_NOTHING},
    {"-save-stats", FORM_JOINED, MEANS_NOTHING},
    {"-ftime-trace", FORM_JOINED, MEANS_NOTHING},
    {"-fsave-optimization-record", FORM_JOINED, MEANS_NOTHING},
    {"-foptimization-record-", FORM_JOINED, MEANS_NOTHING},
    {"-gsplit-dwarf", FORM_JOINED, MEANS_NOTHING},
    {"-fdebug-prefix-map=", FORM_JOINED, MEANS_NOTHING},
    {"-ffile-prefix-map=", FORM_JOINED, MEANS_NOTHING},
    {"-fdebug-compilation-dir=", FORM_JOINED, MEANS_NOTHING},
    {"-ffile-compilation-dir=", FORM_JOINED, MEANS_NOTHING},
    {"-fcolor-diagnostics", FORM_FLAG, MEANS_NOTHING},
    {"-fdiagnostics-color", FORM_JOINED, MEANS_NOTHING},
};

static const char *const launchers[] = {"ccache", "sccache", "distcc", "icecc"};

static const struct driver_option *option_of(const char *word)
{
    for (size_t i = 0; i < COUNT_OF(driver_options); i++) {
        const struct driver_option *option = &driver_options[i];
        bool is_whole = option->form == FORM_FLAG || option->form == FORM_SEPARATE;
        if (is_whole ? !strcmp(word, option->name) : span_has_prefix(span_of(word), option->name))
            return option;
    }
    return NULL;
}

static void add_targets(struct arena *arena, struct compile_command *command, const char *word)
{
    struct span list = span_of(word);
    if (cut_through(&list, "="))
        while (list.length)
            *VECTOR_PUSH(arena, &command->targets) = arena_string(arena, cut_item(&list, ","));
}

/* Returns whether the option is passed on. */
static bool take_option(struct arena *arena, struct compile_command *command,
                        const struct driver_option *option, const char *word, const char *next)
{
    const char *value = next ? next : word + strlen(option->name);
    switch (option->meaning) {
    case MEANS_OUTPUT:
        command->output = path_on_disk(arena, command->folder, value);
        break;
    case MEANS_TYPE:
        if (strcmp(value, "none") != 0) {
            command->type = source_type_named(value);
            command->states_type = true;
        }
        break;
    case MEANS_TRIPLE:
        command->triple = value;
        break;
    case MEANS_TARGETS:
        add_targets(arena, command, next ? next : word);
        break;
    case MEANS_RELOCATABLE:
        command->is_relocatable = true;
        break;
    case MEANS_WAVE:
        command->wave = strstr(word, "-mno-") ? 32 : 64;
        break;
    default:
        break;
    }
    return option->meaning == MEANS_ITSELF;
}

void command_add_arguments(struct arena *arena, struct compile_command *command, name_list words)
{
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (!strcmp(word, "-Xarch_device")) /* All that is compiled here is for the device. */
            continue;
        const struct driver_option *option = option_of(word);
        bool takes_next = option && (option->form == FORM_SEPARATE || option->form == FORM_BOTH ||
                                     (option->form == FORM_EITHER && !strcmp(word, option->name)));
        const char *next = takes_next && i + 1 < words.count ? words.items[++i] : NULL;
        command->optimises |= span_has_prefix(span_of(word), "-O");
        command->uses_openmp |= span_has_prefix(span_of(word), "-fopenmp");
        if (option ? !take_option(arena, command, option, word, next)
                   : !strcmp(path_on_disk(arena, command->folder, word), command->source))
            continue;
        *VECTOR_PUSH(arena, &command->arguments) = word;
        if (next)
            *VECTOR_PUSH(arena, &command->arguments) = next;
    }
}

struct compile_command command_for(const char *folder, const char *source)
{
    return (struct compile_command){
        .folder = folder, .source = source, .type = source_type_of(source)};
}

static bool is_launcher(const char *program)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++)
        if (!strcmp(basename(program), launchers[i]))
            return true;
    return false;
}

static bool names_processor(const struct compile_command *command)
{
    for (uint32_t i = 0; i < command->targets.count; i++)
        if (span_has_prefix(span_of(command->targets.items[i]), "gfx"))
            return true;
    return false;
}

/* Clang takes a `.cpp` file for the host's alone, and hipcc for HIP. A wrapper may hide either. */
static bool may_be_hip(const struct compile_command *command)
{
    return command->states_type || strstr(basename(command->compiler), "hipcc") ||
           !strcmp(command->type->suffix, ".hip") ||
           (names_processor(command) && !command->uses_openmp);
}

struct compile_command command_of_build(struct arena *arena, const char *folder, const char *source,
                                        name_list words)
{
    struct compile_command command = command_for(folder, source);
    uint32_t first = 0;
    while (first + 1 < words.count && is_launcher(words.items[first]))
        first++;
    command.compiler = words.items[first++];
    command.is_from_build = true;
    command_add_arguments(arena, &command,
                          (name_list){words.items + first, words.count - first, 0});
    if (command.type && command.type->language == LANGUAGE_HIP && !may_be_hip(&command))
        command.type = NULL;
    return command;
}

bool command_is_for_gpu(const struct compile_command *command)
{
    return (command->type && command->type->language == LANGUAGE_HIP) ||
           (command->triple && span_has_prefix(span_of(command->triple), "amdg")) ||
           ((command->type || command->uses_openmp) && names_processor(command));
}

/* Takes `-Wa,-defsym,NAME=VALUE` and its other spellings. */
static void add_symbols(struct arena *arena, struct span list, defsym_list *symbols)
{
    while (cut_through(&list, "-defsym") && (cut_prefix(&list, ",") || cut_prefix(&list, "="))) {
        struct span value = cut_item(&list, ",");
        struct defsym symbol = {arena_string(arena, cut_item(&value, "=")), 0};
        if (span_integer(value, &symbol.value) && span_is_ascii(span_of(symbol.name)))
            *VECTOR_PUSH(arena, symbols) = symbol;
    }
}

void command_fill_params(struct arena *arena, const struct compile_command *command,
                         struct check_params *params)
{
    params->fallback_targets = command->targets;
    params->fallback_targets.capacity = command->targets.count;
    params->has_fallback_targets = command->targets.count;
    params->fallback_wave = command->wave;
    defsym_list symbols = {0};
    for (uint32_t i = 0; i < command->arguments.count; i++) {
        struct span word = span_of(command->arguments.items[i]);
        if (cut_prefix(&word, "-Wa,"))
            add_symbols(arena, word, &symbols);
        if (!cut_prefix(&word, "-I"))
            continue;
        if (!word.length && i + 1 < command->arguments.count)
            word = span_of(command->arguments.items[++i]);
        *VECTOR_PUSH(arena, &params->includes.folders) =
            utf8_repaired(arena, span_of(path_on_disk(arena, command->folder, word.data))).data;
    }
    FOR_EACH(const struct defsym, symbol, &params->defsyms)
        *VECTOR_PUSH(arena, &symbols) = *symbol;
    params->defsyms = symbols;
}
