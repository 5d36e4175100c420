#include "cli/units.h"

#include <stdlib.h>

#include "base/pages.h"

/* It stays open while it is being cut, and until its last unit is released. */
struct open_file {
    atomic_uint users;
    struct contents contents;
    struct cutter cutter;
    struct arena arena;
};

static void leave_file(struct open_file *file)
{
    if (!file || atomic_fetch_sub(&file->users, 1) > 1)
        return;
    cutter_close(&file->cutter);
    contents_release(&file->contents);
    arena_free(&file->arena);
    free(file);
}

/* The next piece may come from another bundle, which takes this one's memory. */
static void copy_unpacked(struct unit *unit)
{
    struct piece *piece = &unit->piece;
    unit->copy = malloc(piece->bytes.length);
    if (unit->copy) {
        piece->bytes.data = memcpy(unit->copy, piece->bytes.data, piece->bytes.length);
    } else {
        piece->failure = "there is not enough memory to read the code object";
        piece->problem = PROBLEM_LIMIT;
    }
}

/* False when the file has nothing more to give. */
static bool next_of_binary(struct units *units, struct unit *unit)
{
    struct open_file *file = units->cutting;
    *unit = (struct unit){.input = &units->inputs->items[units->opened - 1], .file = file};
    if (cutter_next(&file->cutter, &unit->piece)) {
        atomic_fetch_add(&file->users, 1);
        unit->is_code_object = !unit->piece.failure;
        if (unit->is_code_object && unit->piece.packed.data)
            copy_unpacked(unit);
        return true;
    }
    units->cutting = NULL;
    units->unwanted += file->cutter.unwanted;
    if (!file->cutter.given && !unit->input->may_lack_code && !unit->input->may_be_foreign) {
        unit->piece = (struct piece){.failure = NO_GPU_CODE};
        return true;
    }
    units->passed_over += !file->cutter.given;
    leave_file(file);
    return false;
}

/* False when the input is passed over, or is a binary, which is now being cut. */
static bool open_next(struct units *units, struct unit *unit)
{
    const struct input *input = &units->inputs->items[units->opened++];
    struct open_file *file = calloc(1, sizeof *file);
    *unit = (struct unit){.input = input, .file = file};
    if (!file) {
        unit->piece.failure = "there is not enough memory to read the input";
        return true;
    }
    atomic_init(&file->users, 1);
    if (input->settings.fault) /* That is all there is to say, and once is enough. */
        return true;
    unit->piece.failure = input_read(&file->arena, input, &file->contents);
    struct span bytes = unit->piece.bytes = file->contents.bytes;
    if (unit->piece.failure)
        return true;
    if (!is_binary(bytes) && (input->may_lack_code || input_is_foreign(input, bytes))) {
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
    units->cutting = file;
    return false;
}

bool units_next(struct units *units, struct unit *unit)
{
    while (units->cutting || units->opened < units->inputs->count) {
        if (!(units->cutting ? next_of_binary(units, unit) : open_next(units, unit)))
            continue;
        if (unit->file && unit->file->contents.mapped)
            unit->mapping = unit->file->contents.bytes;
        return true;
    }
    return false;
}

void unit_release(struct unit *unit)
{
    if (unit->is_code_object)
        pages_forget(unit->mapping,
                     unit->piece.packed.data ? unit->piece.packed : unit->piece.bytes);
    free(unit->copy);
    leave_file(unit->file);
    *unit = (struct unit){0};
}

void units_close(struct units *units)
{
    leave_file(units->cutting);
    units->cutting = NULL;
}
