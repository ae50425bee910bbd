/* The queries of rbir search. The image itself never goes to the server. */
#include "cli/search/hits.h"

#include "cli/base/parallel.h"
#include "cli/db/copies.h"
#include "cli/db/extension.h"
#include "cli/files/description.h"
#include "scheme/copy/copy.h"
#include "scheme/copy/correlation/correlation.h"

/* Sorted once more, for ties. */
#define NEAREST_SQL(signature, query)                                                              \
    "SELECT * FROM (SELECT " CLI_ROW_COLUMNS ", " signature " <-> " query " AS distance"           \
    " FROM {table} t WHERE {problem} IS NULL ORDER BY distance LIMIT $1) nearest"                  \
    " ORDER BY distance, path_bytes"

static void clear_hit(void *hit) {
    g_free(((cli_hit *)hit)->row.file.path);
}

static void add_hits(GArray *hits, const PGresult *rows) {
    for (int i = 0; i < PQntuples(rows); i++) {
        cli_hit hit = {cli_get_row(rows, i), .distance = cli_get_double(rows, i, CLI_AFTER_ROW)};

        g_array_append_val(hits, hit);
    }
}

static void find_by_color(cli_connection *connection, const cli_request *request, GArray *hits) {
    g_autoptr(GString) codes = g_string_new(NULL);
    g_autoptr(GString) weights = g_string_new(NULL);

    for (guint i = 0; i < request->colors->len; i++) {
        const cli_color *color = &g_array_index(request->colors, cli_color, i);

        g_string_append_printf(codes, ",%s", color->code);
        g_string_append_printf(weights, ",%g", color->weight);
    }

    g_autoptr(PGresult) signature = CLI_QUERY(
        connection,
        "SELECT color_signature(string_to_array($1, ','), string_to_array($2, ',')::float8[])",
        cli_text(codes->str + 1), cli_text(weights->str + 1));
    g_autoptr(PGresult) rows =
        CLI_QUERY(connection, NEAREST_SQL("color_signature(sig)", "$2::bitsignature"),
                  cli_integer(request->limit), cli_text(PQgetvalue(signature, 0, 0)));

    add_hits(hits, rows);
}

static void find_similar(cli_connection *connection, const cli_request *request, GArray *hits) {
    g_autoptr(GBytes) signature = cli_signature_of(&rbir_photo_scheme, &request->picture);
    g_autoptr(PGresult) rows = CLI_QUERY(connection, NEAREST_SQL("sig", "$2::bitsignature"),
                                         cli_integer(request->limit), cli_bytes(signature));

    add_hits(hits, rows);
}

static GBytes *variants_of(cli_connection *connection, const rbir_picture *picture) {
    uint8_t bits[RBIR_MAX_COPY_VARIANTS][RBIR_COPY_BYTES];
    cli_value values[RBIR_MAX_COPY_VARIANTS];
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    int count = rbir_copy_variants(picture, cli_workspace(rbir_copy_scheme.workspace_bytes), bits);

    for (int i = 0; i < count; i++) {
        g_ptr_array_add(variants, cli_signature_from_bits(&rbir_copy_scheme, bits[i]));
        values[i] = cli_bytes(variants->pdata[i]);
    }
    return cli_array_of(cli_type_named(connection, "bitsignature"), values, count, 1);
}

typedef struct confirming {
    rbir_picture query;
    const PGresult *rows;
    GArray *hits;
} confirming;

static bool read_picture(GBytes *jpeg, rbir_picture *picture) {
    rbir_reading reading = cli_reading_of(&(cli_image_file){.original = jpeg});

    return rbir_read_picture(&reading, NULL, picture) == RBIR_OK;
}

static void correlate(size_t number, void *context) {
    const confirming *self = context;
    g_autoptr(GBytes) thumbnail = cli_get_bytes(self->rows, (int)number, CLI_AFTER_ROW + 1);
    rbir_picture picture;

    if (read_picture(thumbnail, &picture))
        g_array_index(self->hits, cli_hit, number).correlation = rbir_correlation(
            &picture, &self->query, cli_workspace(rbir_correlation_workspace_bytes));
}

static void find_copies(cli_connection *connection, const cli_request *request, GArray *hits) {
    g_autoptr(GBytes) variants = variants_of(connection, &request->picture);
    /* clang-format off */
    g_autoptr(PGresult) rows = CLI_QUERY(connection,
        "SELECT " CLI_ROW_COLUMNS ", near.distance, thumbnail"
        " FROM (SELECT id, min(copy_sig <-> query.variant) AS distance"
        "  FROM unnest($1::bitsignature[]) query (variant) JOIN {table} t"
        "  ON emd_within(copy_sig, query.variant, " G_STRINGIFY(CLI_COPY_RADIUS) ") GROUP BY id) near"
        " JOIN {table} t USING (id) WHERE {problem} IS NULL ORDER BY distance, path_bytes",
        cli_bytes(variants));
    /* clang-format on */
    confirming self = {request->picture, rows, hits};

    /* Like is compared with like. */
    if (!request->region)
        read_picture(request->thumbnail, &self.query);
    add_hits(hits, rows);
    cli_run_parallel(NULL, hits->len, correlate, &self);
    for (guint i = hits->len; i-- > 0;)
        if (g_array_index(hits, cli_hit, i).correlation < CLI_COPY_CORRELATION)
            g_array_remove_index(hits, i);
}

/* Another machine's file is looked for only if its folder is here too. */
static bool is_gone(const cli_row *row) {
    g_autofree char *folder = g_path_get_dirname(row->file.path);

    return cli_look_for(&row->file) == CLI_FILE_GONE &&
           (!row->is_of_other_host || g_file_test(folder, G_FILE_TEST_IS_DIR));
}

GArray *cli_find_hits(cli_connection *connection, const cli_request *request) {
    GArray *hits = g_array_new(false, false, sizeof(cli_hit));

    g_array_set_clear_func(hits, clear_hit);
    if (request->kind == CLI_BY_COLOR)
        find_by_color(connection, request, hits);
    else if (request->kind == CLI_COPIES)
        find_copies(connection, request, hits);
    else
        find_similar(connection, request, hits);
    g_array_set_size(hits, MIN(hits->len, (guint)request->limit));
    for (guint i = 0; i < hits->len; i++)
        g_array_index(hits, cli_hit, i).is_gone = is_gone(&g_array_index(hits, cli_hit, i).row);
    return hits;
}
