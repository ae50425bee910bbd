/*
 * Walks folders. Each walk stays clear of symbolic links and queues their targets for a walk of
 * their own, so that a file has one name however it is reached.
 */
#include "cli/load/walk.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdint.h>

#include "cli/files/image_file.h"
#include "cli/files/skipped.h"
#include "cli/base/path.h"

typedef struct walk {
    cli_listing listing;
    const GPtrArray *excluded_globs;
    GHashTable *seen; /* paths; but walked folders by device and inode, since mounts repeat them */
} walk;

/* A glob without a slash is for a name, and one with a slash for the end of a path. */
static bool matches(const char *glob, const char *path) {
    if (!strchr(glob, '/'))
        return fnmatch(glob, strrchr(path, '/') + 1, 0) == 0;
    for (const char *slash = path; slash; slash = strchr(slash + 1, '/'))
        if (fnmatch(glob, slash + 1, 0) == 0)
            return true;
    return fnmatch(glob, path, 0) == 0;
}

static bool is_skipped(const walk *self, const char *path) {
    for (guint i = 0; self->excluded_globs && i < self->excluded_globs->len; i++)
        if (matches(self->excluded_globs->pdata[i], path))
            return true;
    return cli_is_trash(path);
}

/* Whether the target lies in a skipped place, other than one that holds a root too. */
static bool leads_to_skipped(const walk *self, const char *target) {
    g_autofree char *path = g_strdup(target);

    for (; path[0] && path[1]; *strrchr(path, '/') = '\0') {
        for (guint i = 0; i < self->listing.roots->len; i++)
            if (cli_is_within(self->listing.roots->pdata[i], path))
                return false;
        if (is_skipped(self, path))
            return true;
    }
    return false;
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
    } else if (leads_to_skipped(self, target)) {
        self->listing.skipped++;
        free(target);
    } else {
        g_ptr_array_add(self->listing.trees, target);
    }
}

static void visit(walk *self, FTS *tree, FTSENT *entry) {
    const struct stat *status = entry->fts_statp;

    /* What was asked for by name is loaded. A folder is visited once more as it is left. */
    if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_info != FTS_DP &&
        is_skipped(self, entry->fts_path)) {
        self->listing.skipped += g_hash_table_add(self->seen, g_strdup(entry->fts_path));
        fts_set(tree, entry, FTS_SKIP);
        return;
    }
    switch (entry->fts_info) {
    case FTS_D:
        if (!g_hash_table_add(self->seen, g_strdup_printf("%ju:%ju", (uintmax_t)status->st_dev,
                                                          (uintmax_t)status->st_ino)))
            fts_set(tree, entry, FTS_SKIP);
        break;
    case FTS_F:
        if (g_hash_table_add(self->seen, g_strdup(entry->fts_path))) {
            cli_file file = cli_file_of(g_strdup(entry->fts_path), status);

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

cli_listing cli_walk(char **paths, const GPtrArray *excluded_globs) {
    walk self = {.listing = {.roots = g_ptr_array_new_with_free_func(free),
                             .trees = g_ptr_array_new_with_free_func(g_free),
                             .files = g_array_new(false, false, sizeof(cli_file))},
                 .excluded_globs = excluded_globs,
                 .seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};

    for (; *paths; paths++) {
        char *root = realpath(*paths, NULL);

        if (!root)
            cli_fail_path(CLI_FAILED, *paths, g_strerror(errno));
        g_ptr_array_add(self.listing.roots, root);
        g_ptr_array_add(self.listing.trees, g_strdup(root));
    }
    for (guint i = 0; i < self.listing.trees->len; i++)
        walk_tree(&self, self.listing.trees->pdata[i]);
    g_hash_table_destroy(self.seen);
    g_array_sort(self.listing.files, compare_paths);
    return self.listing;
}

void cli_clear_listing(cli_listing *listing) {
    for (guint i = 0; i < listing->files->len; i++)
        g_free(g_array_index(listing->files, cli_file, i).path);
    g_array_unref(listing->files);
    g_ptr_array_unref(listing->roots);
    g_ptr_array_unref(listing->trees);
}

bool cli_is_under_a_root(const cli_listing *listing, const char *path) {
    for (guint i = 0; i < listing->roots->len; i++)
        if (cli_is_within(path, listing->roots->pdata[i]))
            return true;
    return false;
}
