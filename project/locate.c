/* Objects keep their order, so the nth key or value of the tree starts the nth word of the text. */
#include "project/locate.h"

#include "protocol/json_io.h"

/* NOLINTNEXTLINE(misc-no-recursion): jansson limits the depth */
static bool count_words_before(const json_t *tree, const json_t *value, size_t *count)
{
    if (tree == value)
        return true;
    ++*count;
    for (size_t i = 0; i < json_array_size(tree); i++)
        if (count_words_before(json_array_get(tree, i), value, count))
            return true;
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)tree, key, member)
    {
        ++*count;
        if (count_words_before(member, value, count))
            return true;
    }
    return false;
}

/* Passes over a string, a scalar or an opening bracket. */
static const char *word_end(const char *at, const char *end)
{
    return at + (*at == '{' || *at == '['
                     ? 1
                     : json_value_length((struct span){at, (size_t)(end - at)}));
}

void locate_value(struct span text, const json_t *root, const json_t *value, bool key,
                  struct settings_fault *fault)
{
    size_t words = 0;
    count_words_before(root, value, &words);
    words -= key;

    const char *end = text.data + text.length;
    const char *start = *text.data == '\xef' ? text.data + strlen("\xef\xbb\xbf") : text.data;
    const char *at = start;
    for (;; at = word_end(at, end)) {
        while (at < end && strchr(" \t\r\n,:]}", *at))
            at++;
        if (at == end || !words--)
            break;
    }
    fault->line = fault->column = 1;
    for (; start < at; start++) {
        fault->line += *start == '\n';
        fault->column = *start == '\n' ? 1 : fault->column + !continues_code_point(*start);
    }
}
