/* Tells deleted files from those of a missing disk by the nearest folder above them that exists. */
#include "cli/load/prune.h"

#include "cli/base/path.h"
#include "cli/db/extension.h"
#include "cli/files/image_file.h"

/* What the walk found under a folder. */
typedef enum content { NO_IMAGES = 1, ONLY_NEW_IMAGES, KNOWN_FILES } content;

static content content_of(const cli_inventory *inventory, const char *folder) {
    g_autofree char *prefix = g_build_filename(folder, "/", NULL);
    size_t first = 0;
    content found = NO_IMAGES;

    for (size_t end = inventory->found_count; first < end;) {
        size_t middle = (first + end) / 2;

        if (strcmp(inventory->found[middle].file->path, prefix) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first;
         i < inventory->found_count && g_str_has_prefix(inventory->found[i].file->path, prefix);
         i++) {
        if (inventory->found[i].known)
            return KNOWN_FILES;
        if (found == NO_IMAGES && cli_is_meant_as_image(inventory->found[i].file->path))
            found = ONLY_NEW_IMAGES;
    }
    return found;
}

static const char *doubt_about(const cli_inventory *inventory, const cli_row *row,
                               const cli_ancestor *folder, content found) {
    bool is_root = g_ptr_array_find_with_equal_func(inventory->listing->roots, folder->path,
                                                    g_str_equal, NULL);

    if (!cli_is_under_a_root(inventory->listing, folder->path))
        return "lost a folder while it was being loaded";
    if (found == NO_IMAGES && (is_root || row->file.device == 0))
        return "is empty of images";
    if (cli_was_on_other_disk(inventory, row, folder))
        return "is not on the file system that held the missing files";
    /* A file's status changes as it enters a folder, so it never lay in a younger one. */
    if (found != KNOWN_FILES && folder->born > row->file.changed)
        return "is not the folder that held the missing files";
    return NULL;
}

bool cli_refuse_pruning(const cli_inventory *inventory, const GPtrArray *gone) {
    g_autoptr(GHashTable) contents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < gone->len; i++) {
        const cli_row *row = &((const cli_known *)gone->pdata[i])->row;
        cli_ancestor folder = cli_find_ancestor(row->file.path);
        content found = GPOINTER_TO_INT(g_hash_table_lookup(contents, folder.path));

        if (!found)
            found = content_of(inventory, folder.path);
        g_hash_table_replace(contents, folder.path, GINT_TO_POINTER(found));

        const char *doubt = cli_is_foreign(inventory, row)
                                ? "lacks the files that another machine loaded from there"
                                : doubt_about(inventory, row, &folder, found);

        if (doubt) {
            g_autofree char *line = cli_path_as_line(folder.path);

            cli_note("pruned nothing: %s %s, as when a disk is not mounted\n"
                     "Mount the disk, or insist with --prune --force.",
                     line, doubt);
            return true;
        }
    }
    return false;
}

void cli_prune(cli_connection *connection, const GPtrArray *gone) {
    g_autofree cli_value *paths = g_new(cli_value, gone->len);

    for (guint i = 0; i < gone->len; i++) {
        const cli_row *row = &((const cli_known *)gone->pdata[i])->row;

        paths[i] = cli_binary(row->file.path, strlen(row->file.path));
    }

    g_autoptr(GBytes) array =
        cli_array_of(cli_type_named(connection, "bytea"), paths, gone->len, 1);

    /* By path, since another load may have found that a row's file only moved. */
    CLI_RUN(connection,
            "DELETE FROM {table} WHERE sha256(path_bytes) IN (SELECT sha256(unnest($1::bytea[])))",
            cli_bytes(array));
}
