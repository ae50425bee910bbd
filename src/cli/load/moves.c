/*
 * A row has departed if its file is gone, or if another file has its path. A file has arrived if it
 * has no row, or stands in the place of another. They are paired in rounds, from the surest sign to
 * the weakest, so that equal files that moved together each keep their own row.
 */
#include "cli/load/moves.h"

#include "cli/base/parallel.h"
#include "cli/db/copies.h"
#include "cli/db/extension.h"
#include "cli/load/store.h"

/* Another load may add a row at the path that one is moving to. */
#define MOST_TRIES 3

/* A departed row or an arrived file. */
typedef struct end {
    const cli_file *file;
    const cli_known *known; /* the departed row, or the one that has the arrived file's path */
    bool is_barred;         /* from pairing, unless the inode is the same */
    /* In hexadecimal. Rows of version 0.1.0 have no digest, and are known by their signatures. */
    char *digest, *signatures;
    struct end *partner;
    bool evicts; /* the row that has this arrived file's path must give it up */
} end;

typedef struct pairing {
    GArray *departed, *arrived; /* of end */
    /* Of departed rows without partners. */
    GHashTable *sizes_with_digest, *sizes_without;
} pairing;

typedef enum sign { UNTOUCHED, INODE, FOLDER_AND_NAME, NAME, TIME, CONTENT, SIGNS } sign;

static void clear_end(void *argument) {
    g_free(((end *)argument)->digest);
    g_free(((end *)argument)->signatures);
}

static GArray *new_ends(void) {
    GArray *ends = g_array_new(false, false, sizeof(end));

    g_array_set_clear_func(ends, clear_end);
    return ends;
}

static char *hexadecimal(const guint8 digest[CLI_SHA256_BYTES]) {
    GString *text = g_string_new(NULL);

    for (int i = 0; i < CLI_SHA256_BYTES; i++)
        g_string_append_printf(text, "%02x", digest[i]);
    return g_string_free(text, false);
}

static bool is_displaced(const cli_known *known) {
    return known->found && known->row.file.inode != 0 &&
           known->row.file.inode != known->found->file->inode &&
           !cli_same_version(&known->row.file, known->found->file);
}

static bool is_empty(const char *folder) {
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    return !entries || !g_dir_read_name(entries);
}

/* A file on an unplugged disk or on another machine has not moved to where a copy of it is. */
static bool may_be_elsewhere(const cli_inventory *inventory, const cli_row *row, bool will_prune) {
    bool is_under_a_root = cli_is_under_a_root(inventory->listing, row->file.path);

    if (cli_is_foreign(inventory, row))
        return true;
    if (is_under_a_root && will_prune)
        return false;

    cli_ancestor ancestor = cli_find_ancestor(row->file.path);
    g_autofree char *folder = ancestor.path;

    return cli_was_on_other_disk(inventory, row, &ancestor) ||
           (!is_under_a_root &&
            (row->is_of_other_host || (row->file.device == 0 && is_empty(folder))));
}

static void list_ends(pairing *self, const cli_inventory *inventory, bool will_prune) {
    g_autoptr(GHashTable) sizes = g_hash_table_new(g_int64_hash, g_int64_equal);

    for (size_t i = 0; i < inventory->found_count; i++) {
        const cli_found *found = &inventory->found[i];

        if (!found->known || is_displaced(found->known)) {
            g_array_append_vals(self->arrived, &(end){.file = found->file, .known = found->known},
                                1);
            g_hash_table_add(sizes, (void *)&found->file->size);
        }
    }
    for (size_t i = 0; i < inventory->known_count; i++) {
        const cli_known *known = &inventory->known[i];
        const cli_row *row = &known->row;

        if (!g_hash_table_contains(sizes, &row->file.size) ||
            !(known->found ? is_displaced(known) : cli_look_for(&row->file) == CLI_FILE_GONE))
            continue;

        end departed = {.file = &row->file,
                        .known = known,
                        .is_barred = known->found || may_be_elsewhere(inventory, row, will_prune),
                        .digest = row->has_sha256 ? hexadecimal(row->sha256) : NULL};

        g_array_append_val(self->departed, departed);
    }
}

static const char *last_parts(const char *path, int count) {
    const char *start = path + strlen(path);

    while (start > path && count > 0)
        count -= *--start == '/';
    return start;
}

/* Two ends with equal keys show the sign. Returns NULL for one that cannot. */
static char *key_of(const end *one, sign wanted, bool by_signatures) {
    const cli_file *file = one->file;
    const char *content = by_signatures ? one->signatures : one->digest;

    /* As after its folder was renamed. Nothing more is asked of a file that has stayed. */
    if (wanted == UNTOUCHED)
        return g_strdup_printf("%" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %" G_GINT64_FORMAT
                               " %" G_GINT64_FORMAT " %s",
                               file->inode, file->size, file->modified, file->changed,
                               last_parts(file->path, 1));
    /* Signatures alone do not tell two like scans apart. */
    if (!content || (one->is_barred && wanted != INODE) || (by_signatures && wanted == CONTENT))
        return NULL;
    return g_strdup_printf("%s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s", content, file->size,
                           wanted == INODE  ? file->inode
                           : wanted == TIME ? file->modified
                                            : 0,
                           last_parts(file->path, wanted == FOLDER_AND_NAME ? 2 : wanted == NAME));
}

static void pair_by(pairing *self, sign wanted, bool by_signatures) {
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);

    for (guint i = 0; i < self->departed->len; i++) {
        end *departed = &g_array_index(self->departed, end, i);
        g_autofree char *key = departed->partner ? NULL : key_of(departed, wanted, by_signatures);

        if (key && !g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        if (key)
            g_queue_push_tail(g_hash_table_lookup(waiting, key), departed);
    }
    for (guint i = 0; i < self->arrived->len && g_hash_table_size(waiting) > 0; i++) {
        end *arrived = &g_array_index(self->arrived, end, i);
        g_autofree char *key = arrived->partner ? NULL : key_of(arrived, wanted, by_signatures);
        GQueue *queue = key ? g_hash_table_lookup(waiting, key) : NULL;

        if (queue && !g_queue_is_empty(queue)) {
            arrived->partner = g_queue_pop_head(queue);
            arrived->partner->partner = arrived;
        }
    }
}

static bool describe_file(const char *path, cli_description *description) {
    g_auto(cli_image_file) image = {0};
    g_autofree char *reason = cli_read_image_file(path, &image);

    if (!reason)
        reason = cli_describe(&image, description);
    return !reason;
}

static void identify_file(size_t number, void *context) {
    const pairing *self = context;
    end *arrived = &g_array_index(self->arrived, end, number);
    const cli_file *file = arrived->file;
    g_autoptr(GBytes) bytes = NULL;
    g_auto(cli_description) description = {0};

    if (arrived->partner)
        return;
    if (g_hash_table_contains(self->sizes_with_digest, &file->size))
        g_free(cli_read_file(file->path, &bytes));
    if (bytes) {
        guint8 digest[CLI_SHA256_BYTES];

        cli_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), digest);
        arrived->digest = hexadecimal(digest);
    }
    if (g_hash_table_contains(self->sizes_without, &file->size) &&
        describe_file(file->path, &description))
        arrived->signatures = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, description.sig);
}

/* Reads only the files that have the size of a departed row. */
static void identify_ends(cli_connection *connection, pairing *self) {
    g_autoptr(GString) ids = g_string_new(NULL);
    g_autoptr(GPtrArray) asked = g_ptr_array_new();

    for (guint i = 0; i < self->departed->len; i++) {
        end *departed = &g_array_index(self->departed, end, i);

        if (departed->partner)
            continue;
        g_hash_table_add(departed->digest ? self->sizes_with_digest : self->sizes_without,
                         (void *)&departed->file->size);
        if (!departed->digest) {
            g_string_append_printf(ids, " %" G_GINT64_FORMAT, departed->known->row.id);
            g_ptr_array_add(asked, departed);
        }
    }
    if (asked->len > 0) {
        g_autoptr(PGresult) result =
            CLI_QUERY(connection,
                      "SELECT asked.place - 1, encode(sha256(bitsignature_send(t.sig)), 'hex')"
                      " FROM unnest(string_to_array($1, ' ')::bigint[]) WITH ORDINALITY"
                      " asked (id, place) JOIN {table} t USING (id)",
                      cli_text(ids->str + 1));

        for (int i = 0; i < PQntuples(result); i++)
            ((end *)asked->pdata[cli_get_integer(result, i, 0)])->signatures =
                g_strdup(PQgetvalue(result, i, 1));
    }
    if (asked->len + g_hash_table_size(self->sizes_with_digest) > 0)
        cli_run_parallel("looking for moves", self->arrived->len, identify_file, self);
}

/* Editors save by renaming the old file to a backup and writing a new one in its place. */
static bool holds_an_edit(cli_connection *connection, const cli_known *known) {
    g_auto(cli_description) description = {0};

    if (!describe_file(known->row.file.path, &description))
        return false;

    g_autoptr(PGresult) near = CLI_QUERY(
        connection,
        "SELECT FROM {table} WHERE id = $1 AND emd(copy_sig, $2) <= " G_STRINGIFY(CLI_COPY_RADIUS),
        cli_integer(known->row.id), cli_bytes(description.copy_sig));

    return PQntuples(near) > 0;
}

/*
 * A file that was moved over another counts as an edit of that. But if its old name is taken too,
 * as in a renumbered series, every row along the series would then get its neighbor's picture.
 */
static void settle_blocked_moves(cli_connection *connection, const pairing *self) {
    g_autoptr(GHashTable) departed_by_row = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < self->departed->len; i++) {
        end *departed = &g_array_index(self->departed, end, i);

        g_hash_table_insert(departed_by_row, (void *)departed->known, departed);
    }
    for (guint i = 0; i < self->arrived->len; i++) {
        end *arrived = &g_array_index(self->arrived, end, i);
        end *occupant = g_hash_table_lookup(departed_by_row, arrived->known);

        if (occupant && occupant->partner && !arrived->partner &&
            holds_an_edit(connection, occupant->known)) {
            occupant->partner->partner = NULL;
            occupant->partner = NULL;
        }
    }
    for (guint i = 0; i < self->arrived->len; i++) {
        end *arrived = &g_array_index(self->arrived, end, i);
        const end *occupant = g_hash_table_lookup(departed_by_row, arrived->known);

        if (!arrived->partner || !arrived->known || (occupant && occupant->partner))
            continue;
        if (arrived->partner->known->found) {
            arrived->evicts = true;
        } else {
            arrived->partner->partner = NULL;
            arrived->partner = NULL;
        }
    }
}

/* The row then counts as that of a file which is gone. */
static void evict(cli_connection *connection, const cli_row *row) {
    g_autofree char *path =
        g_strdup_printf("%s (replaced, id %" G_GINT64_FORMAT ")", row->file.path, row->id);
    const cli_change *change =
        &(cli_change){.parts = CLI_PATH, .id = row->id, .file = &(cli_file){.path = path}};

    PQclear(cli_require(cli_try_changes(connection, &change, 1)));
}

/* Makes all the moves or none. Rows that may trade places first step aside to paths of no file. */
static PGresult *try_moves(cli_connection *connection, const GArray *departed, size_t *count) {
    g_autoptr(GString) ids = g_string_new(NULL);
    g_autofree cli_change *changes = g_new(cli_change, departed->len);
    g_autofree const cli_change **all = g_new(const cli_change *, departed->len);

    *count = 0;
    for (guint i = 0; i < departed->len; i++) {
        const end *one = &g_array_index(departed, end, i);

        if (!one->partner)
            continue;
        changes[*count] = (cli_change){.parts = CLI_PATH | CLI_STATUS | CLI_PROBLEM,
                                       .id = one->known->row.id,
                                       .file = one->partner->file};
        all[*count] = &changes[*count];
        ++*count;
        if (one->known->found)
            g_string_append_printf(ids, " %" G_GINT64_FORMAT, one->known->row.id);
    }
    if (*count == 0)
        return NULL;
    cli_begin_creating(connection);
    for (guint i = 0; i < departed->len; i++) {
        const end *arrived = g_array_index(departed, end, i).partner;

        if (arrived && arrived->evicts)
            evict(connection, &arrived->known->row);
    }
    if (ids->len > 0)
        CLI_RUN(connection,
                "UPDATE {table} SET path = id, path_bytes = int8send(id)"
                " WHERE id = ANY (string_to_array($1, ' ')::bigint[])",
                cli_text(ids->str + 1));

    PGresult *result = cli_try_changes(connection, all, *count);

    cli_end(connection);
    return result;
}

static PGresult *find_and_try_moves(cli_connection *connection, const cli_inventory *inventory,
                                    bool will_prune, size_t *count) {
    g_autoptr(GArray) departed = new_ends(), arrived = new_ends();
    g_autoptr(GHashTable) with_digest = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) without = g_hash_table_new(g_int64_hash, g_int64_equal);
    pairing self = {departed, arrived, with_digest, without};

    list_ends(&self, inventory, will_prune);
    pair_by(&self, UNTOUCHED, false);
    identify_ends(connection, &self);
    for (sign wanted = INODE; wanted < SIGNS; wanted++) {
        pair_by(&self, wanted, false);
        pair_by(&self, wanted, true);
    }
    settle_blocked_moves(connection, &self);
    return try_moves(connection, departed, count);
}

size_t cli_follow_moves(cli_connection *connection, cli_inventory *inventory, bool will_prune) {
    const cli_listing *listing = inventory->listing;

    for (int tries = 1;; tries++) {
        size_t count;
        g_autoptr(PGresult) result = find_and_try_moves(connection, inventory, will_prune, &count);

        if (count == 0)
            return 0;
        if (tries == MOST_TRIES || !cli_failed_with(result, "23505"))
            cli_require(result);
        cli_clear_inventory(inventory);
        *inventory = cli_take_inventory(connection, listing);
        if (cli_succeeded(result))
            return count;
    }
}
