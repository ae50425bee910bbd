/* rbir search: its options, and what it prints. */
#include "cli/search/search.h"

#include <math.h>

#include "cli/base/path.h"
#include "cli/output/json.h"
#include "cli/output/page.h"
#include "cli/search/page.h"

#define DEFAULT_LIMIT 10

static struct {
    bool copies, contains, json;
    const char *html;
    rbir_box region;
} options;

static cli_request request;

static void print_lines(const GArray *hits) {
    for (guint i = 0; i < hits->len; i++) {
        const cli_hit *hit = &g_array_index(hits, cli_hit, i);
        g_autofree char *line = cli_path_as_line(hit->row.file.path);

        printf("%.6f\t%s%s\n", hit->distance, line, hit->is_gone ? "\tgone" : "");
    }
}

static json_t *json_of_box(rbir_box box) {
    return json_pack("{si si si si}", "x", box.left, "y", box.top, "width", box.right - box.left,
                     "height", box.bottom - box.top);
}

static void print_json(const GArray *hits) {
    json_auto_t *list = json_array();

    for (guint i = 0; i < hits->len; i++) {
        const cli_hit *hit = &g_array_index(hits, cli_hit, i);
        json_t *object = cli_json_of_row(&hit->row);

        json_object_set_new(object, "distance", json_real(hit->distance));
        if (request.kind == CLI_COPIES)
            json_object_set_new(object, "correlation", json_real(hit->correlation));
        if (hit->part.is_shared)
            json_object_update_new(object, json_pack("{si sb so so}", "matches", hit->part.matches,
                                                     "mirrored", hit->part.mirrored, "box",
                                                     json_of_box(hit->part.b_box), "query_box",
                                                     json_of_box(hit->part.a_box)));
        if (hit->is_gone)
            json_object_set_new(object, "gone", json_true());
        json_array_append_new(list, object);
    }
    cli_print_json(list);
}

static cli_status run(G_GNUC_UNUSED char **operands) {
    g_autoptr(cli_connection) connection = cli_connect();

    if (request.path)
        cli_read_query(&request);
    cli_open_table(connection, false);

    g_autoptr(GArray) hits = cli_find_hits(connection, &request);

    if (options.html)
        cli_write_search_page(connection, options.html, &request, hits);
    if (options.json)
        print_json(hits);
    else
        print_lines(hits);
    cli_clear_request(&request);
    return CLI_DONE;
}

static void parse_region(const char *text) {
    const int farthest = 1 << 28;
    g_auto(GStrv) parts = g_strsplit(text, ",", 0);

    if (g_strv_length(parts) != 4)
        cli_fail(CLI_USAGE, "--region takes X,Y,WIDTH,HEIGHT, as in 40,10,200,150");

    int x = cli_parse_integer("X of --region", g_strstrip(parts[0]), -farthest, farthest);
    int y = cli_parse_integer("Y of --region", g_strstrip(parts[1]), -farthest, farthest);
    int width = cli_parse_integer("WIDTH of --region", g_strstrip(parts[2]), 1, farthest);
    int height = cli_parse_integer("HEIGHT of --region", g_strstrip(parts[3]), 1, farthest);

    options.region = (rbir_box){x, y, x + width, y + height};
    request.region = &options.region;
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
    if (!request.colors)
        request.colors = g_array_new(false, false, sizeof color);
    g_array_append_val(request.colors, color);
}

static void parse_limit(const char *text) {
    request.limit = cli_parse_integer("--limit", text, 1, G_MAXINT);
}

static void parse_least_percent(const char *text) {
    request.least_percent = cli_parse_integer("--at-least", text, 1, 100);
}

static void check(char **operands) {
    if (options.copies + options.contains + (request.colors != NULL) > 1)
        cli_fail(CLI_USAGE, "give only one of --copies, --contains and --color");
    if (!request.colors && (request.is_of_subject || request.least_percent > 0))
        cli_fail(CLI_USAGE, "--subject and --at-least go with --color");
    if (request.colors && request.region)
        cli_fail(CLI_USAGE, "--region needs an image, not --color");
    if (g_strv_length(operands) != (request.colors ? 0 : 1))
        cli_fail(CLI_USAGE, "search needs either one image or --color");
    if (options.html)
        cli_check_page_path(options.html);
    request.kind = request.colors     ? CLI_BY_COLOR
                   : options.copies   ? CLI_COPIES
                   : options.contains ? CLI_CONTAINS
                                      : CLI_SIMILAR;
    request.path = operands[0];
    if (request.limit == 0)
        request.limit = options.copies || options.contains ? G_MAXINT : DEFAULT_LIMIT;
}

static const cli_option search_options[] = {
    {"copies", .help = "find only copies of the image, or of parts of it", .flag = &options.copies},
    {"contains", .help = "find the pictures that hold the image, such as a logo",
     .flag = &options.contains},
    {"color", 0, "#RRGGBB[:W]", "search by color; repeat it for a mix, with weights",
     .parse = add_color},
    {"subject", .help = "with --color, leave out plain backgrounds",
     .flag = &request.is_of_subject},
    {"at-least", 0, "PERCENT", "with --color, each color must cover so much",
     .parse = parse_least_percent},
    {"region", 0, "X,Y,W,H", "search by this part of the upright image, in pixels",
     .parse = parse_region},
    {"limit", 'n', "N", "print at most N (default: 10; all with --copies, --contains)",
     .parse = parse_limit},
    {"json", .help = "print JSON", .flag = &options.json},
    {"html", 0, "FILE", "also write a page with previews", .text = &options.html},
    {0},
};

const cli_command cli_search_command = {
    "search",
    "  rbir search [OPTION]... IMAGE      print distance and path, best first\n"
    "  rbir search [OPTION]... --color '#RRGGBB'\n",
    search_options, check, run};
