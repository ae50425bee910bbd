/* The queries of rbir search. The image itself never goes to the server. */
#include "cli/search/hits.h"

#include "cli/base/parallel.h"
#include "cli/base/path.h"
#include "cli/db/copies.h"
#include "cli/db/extension.h"
#include "cli/files/description.h"
#include "scheme/copy/copy.h"
#include "scheme/copy/correlation/correlation.h"

/* Sorted once more, for ties. */
#define NEAREST_SQL(signature, query, condition)                                                   \
    "SELECT * FROM (SELECT " CLI_ROW_COLUMNS ", " signature " <-> " query " AS distance"           \
    " FROM {table} t WHERE {problem} IS NULL" condition " ORDER BY distance LIMIT $1) nearest"     \
    " ORDER BY distance, path_bytes"

/*
 * The share of a picture's area that a shared part must cover. Different photos with one logo or
 * date stamp share a part too, but it is small in both. That of a copy covers 0.4 or more.
 */
#define VIEW_SHARE "0.15"
#define COPY_SHARE "0.25"
#define CONTAINED_SHARE "0.15"

#define IN_QUERY "area(m.a_box) / $4::bigint"
#define IN_EITHER "greatest(" IN_QUERY ", area(m.b_box) / width / height)"

/* The distance may use $2. The corners of a box come lower right first. */
#define SHARED_SQL(distance, thumbnail, condition, order)                                          \
    "SELECT " CLI_ROW_COLUMNS ", " distance " AS distance, " thumbnail ", m.matches, m.mirrored,"  \
    " (m.a_box[1])[0], (m.a_box[1])[1], (m.a_box[0])[0], (m.a_box[0])[1],"                         \
    " (m.b_box[1])[0], (m.b_box[1])[1], (m.b_box[0])[0], (m.b_box[0])[1]"                          \
    " FROM {table} t, match_regions($3::regionset, {regions}) m"                                   \
    " WHERE {regions} && $3 AND {problem} IS NULL AND " condition " ORDER BY " order               \
    ", path_bytes LIMIT $1"

/* What may follow a row's own columns. */
enum { DISTANCE = CLI_AFTER_ROW, THUMBNAIL, MATCHES, MIRRORED, A_BOX, B_BOX = A_BOX + 4 };

static void clear_hit(void *hit) {
    g_free(((cli_hit *)hit)->row.file.path);
    g_bytes_unref(((cli_hit *)hit)->thumbnail);
}

static rbir_box get_box(const PGresult *rows, int row, int column) {
    return (rbir_box){(int32_t)cli_get_integer(rows, row, column),
                      (int32_t)cli_get_integer(rows, row, column + 1),
                      (int32_t)cli_get_integer(rows, row, column + 2),
                      (int32_t)cli_get_integer(rows, row, column + 3)};
}

/* Adds the rows that are not among the hits yet. */
static void add_hits(GArray *hits, const PGresult *rows) {
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

    for (guint i = 0; i < hits->len; i++)
        g_hash_table_add(ids, g_memdup2(&g_array_index(hits, cli_hit, i).row.id, sizeof(gint64)));
    for (int i = 0; i < PQntuples(rows); i++) {
        if (g_hash_table_contains(ids, &(gint64){cli_get_integer(rows, i, 0)}))
            continue;

        cli_hit hit = {cli_get_row(rows, i), .distance = cli_get_double(rows, i, DISTANCE)};

        if (PQnfields(rows) > THUMBNAIL)
            hit.thumbnail = cli_get_bytes(rows, i, THUMBNAIL);
        if (PQnfields(rows) > MATCHES)
            hit.part = (rbir_shared_part){true, cli_get_boolean(rows, i, MIRRORED),
                                          (int)cli_get_integer(rows, i, MATCHES),
                                          get_box(rows, i, A_BOX), get_box(rows, i, B_BOX)};
        g_array_append_val(hits, hit);
    }
}

static void add_shared(cli_connection *connection, const cli_request *request, const char *sql,
                       GBytes *signatures, GArray *hits) {
    if (!cli_has_regions(connection))
        return;

    g_autoptr(PGresult) rows =
        CLI_QUERY(connection, sql, cli_integer(request->limit), cli_bytes(signatures),
                  cli_bytes(request->regions),
                  cli_integer((gint64)request->picture.width * request->picture.height));

    add_hits(hits, rows);
}

static int compare_nearest_first(const void *a, const void *b) {
    const cli_hit *first = a, *second = b;

    if (first->distance != second->distance)
        return first->distance < second->distance ? -1 : 1;
    return strcmp(first->row.file.path, second->row.file.path);
}

/* The picture itself may be too plain to have regions. */
static int compare_views_first(const void *a, const void *b) {
    const cli_hit *first = a, *second = b;
    int order = (second->part.is_shared || second->distance == 0) -
                (first->part.is_shared || first->distance == 0);

    return order ? order : compare_nearest_first(a, b);
}

static void find_by_color(cli_connection *connection, const cli_request *request, GArray *hits) {
    g_autoptr(GString) codes = g_string_new(NULL);
    g_autoptr(GString) weights = g_string_new(NULL);
    g_autoptr(GString) condition = g_string_new(NULL);
    const char *colors = request->is_of_subject ? "{subject_colors}" : "color_signature(sig)";

    if ((request->is_of_subject || request->least_percent > 0) && !cli_has_regions(connection))
        cli_fail(CLI_FAILED, "table %s is of rbir 0.1.0\nRun \"rbir load\" once to update it.",
                 connection->table);
    if (request->is_of_subject)
        g_string_append(condition, " AND {subject_colors} IS NOT NULL");
    for (guint i = 0; i < request->colors->len; i++) {
        const cli_color *color = &g_array_index(request->colors, cli_color, i);

        g_string_append_printf(codes, ",%s", color->code);
        g_string_append_printf(weights, ",%g", color->weight);
        /* A code has only hexadecimal digits. */
        if (request->least_percent > 0)
            g_string_append_printf(condition, " AND color_share(%s, '%s') >= %d / 100.0", colors,
                                   color->code, request->least_percent);
    }

    g_autoptr(PGresult) signature = CLI_QUERY(
        connection,
        "SELECT color_signature(string_to_array($1, ','), string_to_array($2, ',')::float8[])",
        cli_text(codes->str + 1), cli_text(weights->str + 1));
    g_autofree char *sql =
        g_strdup_printf(NEAREST_SQL("%s", "$2::bitsignature", "%s"), colors, condition->str);
    g_autoptr(PGresult) rows = CLI_QUERY(connection, sql, cli_integer(request->limit),
                                         cli_text(PQgetvalue(signature, 0, 0)));

    add_hits(hits, rows);
}

static void find_similar(cli_connection *connection, const cli_request *request, GArray *hits) {
    g_autoptr(GBytes) signature = cli_signature_of(&rbir_photo_scheme, &request->picture);
    g_autoptr(PGresult) rows = CLI_QUERY(connection, NEAREST_SQL("sig", "$2::bitsignature", ""),
                                         cli_integer(request->limit), cli_bytes(signature));

    add_shared(
        connection, request,
        SHARED_SQL("sig <-> $2::bitsignature", "NULL", IN_EITHER " >= " VIEW_SHARE, "distance"),
        signature, hits);
    add_hits(hits, rows);
    g_array_sort(hits, compare_views_first);
}

static void find_containing(cli_connection *connection, const cli_request *request, GArray *hits) {
    g_autoptr(GBytes) signature = cli_signature_of(&rbir_photo_scheme, &request->picture);

    if (!cli_has_regions(connection))
        cli_fail(CLI_FAILED, "table %s has no regions yet\nRun \"rbir load\" once to add them.",
                 connection->table);
    if (g_bytes_get_size(request->regions) == RBIR_REGIONSET_BYTES(0))
        cli_note_path(request->path, "too plain or too small to be recognized in other pictures");
    add_shared(connection, request,
               SHARED_SQL("sig <-> $2::bitsignature", "NULL", IN_QUERY " >= " CONTAINED_SHARE,
                          "m.matches DESC"),
               signature, hits);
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
    GArray *hits;
} confirming;

static bool read_picture(GBytes *jpeg, rbir_picture *picture) {
    rbir_reading reading = cli_reading_of(&(cli_image_file){.original = jpeg});

    return rbir_read_picture(&reading, NULL, picture) == RBIR_OK;
}

static void correlate(size_t number, void *context) {
    const confirming *self = context;
    cli_hit *hit = &g_array_index(self->hits, cli_hit, number);
    rbir_picture picture;

    if (read_picture(hit->thumbnail, &picture))
        hit->correlation = rbir_correlation(&picture, &self->query,
                                            cli_workspace(rbir_correlation_workspace_bytes));
}

/* Regions find any part of a picture. Scheme copy finds pictures too flat or small to have any. */
static void find_copies(cli_connection *connection, const cli_request *request, GArray *hits) {
    g_autoptr(GBytes) variants = variants_of(connection, &request->picture);
    /* clang-format off */
    g_autoptr(PGresult) rows = CLI_QUERY(connection,
        "SELECT " CLI_ROW_COLUMNS ", near.distance, thumbnail"
        " FROM (SELECT id, min(copy_sig <-> query.variant) AS distance"
        "  FROM unnest($1::bitsignature[]) query (variant) JOIN {table} t"
        "  ON emd_within(copy_sig, query.variant, " G_STRINGIFY(CLI_COPY_RADIUS) ") GROUP BY id) near"
        " JOIN {table} t USING (id) WHERE {problem} IS NULL",
        cli_bytes(variants));
    /* clang-format on */
    confirming self = {request->picture, hits};

    /* Like is compared with like. */
    if (!request->region)
        read_picture(request->thumbnail, &self.query);
    add_shared(connection, request,
               SHARED_SQL("(SELECT min(copy_sig <-> query.variant) FROM unnest($2::bitsignature[]) "
                          "query (variant))",
                          "thumbnail", IN_EITHER " >= " COPY_SHARE, "distance"),
               variants, hits);
    add_hits(hits, rows);
    cli_run_parallel(NULL, hits->len, correlate, &self);
    for (guint i = hits->len; i-- > 0;) {
        const cli_hit *hit = &g_array_index(hits, cli_hit, i);

        if (!hit->part.is_shared && hit->correlation < CLI_COPY_CORRELATION)
            g_array_remove_index_fast(hits, i);
    }
    g_array_sort(hits, compare_nearest_first);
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
    else if (request->kind == CLI_CONTAINS)
        find_containing(connection, request, hits);
    else
        find_similar(connection, request, hits);
    g_array_set_size(hits, MIN(hits->len, (guint)request->limit));
    for (guint i = 0; i < hits->len; i++)
        g_array_index(hits, cli_hit, i).is_gone = is_gone(&g_array_index(hits, cli_hit, i).row);
    return hits;
}
