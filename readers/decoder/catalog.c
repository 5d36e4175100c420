#include "readers/decoder/catalog.h"

#include <stdlib.h>

struct catalog_generation {
    struct encodings encodings[WIRE_MAX_TARGETS];
    struct loan *returned;
    size_t size;
    unsigned borrowers;
};

static struct catalog_generation *generation_new(void)
{
    struct catalog_generation *generation = calloc(1, sizeof *generation);
    for (size_t i = 0; generation && i < WIRE_MAX_TARGETS; i++)
        encodings_init(&generation->encodings[i]);
    return generation;
}

static void generation_free(struct catalog_generation *generation)
{
    for (size_t i = 0; i < WIRE_MAX_TARGETS; i++)
        encodings_destroy(&generation->encodings[i]);
    for (struct loan *loan; (loan = generation->returned);) {
        generation->returned = loan->next;
        arena_free(&loan->arena);
        free(loan);
    }
    free(generation);
}

static struct loan *lend(struct catalog_generation *generation)
{
    struct loan *loan = generation->returned ? generation->returned : calloc(1, sizeof *loan);
    if (!loan)
        return NULL;
    generation->returned = loan->next;
    generation->borrowers++;
    loan->generation = generation;
    loan->encodings = generation->encodings;
    loan->made = 0;
    return loan;
}

struct loan *catalog_borrow(struct catalog *catalog)
{
    pthread_mutex_lock(&catalog->lock);
    if (!catalog->generation)
        catalog->generation = generation_new();
    struct loan *loan = catalog->generation ? lend(catalog->generation) : NULL;
    pthread_mutex_unlock(&catalog->lock);
    return loan;
}

void catalog_return(struct catalog *catalog, struct loan *loan)
{
    struct catalog_generation *generation = loan->generation;
    pthread_mutex_lock(&catalog->lock);
    loan->next = generation->returned;
    generation->returned = loan;
    generation->size += loan->made;
    if (generation == catalog->generation && generation->size > catalog->most_encodings)
        catalog->generation = NULL;
    bool unused = !--generation->borrowers && generation != catalog->generation;
    pthread_mutex_unlock(&catalog->lock);
    if (unused)
        generation_free(generation);
}

void catalog_close(struct catalog *catalog)
{
    if (catalog->generation)
        generation_free(catalog->generation);
    catalog->generation = NULL;
}
