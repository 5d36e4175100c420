#include "compile/plan.h"

#include "compile/files.h"
#include "compile/ir_lines.h"
#include "readers/text/spans.h"

enum {
    MAX_SOURCE_BYTES = 1 << 30
};

struct planner {
    struct arena *arena;
    struct target_choice choice;
    struct check_params fallbacks; /* Of the settings. */
    struct source_settings stated;
    struct span text;
    const char *triple;
    struct name_table planned;
    struct compile_plan plan;
};

static void refuse(struct planner *planner, enum problem problem, const char *message)
{
    planner->plan.failure.problem = problem;
    planner->plan.failure.message = message;
}

static name_list only(struct arena *arena, const char *target)
{
    name_list targets = {0};
    *VECTOR_PUSH(arena, &targets) = target;
    return targets;
}

/* A bare processor selects the command's own targets, with their features. */
static name_list targets_like(struct arena *arena, const char *wanted, name_list own)
{
    name_list targets = {0};
    for (uint32_t i = 0; i < own.count; i++)
        if (span_is((struct span){own.items[i], strcspn(own.items[i], ":")}, wanted))
            *VECTOR_PUSH(arena, &targets) = own.items[i];
    return targets.count ? targets : only(arena, wanted);
}

static name_list targets_for(struct planner *planner, const struct compile_command *command,
                             const char *built_in)
{
    const char *wanted = planner->choice.target;
    if (!wanted && !command->targets.count)
        wanted = planner->stated.target ? planner->stated.target : built_in;
    if (wanted)
        return targets_like(planner->arena, wanted, command->targets);
    return command->targets.count ? command->targets : planner->fallbacks.fallback_targets;
}

/* Targets that share a build's flags may repeat a command. */
static bool is_new(struct planner *planner, const struct compilation *compilation)
{
    const struct compile_command *command = compilation->command;
    text_buffer key = {0};
    text_printf(planner->arena, &key, "%s %u\n%s\n%s", compilation->target, compilation->wave,
                command->folder, command->compiler ? command->compiler : "");
    for (uint32_t i = 0; i < command->arguments.count; i++)
        text_printf(planner->arena, &key, "\n%s", command->arguments.items[i]);
    return !(*(uint32_t *)name_table_get(planner->arena, &planner->planned, span_of(key.items),
                                         sizeof(uint32_t)))++;
}

static void add_compilation(struct planner *planner, const struct compile_command *command,
                            const char *id, const char *built_in)
{
    struct arena *arena = planner->arena;
    struct target target;
    const char *refusal = target_parse(arena, span_of(id), &target);
    if (!refusal && built_in && strcmp(built_in, target.processor->name) != 0)
        refusal = arena_printf(arena, "the IR was made for %.40s, and the target is %s", built_in,
                               target.processor->name);
    unsigned wave = planner->choice.wave;
    if (!wave && !command->wave)
        wave = planner->stated.wave;
    if (!refusal && wave)
        refusal = target_set_wave(arena, &target, wave);
    if (refusal) {
        refuse(planner, PROBLEM_TARGET,
               arena_printf(arena, "%s; `--target` names the processor to compile for", refusal));
        return;
    }
    unsigned preferred =
        command->wave || command->is_from_build ? command->wave : planner->fallbacks.fallback_wave;
    if (!wave && preferred) {
        target_prefer_wave(arena, &target, preferred);
        wave = target.wave;
    }
    struct compilation compilation = {
        command,      target_name(arena, &target), wave, planner->stated.launch, planner->triple,
        planner->text};
    if (is_new(planner, &compilation))
        *VECTOR_PUSH(arena, &planner->plan.compilations) = compilation;
}

static void plan_command(struct planner *planner, const struct compile_command *command)
{
    const char *built_in =
        command->type->language == LANGUAGE_IR ? ir_processor(planner->arena, planner->text) : NULL;
    if (planner->triple && !span_has_prefix(span_of(planner->triple), "amdg")) {
        refuse(planner, PROBLEM_TARGET,
               arena_printf(planner->arena,
                            "the IR is for %.40s, and not for AMDGPU; check the device's",
                            planner->triple));
        return;
    }
    name_list targets = targets_for(planner, command, built_in);
    if (!targets.count)
        refuse(planner, PROBLEM_TARGET,
               NO_TARGET_GIVEN " to compile for; name one with `--target gfx942`, the compiler's "
                               "`--offload-arch`, a comment `wavelint: target=gfx942` or "
                               "`.wavelint.json`");
    for (uint32_t i = 0; i < targets.count; i++)
        add_compilation(planner, command, targets.items[i], built_in);
}

static void read_source(struct planner *planner, const struct compile_command *command)
{
    struct span bytes;
    const char *failure = file_read(planner->arena, command->source, MAX_SOURCE_BYTES, &bytes);
    if (failure) {
        refuse(planner, PROBLEM_UNREADABLE,
               arena_printf(planner->arena, "cannot read `%s`: %s", command->source, failure));
        return;
    }
    if (command->type->language == LANGUAGE_IR)
        planner->triple = ir_triple(planner->arena, bytes);
    planner->text =
        memchr(bytes.data, 0, bytes.length) ? span_of("") : span_without_byte_order_mark(bytes);
    failure = comments_read_settings(planner->arena, planner->text, comment_marker(command),
                                     &planner->stated, &planner->plan.failure.line);
    if (failure)
        refuse(planner, PROBLEM_BAD_ANNOTATION, failure);
}

struct compile_plan plan_compilations(struct arena *arena, command_list commands,
                                      struct target_choice choice,
                                      const struct file_settings *settings)
{
    struct planner planner = {.arena = arena, .choice = choice};
    file_settings_apply(arena, settings, &planner.fallbacks);
    FOR_EACH(const struct compile_command, command, &commands) {
        if (!command->type) {
            refuse(&planner, PROBLEM_UNSUPPORTED,
                   "wavelint compiles HIP, OpenCL and LLVM IR, and this command is for none of "
                   "them; check the program or library that it is linked into");
            continue;
        }
        if (!planner.text.data)
            read_source(&planner, command);
        if (!planner.text.data || planner.plan.failure.line)
            break;
        plan_command(&planner, command);
    }
    return planner.plan;
}
