#include "compile/compile.h"

#include "compile/compilers.h"
#include "compile/files.h"
#include "compile/ir_lines.h"
#include "compile/run.h"
#include "readers/mir/mir.h"
#include "readers/text/spans.h"

#define DEFAULT_TRIPLE "amdgcn-amd-amdhsa"
#define STOP_FOR_INTENT "-stop-before=si-memory-legalizer"

#define ADD_WORDS(arena, run, ...) add_words(arena, run, (const char *[]){__VA_ARGS__, NULL})

static void add_words(struct arena *arena, struct compiler_run *run, const char *const *words)
{
    for (; *words; words++)
        *VECTOR_PUSH(arena, &run->words) = *words;
}

static bool is_llc(const char *compiler)
{
    return span_has_prefix(span_of(basename(compiler)), "llc");
}

/* It takes the features of a target id as attributes: `xnack-` is `-xnack`. */
static void add_for_llc(struct arena *arena, const struct compilation *compilation,
                        struct compiler_run *run)
{
    struct span id = span_of(compilation->target), name = cut_item(&id, ":");
    ADD_WORDS(arena, run, arena_printf(arena, "-mcpu=%.*s", (int)name.length, name.data));
    while (id.length) {
        name = cut_item(&id, ":");
        ADD_WORDS(arena, run,
                  arena_printf(arena, "-mattr=%c%.*s", span_end(name)[-1], (int)name.length - 1,
                               name.data));
    }
    if (compilation->wave)
        ADD_WORDS(arena, run, arena_printf(arena, "-mattr=+wavefrontsize%u", compilation->wave));
}

/* A file on its own is compiled as hipcc and llc would. Warnings are the build's business. */
static void add_for_clang(struct arena *arena, const struct compilation *compilation,
                          struct compiler_run *run)
{
    const struct compile_command *command = compilation->command;
    enum language language = command->type->language;
    bool chooses_level = !command->is_from_build && !command->optimises;
    if (language == LANGUAGE_HIP) {
        ADD_WORDS(arena, run, "--cuda-device-only",
                  arena_printf(arena, "--offload-arch=%s", compilation->target),
                  chooses_level ? "-O3" : NULL);
    } else {
        ADD_WORDS(arena, run, arena_printf(arena, "-mcpu=%s", compilation->target));
        if (language == LANGUAGE_IR && chooses_level)
            ADD_WORDS(arena, run, "-O2", "-Xclang", "-disable-llvm-passes");
    }
    if (command->is_relocatable) /* Other files may call its functions. */
        ADD_WORDS(arena, run, "-mllvm", "-amdgpu-internalize-symbols=false");
    if (language == LANGUAGE_IR && !command->is_from_build)
        ADD_WORDS(arena, run, "-nogpulib");
    if (compilation->wave)
        ADD_WORDS(arena, run,
                  compilation->wave == 64 ? "-mwavefrontsize64" : "-mno-wavefrontsize64");
    ADD_WORDS(arena, run, "-S", "-w", "-fno-crash-diagnostics", "-gline-tables-only", "-x",
              command->type->name);
}

/* NULL where it is that of the host's side, and no option names one. */
static const char *triple_of(const struct compilation *compilation)
{
    const struct compile_command *command = compilation->command;
    if (command->triple || command->type->language == LANGUAGE_HIP)
        return command->triple;
    return compilation->triple ? compilation->triple : DEFAULT_TRIPLE;
}

/* `input`, unless it is empty, is compiled in the file's stead. */
static struct compiler_run run_for(struct arena *arena, const struct compilation *compilation,
                                   const char *compiler, struct span input, bool gives_intent)
{
    const struct compile_command *command = compilation->command;
    struct compiler_run run = {.folder = command->folder, .input = input};
    ADD_WORDS(arena, &run, compiler);
    for (uint32_t i = 0; i < command->arguments.count; i++)
        ADD_WORDS(arena, &run, command->arguments.items[i]);
    const char *triple = triple_of(compilation);
    if (triple)
        ADD_WORDS(arena, &run,
                  arena_printf(arena, "%s=%s", is_llc(compiler) ? "-mtriple" : "--target", triple));
    (is_llc(compiler) ? add_for_llc : add_for_clang)(arena, compilation, &run);
    if (gives_intent && !is_llc(compiler))
        ADD_WORDS(arena, &run, "-mllvm");
    if (gives_intent)
        ADD_WORDS(arena, &run, STOP_FOR_INTENT);
    ADD_WORDS(arena, &run, input.length ? "-" : command->source, "-o", "-");
    return run;
}

/* The first line with an error, and its place if that is in the source. */
static struct span first_error(struct arena *arena, const struct compile_command *command,
                               struct span errors, struct compile_failure *failure)
{
    while (errors.length) {
        struct span line = cut_line(&errors), rest = line;
        if (!span_holds(line, "error: "))
            continue;
        const char *file = arena_string(arena, cut_item(&rest, ":"));
        if (!strcmp(path_on_disk(arena, command->folder, file), command->source) &&
            cut_number(&rest, &failure->line) && cut_prefix(&rest, ":"))
            cut_number(&rest, &failure->column);
        cut_through(&line, failure->line ? "error: " : "");
        return line;
    }
    return span_of("");
}

static void describe_failure(struct arena *arena, const struct compile_command *command,
                             const struct compiler_run *run, struct compiled *compiled)
{
    enum {
        LONGEST_ERROR = 400
    };
    struct compile_failure *failure = &compiled->failure;
    struct span error = first_error(arena, command, run->errors, failure);
    if (!run->has_started)
        failure->advice = "`--compiler` names another";
    else if (!command->is_from_build)
        failure->advice =
            "the compiler's arguments go after `--`, `-p` takes them from a build folder, "
            "and `--compiler` names another compiler";
    compiled->errors = run->errors;
    failure->problem = run->has_started ? PROBLEM_UNREADABLE : PROBLEM_UNSUPPORTED;
    failure->message = arena_printf(
        arena, "the compiler `%s` %s%s%.*s", run->words.items[0], run->failure,
        error.length ? ": " : "",
        (int)(error.length < LONGEST_ERROR ? error.length : LONGEST_ERROR), error.data);
}

static bool states_orderings(struct span mir)
{
    static const char *const words[] = {"ATOMIC_FENCE", " monotonic", " acquire",
                                        " release",     " acq_rel",   " seq_cst"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_holds(mir, words[i]))
            return true;
    return false;
}

static void run_compiler(struct arena *arena, const struct compilation *compilation,
                         const char *compiler, struct span input, struct compile_manner manner,
                         struct compiled *compiled)
{
    struct compiler_run code = run_for(arena, compilation, compiler, input, false);
    struct compiler_run intent = run_for(arena, compilation, compiler, input, true);
    code.cancelled = intent.cancelled = manner.cancelled;
    run_start(arena, &code);
    if (manner.takes_two_cores)
        run_start(arena, &intent);
    run_finish(arena, &code);
    if (!code.failure && !manner.takes_two_cores)
        run_start(arena, &intent);
    if (!code.failure || manner.takes_two_cores)
        run_finish(arena, &intent);

    if (!code.failure && !span_holds(code.output, ".amdgcn_target") &&
        !span_holds(code.output, ".amd_amdgpu_isa"))
        code.failure = "wrote no AMDGPU assembly";
    compiled->failure = (struct compile_failure){0};
    if (code.failure) {
        describe_failure(arena, compilation->command, &code, compiled);
        return;
    }
    compiled->assembly = comments_carry_allowances(arena, utf8_repaired(arena, code.output),
                                                   comment_marker(compilation->command),
                                                   compilation->command->folder);
    if (!intent.failure && looks_like_mir(NULL, intent.output)) {
        compiled->intent = utf8_repaired(arena, intent.output);
        compiled->lacks_orderings = !states_orderings(intent.output);
    }
}

struct compiled compile(struct arena *arena, const struct compilation *compilation,
                        struct compile_manner manner)
{
    const struct compile_command *command = compilation->command;
    const char *name = utf8_repaired(arena, span_of(basename(manner.name))).data;
    struct compiled compiled = {
        .compilation = compilation,
        .assembly_name = arena_printf(arena, "<%s assembly of %s>", compilation->target, name),
        .intent_name = arena_printf(arena, "<%s MIR of %s>", compilation->target, name),
    };
    enum language language = command->type->language;
    const char *compiler = command->compiler ? command->compiler : find_compiler(arena, language);
    if (!compiler) {
        compiled.failure = (struct compile_failure){
            .problem = PROBLEM_UNSUPPORTED,
            .message = "source needs a compiler, and no hipcc, amdclang or clang was found; "
                       "install one, or name it with `--compiler`"};
        return compiled;
    }
    bool adds_lines = language == LANGUAGE_IR && compilation->text.length;
    if (adds_lines)
        run_compiler(arena, compilation, compiler,
                     ir_with_lines(arena, compilation->text, command->source), manner, &compiled);
    /* Errors are told of the file as the user wrote it. */
    if (!adds_lines || compiled.failure.message)
        run_compiler(arena, compilation, compiler, (struct span){0}, manner, &compiled);
    return compiled;
}

void compiled_fill_params(struct arena *arena, const struct compiled *compiled,
                          struct check_params *params)
{
    params->name = compiled->assembly_name;
    params->text = compiled->assembly;
    params->intent = compiled->intent;
    params->intent_name = compiled->intent.data ? compiled->intent_name : NULL;
    params->fallback_launch = compiled->compilation->launch;
    params->fallback_wave = compiled->compilation->wave;
    params->has_fallback_targets = true;
    *VECTOR_PUSH(arena, &params->fallback_targets) = compiled->compilation->target;
}

bool compiled_intent_failed(const struct compiled *compiled, const char *rule, const char *file)
{
    return !strcmp(rule, rule_of_problem(PROBLEM_UNMATCHED_INTENT)->id) ||
           (span_has_prefix(span_of(rule), "input/") && file &&
            !strcmp(file, compiled->intent_name));
}
