/* Reads rows by their ids, and opens their files. */
#include "cli/duplicates/entries.h"

#include "cli/base/parallel.h"
#include "cli/base/path.h"
#include "cli/files/skipped.h"

#define IDS_PER_STATEMENT 20000

static void free_entry(void *entry) {
    g_free(((cli_entry *)entry)->row.file.path);
    g_free(entry);
}

void cli_open_library(cli_library *library, cli_connection *connection) {
    *library = (cli_library){
        .connection = connection,
        .entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_entry)};
    g_mutex_init(&library->lock);
}

void cli_close_library(cli_library *library) {
    g_hash_table_unref(library->entries);
    g_mutex_clear(&library->lock);
}

cli_entry *cli_entry_of(const cli_library *library, gint64 id) {
    return g_hash_table_lookup(library->entries, &id);
}

char *cli_id_array(const gint64 *ids, size_t count) {
    GString *text = g_string_new("{");

    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "%s%" G_GINT64_FORMAT, i > 0 ? "," : "", ids[i]);
    return g_string_free(g_string_append_c(text, '}'), false);
}

void cli_report_unreadable(cli_library *library, cli_entry *entry, const char *reason) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&library->lock);

    if (entry->is_unreadable)
        return;
    entry->is_unreadable = true;
    library->unreadable++;
    cli_note_path(entry->row.file.path, reason);
}

static GBytes *stored_image_of(cli_library *library, const cli_entry *entry) {
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&library->lock);
    g_autoptr(PGresult) result =
        CLI_QUERY(library->connection, "SELECT data FROM {table} t WHERE id = $1",
                  cli_integer(entry->row.id));

    return PQntuples(result) > 0 ? cli_get_bytes(result, 0, 0) : NULL;
}

bool cli_open_entry(cli_library *library, cli_entry *entry, cli_image_file *file) {
    const char *path = entry->row.file.path;
    bool is_current = entry->presence == CLI_FILE_SAME;
    g_autoptr(GBytes) stored =
        !is_current && entry->is_stored ? stored_image_of(library, entry) : NULL;

    if (!is_current && !stored)
        return false;

    g_autofree char *reason =
        is_current ? cli_read_image_file(path, file) : cli_open_image_bytes(stored, path, file);

    if (reason)
        cli_report_unreadable(library, entry, reason);
    return !reason;
}

/* Finds what a row of version 0.1.0 does not say. */
static void complete_row(cli_library *library, cli_entry *entry) {
    g_auto(cli_image_file) file = {0};
    cli_row *row = &entry->row;

    if (!cli_open_entry(library, entry, &file))
        return;
    cli_sha256(g_bytes_get_data(file.original, NULL), g_bytes_get_size(file.original), row->sha256);
    row->has_sha256 = true;
    row->has_exif = file.has_exif;
    row->taken = file.taken;
    g_strlcpy(row->format, file.format, sizeof row->format);
}

typedef struct looking {
    cli_library *library;
    GPtrArray *entries;
} looking;

static void look_at_file(size_t number, void *context) {
    const looking *self = context;
    cli_entry *entry = self->entries->pdata[number];
    cli_file *file = &entry->row.file;
    struct stat status;

    entry->is_in_trash = cli_is_in_trash(file->path);
    entry->presence = cli_look_for(file);
    entry->is_here = entry->presence != CLI_FILE_GONE || stat(file->path, &status) == 0;
    if (entry->presence == CLI_FILE_SAME && stat(file->path, &status) == 0) {
        entry->mount = cli_mount_of(file->path, &status);
        /* Each file there counts as on a mount of its own. */
        file->device = entry->mount == CLI_FUSE_MOUNT ? -entry->row.id - 1 : (gint64)status.st_dev;
        file->inode = (gint64)status.st_ino;
        entry->has_other_names = status.st_nlink > 1;
    }
    /* A namesake here is not that machine's file. */
    if (entry->presence == CLI_FILE_CHANGED && entry->row.is_of_other_host)
        entry->presence = CLI_FILE_GONE;
    if (!entry->row.has_sha256 && entry->presence != CLI_FILE_CHANGED)
        complete_row(self->library, entry);
}

void cli_read_entries(cli_library *library, const GArray *ids) {
    g_autoptr(GPtrArray) added = g_ptr_array_new();

    for (guint start = 0; start < ids->len; start += IDS_PER_STATEMENT) {
        g_autofree char *some = cli_id_array(&g_array_index(ids, gint64, start),
                                             MIN(IDS_PER_STATEMENT, ids->len - start));
        g_autoptr(PGresult) result = CLI_QUERY(library->connection,
                                               "SELECT " CLI_ROW_COLUMNS ", data IS NOT NULL"
                                               " FROM {table} t WHERE id = ANY($1::int8[])",
                                               cli_text(some));

        for (int i = 0; i < PQntuples(result); i++) {
            if (cli_entry_of(library, cli_get_integer(result, i, 0)))
                continue;

            cli_entry *entry = g_new(cli_entry, 1);

            *entry = (cli_entry){.row = cli_get_row(result, i),
                                 .is_stored = cli_get_boolean(result, i, CLI_AFTER_ROW)};
            g_hash_table_insert(library->entries, &entry->row.id, entry);
            g_ptr_array_add(added, entry);
        }
    }
    cli_run_parallel("checking", added->len, look_at_file, &(looking){library, added});
}

bool cli_have_equal_bytes(const cli_entry *a, const cli_entry *b) {
    return memcmp(a->row.sha256, b->row.sha256, CLI_SHA256_BYTES) == 0;
}

/* As sshfs, rclone and some shares show a file. */
static bool may_lack_change_time(const cli_entry *entry, const cli_entry *other) {
    return entry->row.file.changed == entry->row.file.modified &&
           (entry->mount != CLI_DISK || other->mount == CLI_FUSE_MOUNT);
}

/* No copy can keep the time of change. */
static bool may_have_equal_times(const cli_entry *a, const cli_entry *b) {
    const cli_file *first = &a->row.file, *second = &b->row.file;

    return cli_second_of(first->modified) == cli_second_of(second->modified) &&
           (cli_second_of(first->changed) == cli_second_of(second->changed) ||
            may_lack_change_time(a, b) || may_lack_change_time(b, a));
}

bool cli_are_names_of_one_file(const cli_entry *a, const cli_entry *b) {
    const cli_file *first = &a->row.file, *second = &b->row.file;
    bool have_one_inode = first->inode != 0 && first->inode == second->inode;

    if (first->device == second->device)
        return have_one_inode;
    /* Each mount is a device of its own, and many make up their inode numbers. */
    return (a->mount != CLI_DISK || b->mount != CLI_DISK) && may_have_equal_times(a, b) &&
           (have_one_inode ||
            g_strcmp0(strrchr(first->path, '/'), strrchr(second->path, '/')) == 0);
}
