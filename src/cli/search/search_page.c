/* The page of rbir search: the query with its regions, and the hits with their distances. */
#include <math.h>

#include "cli/output/page.h"
#include "cli/search/answer.h"

#define QUERY_SIDE 384

/* Okabe and Ito's colors, which the color-blind can tell apart. */
static const char *const facet_colors[] = {"#e69f00", "#d55e00", "#0072b2", "#56b4e9",
                                           "#009e73", "#cc79a7", "#f0e442", "#888888"};

static void write_swatches(FILE *page, const GArray *colors) {
    double total = 0;

    for (guint i = 0; i < colors->len; i++)
        total += g_array_index(colors, cli_color, i).weight;
    fputs("<div class=\"swatches\">", page);
    for (guint i = 0; i < colors->len; i++) {
        const cli_color *color = &g_array_index(colors, cli_color, i);

        fprintf(page, "<div title=\"%s\" style=\"background: %s; width: %.2f%%\"></div>",
                color->code, color->code, 100 * color->weight / total);
    }
    fputs("</div>\n", page);
}

/* A region is a circle in the image squeezed to a square; its radius is along the shorter side. */
static void write_regions(FILE *page, cli_connection *connection, const cli_answer *answer,
                          cli_region part) {
    g_autoptr(PGresult) regions =
        answer->region ? CLI_QUERY(connection, "SELECT x, y, radius FROM feature_regions($1, $2)",
                                   cli_bytes(answer->image), cli_text(answer->region))
                       : CLI_QUERY(connection, "SELECT x, y, radius FROM feature_regions($1)",
                                   cli_bytes(answer->image));
    double stretch = sqrt((double)part.width / part.height);

    fprintf(page, "<g transform=\"scale(%g %g)\">\n", stretch, 1 / stretch);
    for (int i = 0; i < PQntuples(regions); i++)
        fprintf(page, "<circle cx=\"%g\" cy=\"%g\" r=\"%g\"/>\n",
                cli_get_double(regions, i, 0) / stretch, cli_get_double(regions, i, 1) * stretch,
                cli_get_double(regions, i, 2) * MAX(stretch, 1 / stretch));
    fputs("</g>", page);
    if (answer->region)
        fprintf(page, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>", part.x, part.y,
                part.width, part.height);
}

static cli_region searched_part(cli_region region, int width, int height) {
    if (region.width == 0)
        return (cli_region){0, 0, width, height};

    int left = MAX(region.x, 0), top = MAX(region.y, 0);

    return (cli_region){left, top, MIN(region.x + region.width, width) - left,
                        MIN(region.y + region.height, height) - top};
}

static void write_query(FILE *page, cli_connection *connection, const cli_options *options,
                        const cli_answer *answer) {
    g_autoptr(PGresult) image =
        CLI_QUERY(connection, "SELECT image_thumbnail($1, $2), width, height FROM image_info($1)",
                  cli_bytes(answer->image), cli_integer(2 * QUERY_SIDE));
    g_autoptr(GBytes) thumbnail = cli_get_bytes(image, 0, 0);
    int width = (int)cli_get_integer(image, 0, 1), height = (int)cli_get_integer(image, 0, 2);

    fprintf(page, "<figure><div class=\"query\" style=\"width: %.0fpx\">",
            ceil((double)QUERY_SIDE * width / MAX(width, height)));
    cli_write_jpeg(page, thumbnail);
    fprintf(page, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">", width, height);
    write_regions(page, connection, answer, searched_part(options->region, width, height));
    fputs("</svg></div><figcaption><div class=\"path name\">", page);
    cli_write_text(page, options->operands[0]);
    fputs("</div><div class=\"note\">The outlines are its Harris-Laplace regions.</div>"
          "</figcaption></figure>\n",
          page);
}

static void write_facets(FILE *page, cli_connection *connection, const cli_answer *answer,
                         const cli_hit *hit) {
    double farthest = g_array_index(answer->hits, cli_hit, answer->hits->len - 1).distance;
    g_autoptr(PGresult) facets =
        CLI_QUERY(connection,
                  "SELECT facet, sum(flow * distance) / sum(sum(flow)) OVER ()"
                  " FROM {table}, emd_flows($1, sig) WHERE id = $2"
                  " GROUP BY facet ORDER BY min(from_bin)",
                  cli_text(answer->signature), cli_integer(hit->row.id));

    fputs("<div class=\"bar\">", page);
    for (int i = 0; i < PQntuples(facets) && farthest > 0; i++)
        fprintf(page, "<div style=\"background: %s; width: %.2f%%\"></div>",
                facet_colors[i % G_N_ELEMENTS(facet_colors)],
                100 * cli_get_double(facets, i, 1) / farthest);
    fputs("</div><table class=\"facets\">", page);
    for (int i = 0; i < PQntuples(facets); i++) {
        fprintf(page, "<tr><td><i style=\"background: %s\"></i>",
                facet_colors[i % G_N_ELEMENTS(facet_colors)]);
        cli_write_text(page, PQgetvalue(facets, i, 0));
        fprintf(page, "<td>%.4f", cli_get_double(facets, i, 1));
    }
    fputs("</table>", page);
}

void cli_write_search_page(cli_connection *connection, const cli_options *options,
                           const cli_answer *answer) {
    FILE *page = cli_open_page(options->html, options->colors   ? "Pictures by color"
                                              : options->copies ? "Copies of a picture"
                                                                : "Similar pictures");

    if (options->colors)
        write_swatches(page, options->colors);
    else
        write_query(page, connection, options, answer);
    fprintf(page, "<h2>%s</h2>\n<div class=\"cards\">\n",
            answer->hits->len > 0 ? "Nearest first" : "None found");
    for (guint i = 0; i < answer->hits->len; i++) {
        const cli_hit *hit = &g_array_index(answer->hits, cli_hit, i);

        cli_start_card(page, connection, &hit->row);
        fprintf(page, "<div class=\"score\">distance %.4f</div>", hit->distance);
        /* Scheme color has one facet, and scheme copy one for each bit. */
        if (options->copies)
            fprintf(page, "<div>correlation %.3f</div>", hit->correlation);
        else if (!options->colors)
            write_facets(page, connection, answer, hit);
        cli_end_card(page);
    }
    fputs("</div>\n", page);
    cli_close_page(page, options->html);
}
