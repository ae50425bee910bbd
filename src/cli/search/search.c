/* rbir search: the queries and what they print. */
#include "cli/search/search.h"

#include <math.h>

#include "cli/search/answer.h"
#include "cli/output/page.h"
#include "cli/db/copies.h"
#include "cli/files/image_file.h"
#include "cli/output/json.h"
#include "cli/base/path.h"

/* Each is a format for the limit, which the planner must see, and is sorted once more for ties. */
#define NEAREST_SQL(signature)                                                                     \
    "SELECT * FROM (SELECT " CLI_ROW_COLUMNS ", " signature " <-> $1::bitsignature AS distance, 0" \
    " FROM {table} ORDER BY distance LIMIT %d) nearest ORDER BY distance, path_bytes"

/* clang-format off */
#define COPIES_SQL                                                                                 \
    "SELECT * FROM (SELECT " CLI_ROW_COLUMNS ", distance, image_correlation(thumbnail,"            \
    "  (SELECT image_thumbnail($1, " CLI_THUMBNAIL_SIZE "))) AS correlation"                       \
    " FROM (SELECT id, min(copy_sig <-> variant) AS distance"                                      \
    "  FROM copy_variants($1) variant"                                                             \
    "  JOIN {table} ON emd_within(copy_sig, variant, " G_STRINGIFY(CLI_COPY_RADIUS) ")"            \
    "  GROUP BY id) proposed JOIN {table} USING (id)"                                              \
    " ORDER BY distance, path_bytes OFFSET 0) checked"                                             \
    " WHERE correlation >= " G_STRINGIFY(CLI_COPY_CORRELATION) " LIMIT %d"
/* clang-format on */

static PGresult *require_readable(PGresult *result, const cli_options *options) {
    if (cli_image_was_at_fault(result))
        cli_fail_path(CLI_UNREADABLE, options->operands[0], cli_error_of(result));
    return cli_require(result);
}

static PGresult *signature_of_colors(cli_connection *connection, const GArray *colors) {
    g_autoptr(GString) codes = g_string_new(NULL);
    g_autoptr(GString) weights = g_string_new(NULL);

    for (guint i = 0; i < colors->len; i++) {
        g_string_append_printf(codes, ",%s", g_array_index(colors, cli_color, i).code);
        g_string_append_printf(weights, ",%g", g_array_index(colors, cli_color, i).weight);
    }
    return CLI_QUERY(connection,
                     "SELECT color_signature(string_to_array($1, ','),"
                     " string_to_array($2, ',')::float8[])",
                     cli_text(codes->str + 1), cli_text(weights->str + 1));
}

static PGresult *signature_of_image(cli_connection *connection, const cli_answer *answer) {
    if (answer->region)
        return CLI_TRY(connection, "SELECT extract_region_signature($1, $2)",
                       cli_bytes(answer->image), cli_text(answer->region));
    return CLI_TRY(connection, "SELECT extract_signature($1)", cli_bytes(answer->image));
}

static PGresult *find_nearest(cli_connection *connection, const cli_options *options,
                              cli_answer *answer) {
    g_autoptr(PGresult) signature =
        options->colors ? signature_of_colors(connection, options->colors)
                        : require_readable(signature_of_image(connection, answer), options);
    g_autofree char *sql = g_strdup_printf(
        options->colors ? NEAREST_SQL("color_signature(sig)") : NEAREST_SQL("sig"), options->limit);

    answer->signature = g_strdup(PQgetvalue(signature, 0, 0));
    return CLI_QUERY(connection, sql, cli_text(answer->signature));
}

static PGresult *find_copies(cli_connection *connection, const cli_options *options,
                             const cli_answer *answer) {
    g_autofree char *sql = g_strdup_printf(COPIES_SQL, options->limit);

    return require_readable(CLI_TRY(connection, sql, cli_bytes(answer->image)), options);
}

static void print_lines(const GArray *hits) {
    for (guint i = 0; i < hits->len; i++) {
        const cli_hit *hit = &g_array_index(hits, cli_hit, i);
        g_autofree char *line = cli_path_as_line(hit->row.file.path);

        printf("%.6f\t%s\n", hit->distance, line);
    }
}

static void print_json(const GArray *hits, bool with_correlation) {
    json_auto_t *list = json_array();

    for (guint i = 0; i < hits->len; i++) {
        const cli_hit *hit = &g_array_index(hits, cli_hit, i);
        json_t *object = cli_json_of_row(&hit->row);

        json_object_set_new(object, "distance", json_real(hit->distance));
        if (with_correlation)
            json_object_set_new(object, "correlation", json_real(hit->correlation));
        json_array_append_new(list, object);
    }
    cli_print_json(list);
}

static void clear_hit(void *hit) {
    g_free(((cli_hit *)hit)->row.file.path);
}

static cli_options given;

static cli_status run(G_GNUC_UNUSED char **operands) {
    g_autoptr(cli_connection) connection = cli_connect();
    const cli_options *options = &given;
    const cli_region *region = &options->region;
    g_auto(cli_image_file) file = {0};
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(cli_hit));
    cli_answer answer = {.hits = hits};

    if (!options->colors) {
        char *reason = cli_read_image_file(options->operands[0], &file);

        if (reason)
            cli_fail_path(CLI_UNREADABLE, options->operands[0], reason);
        answer.image = cli_readable_bytes(&file);
    }
    if (region->width > 0)
        answer.region = g_strdup_printf("(%d,%d),(%d,%d)", region->x, region->y,
                                        region->x + region->width, region->y + region->height);
    cli_open_table(connection, false);

    g_autoptr(PGresult) rows = options->copies ? find_copies(connection, options, &answer)
                                               : find_nearest(connection, options, &answer);

    g_array_set_clear_func(hits, clear_hit);
    for (int i = 0; i < PQntuples(rows); i++) {
        cli_hit hit = {cli_get_row(rows, i), cli_get_double(rows, i, CLI_AFTER_ROW),
                       cli_get_double(rows, i, CLI_AFTER_ROW + 1)};

        g_array_append_val(hits, hit);
    }
    if (options->json)
        print_json(hits, options->copies);
    else
        print_lines(hits);
    if (options->html)
        cli_write_search_page(connection, options, &answer);
    g_free(answer.region);
    g_free(answer.signature);
    return CLI_DONE;
}

static void parse_region(const char *text) {
    const int farthest = 1 << 28;
    g_auto(GStrv) parts = g_strsplit(text, ",", 0);

    if (g_strv_length(parts) != 4)
        cli_fail(CLI_USAGE, "--region takes X,Y,WIDTH,HEIGHT, as in 40,10,200,150");
    given.region =
        (cli_region){cli_parse_integer("X of --region", g_strstrip(parts[0]), -farthest, farthest),
                     cli_parse_integer("Y of --region", g_strstrip(parts[1]), -farthest, farthest),
                     cli_parse_integer("WIDTH of --region", g_strstrip(parts[2]), 1, farthest),
                     cli_parse_integer("HEIGHT of --region", g_strstrip(parts[3]), 1, farthest)};
}

static void add_color(const char *text) {
    cli_color color = {.weight = 1};
    /* An unquoted # starts a comment in the shell, so it may be left out. */
    const char *digits = text + (text[0] == '#');

    if (!g_regex_match_simple("^[[:xdigit:]]{6}(:[0-9]*\\.?[0-9]+)?\\z", digits, G_REGEX_RAW, 0))
        cli_fail(CLI_USAGE, "--color takes '#RRGGBB' or '#RRGGBB:WEIGHT', not \"%s\"", text);
    snprintf(color.code, sizeof color.code, "#%.6s", digits);
    if (digits[6])
        color.weight = g_ascii_strtod(digits + 7, NULL);
    if (color.weight == 0 || isinf(color.weight))
        cli_fail(CLI_USAGE, "the weight of a color must be above 0 and finite");
    if (!given.colors)
        given.colors = g_array_new(false, false, sizeof color);
    g_array_append_val(given.colors, color);
}

static void parse_limit(const char *text) {
    given.limit = cli_parse_integer("--limit", text, 1, G_MAXINT);
}

static void check(char **operands) {
    if (given.copies + (given.colors != NULL) + (given.region.width > 0) > 1)
        cli_fail(CLI_USAGE, "give only one of --copies, --color and --region");
    if (g_strv_length(operands) != (given.colors ? 0 : 1))
        cli_fail(CLI_USAGE, "search needs either one image or --color");
    if (given.html)
        cli_check_page_path(given.html);
    if (given.limit == 0)
        given.limit = given.copies ? G_MAXINT : 10;
    given.operands = operands;
}

static const cli_option search_options[] = {
    {"copies", .help = "find only edited copies of the image", .flag = &given.copies},
    {"color", 0, "#RRGGBB[:W]", "search by color; repeat it for a mix, with weights",
     .parse = add_color},
    {"region", 0, "X,Y,W,H", "search by this part of the upright image, in pixels",
     .parse = parse_region},
    {"limit", 'n', "N", "print at most N images (default: 10, or every copy)",
     .parse = parse_limit},
    {"json", .help = "print JSON", .flag = &given.json},
    {"html", 0, "FILE", "also write a page with previews", .text = &given.html},
    {0},
};

const cli_command cli_search_command = {
    "search",
    "  rbir search [OPTION]... IMAGE      print distance and path, nearest first\n"
    "  rbir search [OPTION]... --color '#RRGGBB'\n",
    search_options, check, run};
