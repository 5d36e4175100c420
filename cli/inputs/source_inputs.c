#include "cli/inputs/source_inputs.h"

#include "cli/inputs/file_names.h"
#include "cli/inputs/project_inputs.h"
#include "cli/usage.h"
#include "compile/files.h"
#include "project/paths.h"

struct resolver {
    struct arena *arena;
    const struct options *options;
    struct selection *selection;
    const char *working;
    struct database build; /* That of `-p`. */
    bool states_type;      /* `-x hip` makes source of a file whose suffix means nothing here. */
    input_list inputs;
};

static bool is_database(const char *path)
{
    return strstr(basename(path), "compile_commands") && suffix_of(path).kind == INPUT_PARAMS;
}

static bool is_python(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strcmp(dot, ".py");
}

bool needs_compiler(const char *path)
{
    return source_type_of(path) || is_database(path);
}

static const char *chosen_compiler(const struct resolver *resolver, const char *otherwise)
{
    const char *name = resolver->options->compiler;
    if (!name)
        return otherwise;
    return strchr(name, '/') ? path_resolve(resolver->arena, resolver->working, name) : name;
}

static void add_command(struct resolver *resolver, struct input *input,
                        struct compile_command command)
{
    struct arena *arena = resolver->arena;
    const struct options *options = resolver->options;
    name_list words = {0};
    for (uint32_t i = 0; i < options->include.count; i++)
        *VECTOR_PUSH(arena, &words) = arena_printf(
            arena, "-I%s/", path_resolve(arena, resolver->working, options->include.items[i]));
    /* The database's own lists stay as they are. */
    command.arguments.capacity = command.arguments.count;
    command.targets.capacity = command.targets.count;
    command_add_arguments(arena, &command, words);
    command_add_arguments(arena, &command, options->compiler_arguments);
    command.compiler = chosen_compiler(resolver, command.compiler);
    *VECTOR_PUSH(arena, &input->commands) = command;
}

/* The commands have one source file, which becomes the input. */
static void add_source_of(struct resolver *resolver, const struct input *named,
                          command_list commands)
{
    const char *source = commands.items->source, *below = path_under(resolver->working, source);
    struct input input = {.name = below ? below : source, .is_old = named->is_old};
    if (named->path && source_type_of(named->path))
        input = *named;
    else if (resolver->selection->project)
        input.settings = project_settings(resolver->selection->project, input.name);
    if (!input.path && input.settings.excluded) {
        resolver->selection->excluded++;
        return;
    }
    input.path = input.name;
    input.is_for_host = true;
    FOR_EACH(const struct compile_command, command, &commands) {
        if (!command_is_for_gpu(command))
            continue;
        input.is_for_host = false;
        if (is_source_name(source))
            input.assembler = command;
        else
            add_command(resolver, &input, *command);
    }
    *VECTOR_PUSH(resolver->arena, &resolver->inputs) = input;
}

static void add_database(struct resolver *resolver, struct input *named)
{
    struct arena *arena = resolver->arena;
    struct database database;
    named->failure = database_read(arena, absolute_name(arena, named->path), &database);
    if (!named->failure && !database.commands.count)
        named->failure = "the compilation database lists no command";
    if (named->failure) {
        *VECTOR_PUSH(arena, &resolver->inputs) = *named;
        return;
    }
    FOR_EACH(const struct compile_command, command, &database.commands) {
        command_list commands = database_find(arena, &database, command->source);
        if (commands.items->source == command->source)
            add_source_of(resolver, named, commands);
    }
}

/* An object stands for its source if that can be compiled, and is otherwise checked as it is. */
static bool add_from_build(struct resolver *resolver, struct input *named)
{
    struct arena *arena = resolver->arena;
    command_list commands =
        database_find(arena, &resolver->build, path_on_disk(arena, resolver->working, named->path));
    if (!commands.count || is_source_name(named->path))
        return false;
    if (source_type_of(named->path) || commands.items->type) {
        add_source_of(resolver, named, commands);
        return true;
    }
    named->may_lack_code = true;
    return false;
}

static bool may_compile(const struct options *options)
{
    return !options->skip_foreign || options->compiler || options->build ||
           options->compiler_arguments.count;
}

static bool arguments_state_type(const struct resolver *resolver)
{
    struct compile_command command = command_for(resolver->working, "");
    command_add_arguments(resolver->arena, &command, resolver->options->compiler_arguments);
    return command.type;
}

static void resolve(struct resolver *resolver, struct input *input)
{
    const struct options *options = resolver->options;
    bool is_source =
        input->is_named && !options->raw &&
        (needs_compiler(input->path) || (resolver->states_type && !*suffix_of(input->path).text));
    if (is_source && options->fixes) {
        input->is_for_host = options->skip_foreign;
        input->failure = "only assembly is fixed; `wavelint check` says what source lacks";
    } else if (is_source && !may_compile(options)) {
        complain("`%s` was not checked: with %s, only --compiler or -p has source compiled",
                 input->name, options->hook ? "--hook" : "--skip-foreign");
        return;
    } else if (is_source && options->intent_name) {
        input->failure = "source takes its intent from the compiler; leave out `--intent`";
    } else if (input->is_named && !options->skip_foreign && is_python(input->path)) {
        input->failure = "a Triton kernel is checked as it is compiled: call "
                         "`wavelint.triton.enable()`, or run `pytest --wavelint`";
    } else if (is_source && is_database(input->path)) {
        add_database(resolver, input);
        return;
    } else if (input->is_named && options->build && !options->fixes &&
               add_from_build(resolver, input)) {
        return;
    } else if (is_source && options->build) {
        input->failure = arena_printf(resolver->arena,
                                      "`%s` has no command for this file; name a file that the "
                                      "build compiles, or leave out `-p`",
                                      options->build);
    } else if (is_source) {
        add_command(resolver, input,
                    command_for(resolver->working,
                                path_on_disk(resolver->arena, resolver->working, input->path)));
    }
    *VECTOR_PUSH(resolver->arena, &resolver->inputs) = *input;
}

static bool open_build(struct resolver *resolver)
{
    struct arena *arena = resolver->arena;
    const char *path = database_at(arena, absolute_name(arena, resolver->options->build));
    const char *failure = database_read(arena, path, &resolver->build);
    if (failure)
        complain("%s", failure);
    return !failure;
}

bool resolve_sources(struct arena *arena, const struct options *options,
                     struct selection *selection)
{
    struct resolver resolver = {arena, options, selection, .working = absolute_name(arena, ".")};
    resolver.states_type = arguments_state_type(&resolver);
    if (options->build && !open_build(&resolver))
        return false;
    FOR_EACH(struct input, input, &selection->inputs)
        resolve(&resolver, input);
    selection->inputs = resolver.inputs;
    note_repeated_faults(arena, &selection->inputs);
    return true;
}
