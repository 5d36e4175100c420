#include "lsp/documents/snapshot.h"

#include <sys/stat.h>

#include "lsp/documents/uri.h"
#include "lsp/transport/framing.h"
#include "project/project.h"

struct answer {
    const struct file_version *version;
    const char *failure;
};

uint64_t disk_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status))
        return 0;
    const uint64_t parts[] = {status.st_ino, (uint64_t)status.st_size,
                              (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec};
    uint64_t stamp = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        stamp = (stamp ^ parts[i]) * UINT64_C(0x9E3779B97F4A7C15);
    return stamp | UINT64_C(1) << 63; /* No revision gets that far. */
}

static void read_from_disk(struct snapshot *snapshot, const char *identity, struct answer *answer)
{
    struct stat status;
    if (!stat(identity, &status) && status.st_size > MAX_MESSAGE_BYTES) {
        answer->failure = "the file is larger than 256 MiB";
        return;
    }
    struct span bytes = {0};
    answer->failure = settings_on_disk.read(NULL, &snapshot->arena, identity, &bytes);
    if (!bytes.data)
        return;
    struct file_version *version = file_version_new(uri_of_path(&snapshot->arena, identity), bytes);
    *VECTOR_PUSH(&snapshot->arena, &snapshot->from_disk) = version;
    answer->version = version;
}

const struct file_version *snapshot_read(struct snapshot *snapshot, const char *path,
                                         const char **failure)
{
    struct answer *answer = name_table_find(&snapshot->arena, &snapshot->asked, span_of(path));
    if (!answer) {
        struct arena *kept = &snapshot->dependencies.arena;
        struct dependency dependency = {.path = arena_string(kept, span_of(path)),
                                        .identity = path_identity(kept, path)};
        answer = name_table_get(&snapshot->arena, &snapshot->asked, span_of(dependency.path),
                                sizeof *answer);
        for (uint32_t i = 0; !answer->version && i < snapshot->open.count; i++)
            if (!strcmp(snapshot->open.items[i]->identity, dependency.identity))
                answer->version = snapshot->open.items[i];
        /* The stamp comes first, so that a change during the reading is not missed. */
        dependency.stamp = answer->version ? answer->version->revision : disk_stamp(path);
        *VECTOR_PUSH(kept, &snapshot->dependencies.list) = dependency;
        if (!answer->version)
            read_from_disk(snapshot, dependency.identity, answer);
    }
    if (failure)
        *failure = answer->failure;
    return answer->version;
}

void snapshot_free(struct snapshot *snapshot)
{
    for (uint32_t i = 0; i < snapshot->open.count; i++)
        file_version_release(snapshot->open.items[i]);
    for (uint32_t i = 0; i < snapshot->from_disk.count; i++)
        file_version_release(snapshot->from_disk.items[i]);
    arena_free(&snapshot->dependencies.arena);
    arena_free(&snapshot->arena);
}
