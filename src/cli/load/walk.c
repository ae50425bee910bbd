/*
 * Walks folders. Each walk stays clear of symbolic links and queues their targets for a walk of
 * their own, so that a file has one name however it is reached.
 */
#include "cli/files/walk.h"

#include <errno.h>
#include <fts.h>
#include <stdint.h>
#include <sys/stat.h>

#include "cli/files/image_file.h"
#include "cli/base/path.h"

typedef struct walk {
    cli_listing listing;
    GQueue pending;   /* resolved paths */
    GHashTable *seen; /* files by path; folders by device and inode, since mounts repeat them */
} walk;

static gint64 microseconds(struct timespec time) {
    return time.tv_sec * G_USEC_PER_SEC + time.tv_nsec / 1000;
}

static cli_file file_of(char *path, const struct stat *status) {
    return (cli_file){path, status->st_size, microseconds(status->st_mtim),
                      microseconds(status->st_ctim)};
}

bool cli_is_within(const char *path, const char *folder) {
    size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);

    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static void note_unreadable(walk *self, const char *path, int error) {
    cli_note_path(path, g_strerror(error));
    self->listing.unreadable++;
}

static void follow_link(walk *self, const char *path) {
    char *target = realpath(path, NULL);

    if (!target) {
        if (errno == EACCES || cli_is_named_like_image(path))
            note_unreadable(self, path, errno);
    } else if (cli_is_within(path, target)) {
        /* A loop, which could also lead out of the folders that were asked for. */
        free(target);
    } else {
        g_queue_push_tail(&self->pending, target);
    }
}

static void visit(walk *self, FTS *tree, FTSENT *entry) {
    const struct stat *status = entry->fts_statp;

    switch (entry->fts_info) {
    case FTS_D:
        if (!g_hash_table_add(self->seen, g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev,
                                                          (uintmax_t)status->st_ino)))
            fts_set(tree, entry, FTS_SKIP);
        break;
    case FTS_F:
        if (g_hash_table_add(self->seen, g_strdup(entry->fts_path))) {
            cli_file file = file_of(g_strdup(entry->fts_path), status);

            g_array_append_val(self->listing.files, file);
        }
        break;
    case FTS_SL:
        follow_link(self, entry->fts_path);
        break;
    case FTS_DNR:
    case FTS_ERR:
    case FTS_NS:
        note_unreadable(self, entry->fts_path, entry->fts_errno);
        break;
    default:
        break;
    }
}

static void walk_tree(walk *self, char *root) {
    FTS *tree = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    FTSENT *entry;

    if (!tree) {
        note_unreadable(self, root, errno);
        return;
    }
    while ((entry = fts_read(tree)))
        visit(self, tree, entry);
    if (errno != 0)
        note_unreadable(self, root, errno);
    fts_close(tree);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const cli_file *)a)->path, ((const cli_file *)b)->path);
}

cli_listing cli_walk(char **paths) {
    walk self = {.listing = {.roots = g_ptr_array_new_with_free_func(free),
                             .files = g_array_new(false, false, sizeof(cli_file))},
                 .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};

    for (; *paths; paths++) {
        char *root = realpath(*paths, NULL);

        if (!root)
            cli_fail_path(CLI_FAILED, *paths, g_strerror(errno));
        g_ptr_array_add(self.listing.roots, root);
        g_queue_push_tail(&self.pending, g_strdup(root));
    }
    while (!g_queue_is_empty(&self.pending)) {
        g_autofree char *root = g_queue_pop_head(&self.pending);

        walk_tree(&self, root);
    }
    g_hash_table_destroy(self.seen);
    g_array_sort(self.listing.files, compare_paths);
    return self.listing;
}

void cli_clear_listing(cli_listing *listing) {
    for (guint i = 0; i < listing->files->len; i++)
        g_free(g_array_index(listing->files, cli_file, i).path);
    g_array_unref(listing->files);
    g_ptr_array_unref(listing->roots);
}

bool cli_same_version(const cli_file *a, const cli_file *b) {
    return a->size == b->size && a->modified == b->modified && a->changed == b->changed;
}

cli_presence cli_look_for(const cli_file *file) {
    struct stat status;
    g_autofree char *resolved = realpath(file->path, NULL);

    if (!resolved || stat(resolved, &status) != 0)
        return errno == ENOENT || errno == ENOTDIR ? CLI_FILE_GONE : CLI_FILE_CHANGED;
    /* A link has taken the place of the file, or of a folder above it. */
    if (!g_str_equal(resolved, file->path))
        return CLI_FILE_GONE;

    cli_file current = file_of(resolved, &status);

    return cli_same_version(file, &current) ? CLI_FILE_SAME : CLI_FILE_CHANGED;
}
