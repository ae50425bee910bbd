/* Reads every row's mosaic, and joins those that agree. */
#include "cli/duplicates/candidates.h"

#include "cli/base/parallel.h"
#include "image/image.h"

#define FETCHED_ROWS "10000"
#define ROWS_PER_TASK 1024

enum { ID, WIDTH, HEIGHT, MOSAIC, THUMBNAIL };

typedef struct batch {
    const PGresult *result;
    cli_mosaic *mosaics;
} batch;

/* A row of version 0.1.0 has only its thumbnail. One with neither stays black. */
static void parse_row(size_t number, void *context) {
    const batch *self = context;
    int row = (int)number;
    cli_mosaic *mosaic = &self->mosaics[number];
    g_autoptr(GBytes) cells = cli_get_bytes(self->result, row, MOSAIC);
    g_autoptr(GBytes) thumbnail = cli_get_bytes(self->result, row, THUMBNAIL);

    *mosaic = (cli_mosaic){.id = cli_get_integer(self->result, row, ID),
                           .width = (int)cli_get_integer(self->result, row, WIDTH),
                           .height = (int)cli_get_integer(self->result, row, HEIGHT)};
    if (cells && g_bytes_get_size(cells) == RBIR_MOSAIC_BYTES) {
        memcpy(mosaic->cells, g_bytes_get_data(cells, NULL), RBIR_MOSAIC_BYTES);
    } else if (thumbnail) {
        rbir_reading reading = {.bytes = g_bytes_get_data(thumbnail, NULL),
                                .size = g_bytes_get_size(thumbnail)};
        rbir_picture picture;

        if (rbir_read_picture(&reading, NULL, &picture) == RBIR_OK)
            rbir_make_mosaic(&picture, mosaic->cells);
    }
}

static GArray *read_mosaics(cli_connection *connection) {
    GArray *mosaics = g_array_new(false, false, sizeof(cli_mosaic));

    cli_begin(connection);
    CLI_RUN(connection, "DECLARE mosaics NO SCROLL CURSOR FOR SELECT id, width, height, {mosaic},"
                        " CASE WHEN {mosaic} IS NULL THEN thumbnail END"
                        " FROM {table} t WHERE {problem} IS NULL AND width > 0 AND height > 0");
    for (;;) {
        g_autoptr(PGresult) result = CLI_QUERY(connection, "FETCH " FETCHED_ROWS " FROM mosaics");
        guint start = mosaics->len;

        if (PQntuples(result) == 0)
            break;
        g_array_set_size(mosaics, start + PQntuples(result));
        cli_run_parallel(NULL, PQntuples(result), parse_row,
                         &(batch){result, &g_array_index(mosaics, cli_mosaic, start)});
    }
    cli_end(connection);
    return mosaics;
}

typedef struct sifting {
    GArray *mosaics;
    cli_mosaic_tree *tree;
    bool *has_like;
} sifting;

static void sift(size_t task, void *context) {
    const sifting *self = context;

    for (size_t i = task * ROWS_PER_TASK; i < MIN((task + 1) * ROWS_PER_TASK, self->mosaics->len);
         i++)
        self->has_like[i] =
            cli_has_like_mosaic(self->tree, &g_array_index(self->mosaics, cli_mosaic, i));
}

/* Most pictures are like no other, and that can be found on all threads. */
static void keep_those_with_a_like(GArray *mosaics) {
    cli_mosaic *all = (cli_mosaic *)mosaics->data;
    sifting self = {mosaics, cli_new_mosaic_tree(all, mosaics->len), g_new(bool, mosaics->len)};
    guint kept = 0;

    cli_run_parallel("searching", (mosaics->len + ROWS_PER_TASK - 1) / ROWS_PER_TASK, sift, &self);
    for (guint i = 0; i < mosaics->len; i++)
        if (self.has_like[i])
            all[kept++] = all[i];
    g_array_set_size(mosaics, kept);
    cli_free_mosaic_tree(self.tree);
    g_free(self.has_like);
}

GPtrArray *cli_find_candidates(cli_connection *connection) {
    GPtrArray *sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) mosaics = read_mosaics(connection);

    keep_those_with_a_like(mosaics);

    cli_mosaic *all = (cli_mosaic *)mosaics->data;
    cli_mosaic_tree *tree = cli_new_mosaic_tree(all, mosaics->len);
    g_autofree bool *is_in_set = g_new0(bool, mosaics->len);
    g_autoptr(GPtrArray) taken = g_ptr_array_new();

    for (guint i = 0; i < mosaics->len; i++) {
        if (is_in_set[i])
            continue;

        GArray *set = g_array_new(false, false, sizeof(cli_mosaic));

        g_ptr_array_set_size(taken, 0);
        cli_take_like_mosaics(tree, &all[i], taken);
        for (guint j = 0; j < taken->len; j++) {
            cli_mosaic *mosaic = taken->pdata[j];

            is_in_set[mosaic - all] = true;
            g_array_append_vals(set, mosaic, 1);
            cli_take_like_mosaics(tree, mosaic, taken);
        }
        g_ptr_array_add(sets, set);
    }
    cli_free_mosaic_tree(tree);
    return sets;
}
