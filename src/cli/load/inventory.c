/* Reads the rows, and pairs them with the files by path. */
#include "cli/load/inventory.h"

#include <fcntl.h>
#include <sys/sysmacros.h>

#include "cli/files/disk.h"

#define MOST_FILTERED_TREES 16
#define MOST_FILTERED_FILES 100000
#define MOST_SAMPLED_FILES 16

static GBytes *device_pair(gint64 before, gint64 now) {
    return g_bytes_new((gint64[]){before, now}, 2 * sizeof(gint64));
}

static int compare_with_file(const void *path, const void *found) {
    return strcmp(path, ((const cli_found *)found)->file->path);
}

static int compare_ids(const void *a, const void *b) {
    gint64 first = ((const cli_known *)a)->row.id, second = ((const cli_known *)b)->row.id;

    return (first > second) - (first < second);
}

/* A few files for a large table need only the rows at their paths, of their sizes, or to complete.
 */
static PGresult *select_rows(cli_connection *connection, const cli_listing *listing) {
    g_autoptr(GString) sql =
        g_string_new("SELECT " CLI_ROW_COLUMNS ", data IS NOT NULL, {rbir_version} IS NOT NULL,"
                     " {problem} IS NOT NULL FROM {table}");

    if (listing->trees->len > MOST_FILTERED_TREES || listing->files->len > MOST_FILTERED_FILES)
        return CLI_QUERY(connection, sql->str);

    g_autoptr(GString) sizes = g_string_new("{-1");
    cli_value values[1 + MOST_FILTERED_TREES];

    for (guint i = 0; i < listing->files->len; i++)
        g_string_append_printf(sizes, ",%" G_GINT64_FORMAT,
                               g_array_index(listing->files, cli_file, i).size);
    values[0] = cli_text(g_string_append_c(sizes, '}')->str);
    g_string_append(sql, " WHERE {rbir_version} IS NULL OR file_size = ANY ($1::bigint[])");
    for (guint i = 0; i < listing->trees->len; i++) {
        values[1 + i] = cli_binary(listing->trees->pdata[i], strlen(listing->trees->pdata[i]));
        g_string_append_printf(sql, " OR substr(path_bytes, 1, %d) = $%u", values[1 + i].size,
                               i + 2);
    }
    return cli_require(cli_try_statement(connection, sql->str, values, 1 + listing->trees->len));
}

static void read_rows(cli_connection *connection, cli_inventory *inventory) {
    g_autoptr(PGresult) rows = select_rows(connection, inventory->listing);

    inventory->known_count = PQntuples(rows);
    /* One more, so that there is an array to sort. */
    inventory->known = g_new(cli_known, inventory->known_count + 1);
    for (int i = 0; i < PQntuples(rows); i++)
        inventory->known[i] =
            (cli_known){.row = cli_get_row(rows, i),
                        .is_stored = cli_get_boolean(rows, i, CLI_AFTER_ROW),
                        .is_complete = cli_get_boolean(rows, i, CLI_AFTER_ROW + 1),
                        .has_problem = cli_get_boolean(rows, i, CLI_AFTER_ROW + 2)};
    qsort(inventory->known, inventory->known_count, sizeof(cli_known), compare_ids);
}

static bool has_bytes_of_row(const cli_known *known) {
    g_autoptr(GBytes) bytes = NULL;
    g_autofree char *reason = cli_read_file(known->found->file->path, &bytes);
    guint8 digest[CLI_SHA256_BYTES];

    if (reason || !known->row.has_sha256)
        return false;
    cli_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), digest);
    return memcmp(digest, known->row.sha256, sizeof digest) == 0;
}

/* Sizes alone do not tell, since all uncompressed pictures of a scanner or a camera have one. */
static bool is_copy_of_library(const cli_inventory *inventory) {
    gint64 lead_of_equal_sizes = 0;
    int sampled = 0, equal = 0;

    for (size_t i = 0; i < inventory->known_count; i++) {
        const cli_known *known = &inventory->known[i];

        if (!known->found || !cli_is_foreign(inventory, &known->row))
            continue;

        bool has_size = known->row.file.size == known->found->file->size;

        lead_of_equal_sizes += has_size ? 1 : -1;
        if (has_size && sampled < MOST_SAMPLED_FILES) {
            sampled++;
            equal += has_bytes_of_row(known);
        }
    }
    return lead_of_equal_sizes >= 0 && 2 * equal >= sampled;
}

cli_inventory cli_take_inventory(cli_connection *connection, const cli_listing *listing) {
    cli_inventory inventory = {.listing = listing,
                               .found = g_new0(cli_found, listing->files->len + 1),
                               .found_count = listing->files->len,
                               .renumbered =
                                   g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                         (GDestroyNotify)g_bytes_unref, NULL)};

    read_rows(connection, &inventory);
    for (size_t i = 0; i < inventory.found_count; i++)
        inventory.found[i].file = &g_array_index(listing->files, cli_file, i);
    for (size_t i = 0; i < inventory.known_count; i++) {
        cli_known *known = &inventory.known[i];
        const cli_file *before = &known->row.file;

        known->found = bsearch(before->path, inventory.found, inventory.found_count,
                               sizeof(cli_found), compare_with_file);
        if (!known->found)
            continue;

        const cli_file *now = known->found->file;

        known->found->known = known;
        inventory.is_shared |= known->row.is_of_other_host && cli_same_version(before, now);
        if (before->device != now->device && before->size == now->size &&
            before->modified == now->modified)
            g_hash_table_add(inventory.renumbered, device_pair(before->device, now->device));
    }
    inventory.is_copied = is_copy_of_library(&inventory);
    return inventory;
}

/* A container may have another host name at each start, and its own files on another device. */
bool cli_may_be_namesake(const cli_inventory *inventory, const cli_found *found) {
    const cli_row *row = &found->known->row;
    struct stat status;

    if (!cli_is_foreign(inventory, row) || inventory->is_copied ||
        row->file.device == found->file->device || row->file.inode == found->file->inode)
        return false;
    return cli_is_known_by_uuid(row->file.device) ||
           (stat(found->file->path, &status) == 0 &&
            cli_mount_of(found->file->path, &status) == CLI_DISK);
}

void cli_clear_inventory(cli_inventory *inventory) {
    for (size_t i = 0; i < inventory->known_count; i++)
        g_free(inventory->known[i].row.file.path);
    g_free(inventory->known);
    g_free(inventory->found);
    g_hash_table_destroy(inventory->renumbered);
}

cli_ancestor cli_find_ancestor(const char *path) {
    char *folder = g_path_get_dirname(path);
    struct statx status = {0};

    while (statx(AT_FDCWD, folder, 0, STATX_BTIME, &status) != 0 && strlen(folder) > 1) {
        char *above = g_path_get_dirname(folder);

        g_free(folder);
        folder = above;
    }
    return (cli_ancestor){
        folder, cli_identity_of_device(makedev(status.stx_dev_major, status.stx_dev_minor)),
        status.stx_mask & STATX_BTIME
            ? status.stx_btime.tv_sec * G_USEC_PER_SEC + status.stx_btime.tv_nsec / 1000
            : 0};
}

bool cli_was_on_other_disk(const cli_inventory *inventory, const cli_row *row,
                           const cli_ancestor *ancestor) {
    g_autoptr(GBytes) pair = device_pair(row->file.device, ancestor->device);

    return row->file.device != 0 && row->file.device != ancestor->device &&
           !g_hash_table_contains(inventory->renumbered, pair);
}
