#include "cli/inputs/units.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pages.h"
#include "cli/inputs/file_names.h"
#include "project/paths.h"
#include "protocol/terminal/paint.h"

#define NO_MEMORY "there is not enough memory to read the input"
#define LFS_POINTER "version https://git-lfs"

/* It stays open while it is being cut, and until its last unit is released. */
struct open_file {
    atomic_uint users;
    atomic_bool is_spoilt; /* It has changed, and some unit says so. */
    struct contents contents;
    struct cutter cutter;
    struct compile_plan plan;
    uint32_t planned; /* Compilations that have been given out. */
    struct arena arena;
    struct open_file *archive; /* The thin one that names this file, and has the cutter; or NULL. */
};

static struct open_file *new_file(void)
{
    struct open_file *file = calloc(1, sizeof *file);
    if (file)
        atomic_init(&file->users, 1);
    return file;
}

static struct open_file *join_file(struct open_file *file)
{
    atomic_fetch_add(&file->users, 1);
    return file;
}

static void leave_file(struct open_file *file)
{
    while (file && atomic_fetch_sub(&file->users, 1) == 1) {
        struct open_file *archive = file->archive;
        cutter_close(&file->cutter);
        contents_release(&file->contents);
        arena_free(&file->arena);
        free(file);
        file = archive;
    }
}

/* The next piece may come from another bundle or member, which takes this one's memory. */
static void copy_unpacked(struct unit *unit)
{
    struct piece *piece = &unit->piece;
    unit->copy = malloc(piece->bytes.length + 1);
    if (unit->copy) {
        piece->bytes.data = memcpy(unit->copy, piece->bytes.data, piece->bytes.length);
    } else {
        piece->failure = "there is not enough memory to read the code object";
        piece->problem = PROBLEM_LIMIT;
    }
}

/* Gives the cutter a member of the thin archive. Returns NULL, or why it cannot be read. */
static const char *open_member(struct units *units, const struct input *archive, const char *name)
{
    leave_file(units->member);
    struct open_file *file = units->member = new_file();
    if (!file)
        return NO_MEMORY;
    file->archive = join_file(units->cutting);
    struct arena *arena = &file->arena;
    const char *real = real_name(arena, archive->path);
    const char *path = *name == '/' || !real
                           ? name
                           : arena_printf(arena, "%s/%s", path_resolve(arena, real, ".."), name);
    struct stat status;
    const char *failure =
        !stat(path, &status) && !S_ISREG(status.st_mode)
            ? arena_printf(arena, "`%s` is not a regular file", name)
            : input_read(arena, &(struct input){.name = name, .path = path}, &file->contents);
    if (failure)
        return arena_printf(arena, "%s; it is a member of this thin archive", failure);
    cutter_supply(&units->cutting->cutter, name, file->contents.bytes);
    return NULL;
}

/* `file` may be NULL. */
static const char *spoilage_of(struct arena *arena, struct open_file *file)
{
    const char *failure = file ? mapping_failure(arena, file->contents.mapping) : NULL;
    if (failure)
        file->is_spoilt = true;
    return failure;
}

/* Ends a file that changed while it was being cut. False if a unit has said so already. */
static bool abandon(struct units *units, struct unit *unit, const char *failure, bool is_known)
{
    unit->piece = (struct piece){.failure = failure};
    if (!is_known)
        join_file(unit->file);
    units_close(units);
    return !is_known;
}

/* False if there is no unit this time. */
static bool next_of_binary(struct units *units, struct unit *unit)
{
    struct open_file *file = units->cutting;
    *unit = (struct unit){.input = &units->inputs->items[units->opened - 1], .file = file};
    struct piece *piece = &unit->piece;
    bool more = cutter_next(&file->cutter, piece);
    bool is_known = file->is_spoilt || (units->member && units->member->is_spoilt);
    const char *failure = spoilage_of(&file->arena, file);
    if (!failure)
        failure = spoilage_of(&file->arena, units->member);
    if (failure)
        return abandon(units, unit, failure, is_known);
    if (more) {
        if (piece->path && file->cutter.follows_names) {
            *piece = (struct piece){.failure = open_member(units, unit->input, piece->path),
                                    .member = piece->path};
            if (!piece->failure)
                return false;
        }
        unit->file = join_file(units->member ? units->member : file);
        unit->is_code_object = !piece->failure && !piece->is_text;
        if (!piece->failure && piece->is_transient)
            copy_unpacked(unit);
        return true;
    }
    leave_file(units->member);
    units->member = units->cutting = NULL;
    units->unwanted += file->cutter.unwanted;
    if (!file->cutter.given && !unit->input->may_lack_code && !unit->input->may_be_foreign) {
        unit->piece = (struct piece){.failure = NO_GPU_CODE};
        return true;
    }
    units->passed_over += !file->cutter.given;
    leave_file(file);
    return false;
}

/* The plan's failure comes last. */
static bool next_of_source(struct units *units, struct unit *unit)
{
    struct open_file *file = units->cutting;
    *unit = (struct unit){.input = &units->inputs->items[units->opened - 1], .file = file};
    const struct compile_plan *plan = &file->plan;
    if (file->planned < plan->compilations.count) {
        unit->compiled.compilation = &plan->compilations.items[file->planned++];
        unit->piece.target = unit->compiled.compilation->target;
    } else {
        unit->compiled.failure = plan->failure;
        unit->piece =
            (struct piece){.failure = plan->failure.message, .problem = plan->failure.problem};
    }
    bool is_last = file->planned == plan->compilations.count &&
                   (unit->piece.failure || !plan->failure.message);
    if (is_last)
        units->cutting = NULL;
    else
        join_file(file);
    return true;
}

/* False when the input is passed over, or is a binary or source, whose units are still to come. */
static bool open_next(struct units *units, struct unit *unit)
{
    const struct input *input = &units->inputs->items[units->opened++];
    if (input->is_for_host) {
        units->passed_over++;
        return false;
    }
    struct open_file *file = new_file();
    *unit = (struct unit){.input = input, .file = file};
    if (!file) {
        unit->piece.failure = NO_MEMORY;
        return true;
    }
    if (input->settings.fault) /* That is all there is to say, and once is enough. */
        return true;
    if (input->commands.count) {
        file->plan =
            plan_compilations(&file->arena, input->commands, units->choice, &input->settings);
        units->cutting = file;
        return false;
    }
    unit->piece.failure = input_read(&file->arena, input, &file->contents);
    struct span bytes = unit->piece.bytes = file->contents.bytes;
    if (bytes.length >= strlen(LFS_POINTER) &&
        !memcmp(bytes.data, LFS_POINTER, strlen(LFS_POINTER)))
        unit->piece.failure = "the file is only a pointer of Git LFS; `git lfs pull` fetches it";
    if (unit->piece.failure || input->is_raw)
        return true;
    if (input_is_passed_over(input, bytes)) {
        unit->piece.failure = spoilage_of(&file->arena, file);
        if (unit->piece.failure)
            return true;
        units->passed_over++;
        leave_file(file);
        return false;
    }
    /* Under a binary's name, what is no text is better refused as a binary. */
    bool is_text =
        bytes.length >= 4 && !memchr(bytes.data, 0, bytes.length < 1024 ? bytes.length : 1024);
    if (!is_binary(bytes) && (input->kind < INPUT_CODE_OBJECT || is_text))
        return true;
    cutter_open(&file->cutter, NULL, bytes, units->wanted);
    file->cutter.skips_text = input->may_lack_code;
    file->cutter.follows_names = input->path;
    units->cutting = file;
    return false;
}

struct units units_of(struct arena *arena, const struct options *options, const input_list *inputs)
{
    struct target *wanted = ARENA_NEW(arena, struct target, 1);
    bool selects = options->target && !target_parse(arena, span_of(options->target), wanted);
    return (struct units){.inputs = inputs,
                          .wanted = selects ? wanted : NULL,
                          .choice = {options->target, options->wave}};
}

bool units_next(struct units *units, struct unit *unit)
{
    while (units->cutting || units->opened < units->inputs->count) {
        bool is_source = units->cutting && units->inputs->items[units->opened - 1].commands.count;
        if (!(is_source        ? next_of_source
              : units->cutting ? next_of_binary
                               : open_next)(units, unit))
            continue;
        if (unit->file && unit->file->contents.mapping)
            unit->mapping = unit->file->contents.bytes;
        return true;
    }
    return false;
}

void unit_compile(struct unit *unit, uint32_t cores)
{
    if (!unit->compiled.compilation)
        return;
    unit->compiled =
        compile(&unit->arena, unit->compiled.compilation,
                (struct compile_manner){.name = unit->input->name,
                                        .takes_two_cores =
                                            cores / unit->file->plan.compilations.count > 1});
    unit->piece.failure = unit->compiled.failure.message;
    unit->piece.problem = unit->compiled.failure.problem;
    if (!unit->piece.failure || !unit->compiled.errors.length)
        return;
    flockfile(stderr);
    print_source(stderr, isatty(STDERR_FILENO), unit->compiled.errors);
    funlockfile(stderr);
}

const char *unit_spoilage(struct arena *arena, const struct unit *unit)
{
    return spoilage_of(arena, unit->file);
}

void unit_release(struct unit *unit)
{
    if (unit->is_code_object)
        pages_forget(unit->mapping,
                     unit->piece.packed.data ? unit->piece.packed : unit->piece.bytes);
    free(unit->copy);
    arena_free(&unit->arena);
    leave_file(unit->file);
    *unit = (struct unit){0};
}

void units_close(struct units *units)
{
    leave_file(units->member);
    leave_file(units->cutting);
    units->member = units->cutting = NULL;
}
