#include "base/guess.h"

#include "base/bits.h"
#include "base/text.h"

enum {
    LONGEST_NAME = 63
};

/* Insertions, deletions, replacements and swaps of neighbours, whatever the case of `typed`. */
static size_t edit_distance(const char *typed, size_t rows, const char *name, size_t columns)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            unsigned best = (unsigned)(i + j);
            if (i && j) {
                bool differs = ascii_lower(typed[i - 1]) != name[j - 1];
                best = min_unsigned(cost[i - 1][j - 1] + differs,
                                    min_unsigned(cost[i - 1][j], cost[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && typed[i - 1] == name[j - 2] && typed[i - 2] == name[j - 1])
                best = min_unsigned(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void guess_offer(struct guess *guess, const char *name)
{
    /* A rule may be typed without its family. */
    const char *slash = strchr(name, '/');
    const char *compared = slash && !strchr(guess->typed, '/') ? slash + 1 : name;
    size_t typed_length = strlen(guess->typed);
    size_t length = strlen(compared);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    size_t distance = edit_distance(guess->typed, typed_length, compared, length);
    if (distance <= (length + 1) / 3 && (!guess->best || distance < guess->distance)) {
        guess->best = name;
        guess->distance = distance;
    }
}
