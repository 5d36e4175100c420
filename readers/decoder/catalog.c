#include "readers/decoder/catalog.h"

#include <stdlib.h>

struct catalog_edition {
    struct encodings encodings[WIRE_MAX_TARGETS];
    struct loan *returned;
    size_t size;
    unsigned borrowers;
};

static struct catalog_edition *edition_new(void)
{
    struct catalog_edition *edition = calloc(1, sizeof *edition);
    for (size_t i = 0; edition && i < WIRE_MAX_TARGETS; i++)
        encodings_init(&edition->encodings[i]);
    return edition;
}

static void edition_free(struct catalog_edition *edition)
{
    for (size_t i = 0; i < WIRE_MAX_TARGETS; i++)
        encodings_destroy(&edition->encodings[i]);
    for (struct loan *loan; (loan = edition->returned);) {
        edition->returned = loan->next;
        arena_free(&loan->arena);
        free(loan);
    }
    free(edition);
}

static struct loan *lend(struct catalog_edition *edition)
{
    struct loan *loan = edition->returned ? edition->returned : calloc(1, sizeof *loan);
    if (!loan)
        return NULL;
    edition->returned = loan->next;
    edition->borrowers++;
    loan->edition = edition;
    loan->encodings = edition->encodings;
    loan->made = 0;
    return loan;
}

struct loan *catalog_borrow(struct catalog *catalog)
{
    pthread_mutex_lock(&catalog->lock);
    if (!catalog->edition)
        catalog->edition = edition_new();
    struct loan *loan = catalog->edition ? lend(catalog->edition) : NULL;
    pthread_mutex_unlock(&catalog->lock);
    return loan;
}

void catalog_return(struct catalog *catalog, struct loan *loan)
{
    struct catalog_edition *edition = loan->edition;
    pthread_mutex_lock(&catalog->lock);
    loan->next = edition->returned;
    edition->returned = loan;
    edition->size += loan->made;
    if (edition == catalog->edition && edition->size > catalog->most_encodings)
        catalog->edition = NULL;
    bool unused = !--edition->borrowers && edition != catalog->edition;
    pthread_mutex_unlock(&catalog->lock);
    if (unused)
        edition_free(edition);
}

void catalog_close(struct catalog *catalog)
{
    if (catalog->edition)
        edition_free(catalog->edition);
    catalog->edition = NULL;
}
