/* rbir load: decides which files need loading, and counts what became of them. */
#include "cli/load/load.h"

#include "cli/load/batch.h"
#include "cli/db/table.h"
#include "cli/db/workers.h"

typedef struct load {
    GArray *uploads; /* of cli_upload; the file of one that is no image becomes NULL */
    size_t added, updated, unchanged, unreadable, others, gone;
} load;

static struct { bool store, prune; } options;

static _Thread_local cli_batch batch;

static void delete_row(cli_connection *connection, gint64 id) {
    CLI_RUN(connection, "DELETE FROM {table} WHERE id = $1", cli_integer(id));
}

static void load_file(cli_connection *connection, size_t number, void *uploads) {
    cli_upload *upload = &g_array_index((GArray *)uploads, cli_upload, number);

    if (upload->has_row || cli_is_meant_as_image(upload->file->path))
        cli_add_to_batch(connection, &batch, upload);
    else
        upload->file = NULL;
}

static void send_last_batch(cli_connection *connection) {
    cli_send_batch(connection, &batch);
}

static void settle(cli_connection *connection, load *self, const cli_upload *upload) {
    if (!upload->file)
        self->others++;
    else if (upload->fault)
        self->unreadable++;
    else if (upload->has_row)
        self->updated++;
    else
        self->added++;
    /* The row describes what the file no longer holds, but stored bytes may be the only good copy.
     */
    if (upload->fault && upload->has_row && !upload->is_stored)
        delete_row(connection, upload->id);
    g_free(upload->fault);
}

static bool is_under_a_root(const char *path, const GPtrArray *roots) {
    for (guint i = 0; i < roots->len; i++)
        if (cli_is_within(path, roots->pdata[i]))
            return true;
    return false;
}

/* Compares the files with the table's rows, and keeps those that need loading. */
static void plan_load(cli_connection *connection, const cli_listing *listing, load *self) {
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree cli_upload *all = g_new0(cli_upload, listing->files->len);
    g_autoptr(PGresult) rows =
        CLI_QUERY(connection, "SELECT " CLI_ROW_COLUMNS ", data IS NOT NULL FROM {table}");

    for (guint i = 0; i < listing->files->len; i++) {
        all[i].file = &g_array_index(listing->files, cli_file, i);
        all[i].store = options.store;
        g_hash_table_insert(by_path, all[i].file->path, &all[i]);
    }
    for (int i = 0; i < PQntuples(rows); i++) {
        cli_row known = cli_get_row(rows, i);
        bool is_stored = cli_get_boolean(rows, i, CLI_AFTER_ROW);
        cli_upload *upload = g_hash_table_lookup(by_path, known.file.path);

        if (!upload) {
            if (is_under_a_root(known.file.path, listing->roots) &&
                cli_look_for(&known.file) == CLI_FILE_GONE) {
                self->gone++;
                if (options.prune)
                    delete_row(connection, known.id);
            }
        } else if (cli_same_version(upload->file, &known.file) && (is_stored || !options.store)) {
            self->unchanged++;
            *upload = (cli_upload){0};
        } else {
            upload->has_row = true;
            upload->is_stored = is_stored;
            upload->id = known.id;
            upload->store |= is_stored;
        }
        g_free(known.file.path);
    }
    for (guint i = 0; i < listing->files->len; i++)
        if (all[i].file)
            g_array_append_val(self->uploads, all[i]);
}

/* One commit that waits for the disk covers all before it, provided that it writes something. */
static void make_durable(cli_connection *connection) {
    CLI_RUN(connection, "RESET synchronous_commit");
    CLI_RUN(connection, "SELECT FROM {table} LIMIT 1 FOR KEY SHARE");
}

static void print_summary(const load *self) {
    printf("%zu added, %zu updated, %zu unchanged, %zu unreadable", self->added, self->updated,
           self->unchanged, self->unreadable);
    if (self->others > 0)
        printf(", %zu not images", self->others);
    if (self->gone > 0)
        printf(options.prune ? ", %zu pruned" : ", %zu gone (--prune deletes their rows)",
               self->gone);
    putchar('\n');
}

static cli_status run(char **operands) {
    g_autoptr(cli_connection) connection = cli_connect();
    cli_listing listing = cli_walk(operands);
    load self = {.uploads = g_array_new(false, false, sizeof(cli_upload)),
                 .unreadable = listing.unreadable};

    cli_open_table(connection, true);
    CLI_RUN(connection, "SET synchronous_commit = off");
    plan_load(connection, &listing, &self);
    cli_run_tasks(
        connection, cli_jobs_option(),
        (cli_tasks){"loading", self.uploads->len, load_file, self.uploads, send_last_batch});
    for (guint i = 0; i < self.uploads->len; i++)
        settle(connection, &self, &g_array_index(self.uploads, cli_upload, i));
    /* Building an index over the first rows is quicker than growing it with them. */
    cli_index_table(connection);
    /* A search that follows at once would otherwise be planned for the table as it was. */
    if (self.added > self.unchanged / 10)
        CLI_RUN(connection, "ANALYZE {table} (id, sig, copy_sig)");
    make_durable(connection);
    print_summary(&self);
    g_array_unref(self.uploads);
    cli_clear_listing(&listing);
    return self.unreadable > 0 ? CLI_UNREADABLE : CLI_DONE;
}

static void check(char **operands) {
    if (!operands[0])
        cli_fail(CLI_USAGE, "load needs a folder");
}

static const cli_option load_options[] = {
    {"store", .help = "keep each file's bytes too, in the column data", .flag = &options.store},
    {"prune", .help = "delete the rows of files that are gone from these folders",
     .flag = &options.prune},
    {0},
};

const cli_command cli_load_command = {
    "load",
    "  rbir load [OPTION]... DIR...       add the new and changed images in these folders\n",
    load_options, check, run};
