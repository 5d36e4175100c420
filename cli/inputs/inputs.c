#include "cli/inputs/inputs.h"

#include <ctype.h>

#include "cli/git/staged.h"
#include "readers/containers/cutter.h"
#include "readers/foreign.h"
#include "readers/text/spans.h"

const char *input_read(struct arena *arena, const struct input *input, struct contents *contents)
{
    *contents = (struct contents){0};
    if (input->failure)
        return input->failure;
    int error = input->staged ? staged_read(input->staged, input->path, contents)
                              : contents_open(input->path, contents);
    return error ? cannot_read(arena, input->name, error) : NULL;
}

const char *input_copy(struct arena *arena, const struct input *input, struct span *bytes)
{
    struct contents contents;
    const char *failure = input_read(arena, input, &contents);
    if (!failure)
        failure = contents_copy(arena, &contents, bytes);
    contents_release(&contents);
    return failure;
}

/* Standard input has no suffix to go by, and no assembly starts with a brace. */
bool input_holds_params(const struct input *input, struct span bytes)
{
    if (input->path)
        return input->kind == INPUT_PARAMS;
    size_t at = bytes.length >= 3 && !memcmp(bytes.data, "\xef\xbb\xbf", 3) ? 3 : 0;
    while (at < bytes.length && isspace((unsigned char)bytes.data[at]))
        at++;
    return at < bytes.length && bytes.data[at] == '{';
}

/* `--save-temps` keeps the host's assembly, under a name that says so if the source is HIP. */
static bool may_be_host_output(const struct input *input, struct span text)
{
    return input->path && (!input->is_named || strstr(basename(input->path), "-host-")) &&
           is_foreign_assembly(input->name, text) && span_holds(text, "\t.ident\t");
}

bool input_is_passed_over(const struct input *input, struct span bytes)
{
    /* It also keeps the bitcode that is linked into the machine code beside it. */
    if (is_binary(bytes))
        return input->may_lack_code && strstr(basename(input->path), "-amdgcn-amd-") &&
               is_compiler_intermediate(bytes);
    if (input->may_lack_code)
        return true;
    if (input_holds_params(input, bytes))
        return false;
    return (input->may_be_foreign &&
            (input->has_target ? is_foreign_despite_target : is_foreign_assembly)(input->name,
                                                                                  bytes)) ||
           may_be_host_output(input, bytes);
}
