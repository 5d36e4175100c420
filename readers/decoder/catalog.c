#include "readers/decoder/catalog.h"

#include <stdlib.h>

struct catalog_generation {
    struct encodings encodings[WIRE_MAX_TARGETS];
    struct catalog_handle *released;
    size_t size;
    unsigned users;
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
    for (struct catalog_handle *handle; (handle = generation->released);) {
        generation->released = handle->next;
        arena_free(&handle->arena);
        free(handle);
    }
    free(generation);
}

static struct catalog_handle *take_handle(struct catalog_generation *generation)
{
    struct catalog_handle *handle =
        generation->released ? generation->released : calloc(1, sizeof *handle);
    if (!handle)
        return NULL;
    generation->released = handle->next;
    generation->users++;
    handle->generation = generation;
    handle->encodings = generation->encodings;
    handle->made = 0;
    return handle;
}

struct catalog_handle *catalog_acquire(struct catalog *catalog)
{
    pthread_mutex_lock(&catalog->lock);
    if (!catalog->generation)
        catalog->generation = generation_new();
    struct catalog_handle *handle = catalog->generation ? take_handle(catalog->generation) : NULL;
    pthread_mutex_unlock(&catalog->lock);
    return handle;
}

void catalog_release(struct catalog *catalog, struct catalog_handle *handle)
{
    struct catalog_generation *generation = handle->generation;
    pthread_mutex_lock(&catalog->lock);
    handle->next = generation->released;
    generation->released = handle;
    generation->size += handle->made;
    if (generation == catalog->generation && generation->size > catalog->most_encodings)
        catalog->generation = NULL;
    bool unused = !--generation->users && generation != catalog->generation;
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
