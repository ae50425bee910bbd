/*
 * Proposes pairs of pictures. Each picture proposes only its nearest few, so that the pairs grow
 * in step with the table even where all signatures are near, as those of flat images are.
 */
#include "cli/duplicates/pictures.h"

#include "cli/db/copies.h"
#include "cli/db/workers.h"

/* A format for the limit, which the planner must see. */
/* clang-format off */
#define NEAREST_SQL(column, radius)                                                                \
    "SELECT near.id FROM {table} own,"                                                             \
    " LATERAL (SELECT id, " column " <-> own." column " AS distance FROM {table} t"                  \
    "  WHERE emd_within(" column ", own." column ", " G_STRINGIFY(radius) ")"                      \
    "  ORDER BY distance LIMIT %zu) near"                                                          \
    " WHERE own.id = $1 ORDER BY near.distance, near.id"
/* clang-format on */

#define MOST_BY_COPY 12
#define MOST_BY_PHOTO 4

typedef struct proposing {
    cli_pictures pictures;
    GHashTable *by_id; /* of every row, to its picture */
} proposing;

int cli_compare_larger_first(const void *a, const void *b) {
    const void *first = *(const void *const *)a, *second = *(const void *const *)b;

    return (first > second) - (first < second);
}

static void read_pictures(cli_connection *connection, proposing *self) {
    g_autoptr(GHashTable) by_thumbnail = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(PGresult) result =
        CLI_QUERY(connection, "SELECT " CLI_ROW_COLUMNS ", sha256(thumbnail) FROM {table} t"
                              " WHERE {problem} IS NULL"
                              " ORDER BY width::bigint * height DESC, file_size DESC, path_bytes");
    cli_pictures *pictures = &self->pictures;

    pictures->row_count = PQntuples(result);
    pictures->rows = g_new(cli_row, pictures->row_count);
    pictures->all = g_new(cli_picture, pictures->row_count);
    for (int i = 0; i < PQntuples(result); i++) {
        char *digest = PQgetvalue(result, i, CLI_AFTER_ROW);
        cli_picture *picture = g_hash_table_lookup(by_thumbnail, digest);
        cli_row *row = &pictures->rows[i];

        *row = cli_get_row(result, i);
        if (!picture) {
            picture = &pictures->all[pictures->count++];
            *picture = (cli_picture){.rows = g_ptr_array_new(),
                                     .id = row->id,
                                     .neighbors = g_ptr_array_new(),
                                     .root = picture};
            g_hash_table_insert(by_thumbnail, digest, picture);
        }
        g_ptr_array_add(picture->rows, row);
        g_hash_table_insert(self->by_id, &row->id, picture);
    }
}

/* Adds the nearest other pictures, up to that many, to the neighbors. */
static void propose_nearest(cli_connection *connection, const proposing *self, cli_picture *picture,
                            bool by_photo, guint most) {
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);

    /* The many rows of one picture must not hide the other pictures. */
    for (size_t limit = 2 * most; g_hash_table_size(found) < most; limit *= 8) {
        g_autofree char *sql = g_strdup_printf(by_photo ? NEAREST_SQL("sig", CLI_STRETCH_RADIUS)
                                                        : NEAREST_SQL("copy_sig", CLI_COPY_RADIUS),
                                               limit);
        g_autoptr(PGresult) result = CLI_QUERY(connection, sql, cli_integer(picture->id));

        for (int i = 0; i < PQntuples(result) && g_hash_table_size(found) < most; i++) {
            gint64 id = cli_get_integer(result, i, 0);
            cli_picture *other = g_hash_table_lookup(self->by_id, &id);

            if (other && other != picture && g_hash_table_add(found, other))
                g_ptr_array_add(picture->neighbors, other);
        }
        if ((size_t)PQntuples(result) < limit)
            break;
    }
}

static void propose(cli_connection *connection, size_t number, void *context) {
    const proposing *self = context;

    propose_nearest(connection, self, &self->pictures.all[number], false, MOST_BY_COPY);
    propose_nearest(connection, self, &self->pictures.all[number], true, MOST_BY_PHOTO);
}

static void sort_without_repeats(GPtrArray *pictures) {
    guint kept = 0;

    g_ptr_array_sort(pictures, cli_compare_larger_first);
    for (guint i = 0; i < pictures->len; i++)
        if (kept == 0 || pictures->pdata[i] != pictures->pdata[kept - 1])
            pictures->pdata[kept++] = pictures->pdata[i];
    g_ptr_array_set_size(pictures, (int)kept);
}

/* A pair counts whichever of its pictures proposed it. */
static void make_mutual(const cli_pictures *pictures) {
    g_autofree guint *proposed = g_new(guint, pictures->count);

    for (size_t i = 0; i < pictures->count; i++)
        proposed[i] = pictures->all[i].neighbors->len;
    for (size_t i = 0; i < pictures->count; i++)
        for (guint j = 0; j < proposed[i]; j++) {
            cli_picture *other = pictures->all[i].neighbors->pdata[j];

            g_ptr_array_add(other->neighbors, &pictures->all[i]);
        }
    for (size_t i = 0; i < pictures->count; i++)
        sort_without_repeats(pictures->all[i].neighbors);
}

cli_pictures cli_propose_pairs(cli_connection *connection, int jobs) {
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    proposing self = {.by_id = by_id};

    read_pictures(connection, &self);
    cli_run_tasks(connection, jobs,
                  (cli_tasks){"searching", self.pictures.count, propose, &self, NULL});
    make_mutual(&self.pictures);
    return self.pictures;
}

void cli_clear_pictures(cli_pictures *pictures) {
    for (size_t i = 0; i < pictures->row_count; i++)
        g_free(pictures->rows[i].file.path);
    for (size_t i = 0; i < pictures->count; i++) {
        g_ptr_array_unref(pictures->all[i].rows);
        g_ptr_array_unref(pictures->all[i].neighbors);
    }
    g_free(pictures->rows);
    g_free(pictures->all);
}
