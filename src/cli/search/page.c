/* The page of rbir search: the query, and the hits in plain words with their numbers folded away.
 */
#include "cli/search/page.h"

#include "cli/base/parallel.h"
#include "cli/files/description.h"
#include "cli/output/page.h"
#include "feature/regions.h"

/* Twice the size that they are shown at, for sharp screens. */
#define QUERY_SIDE 800
#define PREVIEW_SIDE 640

/* Further hits show their thumbnails, so that the page stays quick to make and to open. */
#define MOST_PREVIEWS 200

/* Distances of scheme photo; docs/similar.md has the reasons. */
#define SAME_DISTANCE 0.10
#define LIKE_DISTANCE 0.16

static const char style[] =
    ".cards { display: grid; grid-template-columns: repeat(auto-fill, 320px); gap: 24px 16px }\n"
    ".cards figcaption { font-size: 13px }\n"
    ".mount { display: flex; align-items: center; justify-content: center; height: 280px;"
    " background: #8882; margin-bottom: 6px }\n"
    ".picture { position: relative; max-width: 100% }\n"
    ".picture img { display: block; width: 100% }\n"
    ".picture svg { position: absolute; inset: 0; width: 100%; height: 100%; fill: none;"
    " stroke: #ffe100; stroke-width: 2px; filter: drop-shadow(0 0 1px #000) }\n"
    ".picture svg * { vector-effect: non-scaling-stroke }\n"
    ".pair { grid-column: span 2 }\n"
    ".pair .mount { justify-content: space-evenly; gap: 16px }\n"
    ".again { background: var(--query) 0 0 / 100% 100% }\n"
    "@media (width < 720px) { .pair { grid-column: auto } }\n"
    ".picture .searched { stroke: #fff }\n"
    ".query:not(:has(details[open])) .spots { display: none }\n"
    ".verdict { font-size: 14px; font-weight: 600 }\n"
    ".gone { color: #d55e00; font-weight: 600 }\n"
    "summary { cursor: pointer; opacity: .7 }\n"
    ".swatches { display: flex; width: 384px; max-width: 100%; height: 64px;"
    " outline: 1px solid #8888 }\n"
    ".bar { display: flex; height: 8px; margin: 2px 0 }\n"
    ".facets { width: 100%; border-spacing: 0; font-variant-numeric: tabular-nums }\n"
    ".facets td { padding: 0 }\n"
    ".facets td + td { text-align: right }\n"
    ".facets i { display: inline-block; width: 8px; height: 8px; margin-right: 5px }\n";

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

/*
 * Starts an element that fits in the room, with a drawing over it whose units are the pixels.
 * Without a JPEG it shows the query again.
 */
static void start_picture(FILE *page, GBytes *jpeg, int width, int height, int room_width,
                          int room_height) {
    fprintf(page, "<div class=\"picture%s\" style=\"width: %.1fpx; aspect-ratio: %d / %d\">",
            jpeg ? "" : " again", MIN(room_width, (double)room_height * width / height), width,
            height);
    if (jpeg)
        cli_write_jpeg(page, jpeg);
    fprintf(page, "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\">", width, height);
}

static void end_picture(FILE *page) {
    fputs("</svg></div>", page);
}

static void write_box(FILE *page, const char *class, rbir_box box) {
    fprintf(page, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"/>", class,
            box.left, box.top, box.right - box.left, box.bottom - box.top);
}

/* They are circles in the searched part, squeezed to a square. */
static void write_spots(FILE *page, const rbir_picture *picture, rbir_box part) {
    const double side = RBIR_SIDE * RBIR_REGION_UNIT;
    rbir_regions found;

    RBIR_KERNEL(rbir_find_regions)(picture, cli_workspace(sizeof(rbir_regions_workspace)), &found);
    fprintf(page, "<g class=\"spots\" transform=\"translate(%d %d) scale(%g %g)\">\n", part.left,
            part.top, picture->width / side, picture->height / side);
    for (int i = 0; i < found.count; i++)
        fprintf(page, "<circle cx=\"%d\" cy=\"%d\" r=\"%d\"/>\n", found.regions[i].x,
                found.regions[i].y, found.regions[i].radius);
    fputs("</g>", page);
}

static void write_query(FILE *page, const cli_request *request) {
    rbir_reading reading = cli_reading_of(&request->file);
    g_autoptr(GBytes) preview = cli_thumbnail_of(&reading, QUERY_SIDE, NULL);
    int left = request->region ? MAX(request->region->left, 0) : 0;
    int top = request->region ? MAX(request->region->top, 0) : 0;
    rbir_box part = {left, top, left + request->picture.width, top + request->picture.height};

    if (!preview)
        preview = g_bytes_ref(request->thumbnail);
    fputs("<style>body { --query: url(", page);
    cli_write_jpeg_uri(page, preview);
    fputs(") }</style>\n<figure class=\"query\">", page);
    start_picture(page, preview, request->width, request->height, QUERY_SIDE / 2, QUERY_SIDE / 2);
    if (request->kind == CLI_SIMILAR)
        write_spots(page, &request->picture, part);
    if (request->region)
        write_box(page, "searched", part);
    end_picture(page);
    fputs("<figcaption><div class=\"path name\">", page);
    cli_write_text(page, request->path);
    fputs("</div>", page);
    if (request->kind == CLI_SIMILAR)
        fputs("<details><summary>What stands out</summary>The ellipses are the picture's most "
              "distinct spots: its Harris-Laplace regions.</details>",
              page);
    fputs("</figcaption></figure>\n", page);
}

static void write_facets(FILE *page, cli_connection *connection, GBytes *signature,
                         const cli_hit *hit, double farthest) {
    g_autoptr(PGresult) facets =
        CLI_QUERY(connection,
                  "SELECT f.facet, sum(f.flow * f.distance) / sum(sum(f.flow)) OVER ()"
                  " FROM {table} t, emd_flows($1, sig) f WHERE id = $2"
                  " GROUP BY f.facet ORDER BY min(f.from_bin)",
                  cli_bytes(signature), cli_integer(hit->row.id));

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

static const char *verdict_on(const cli_request *request, const cli_hit *hit) {
    if (hit->distance == 0)
        return "Looks the same";
    if (hit->part.is_shared)
        return hit->part.mirrored ? "Shares the outlined part, mirrored"
                                  : "Shares the outlined part";
    if (request->kind == CLI_COPIES)
        return "A copy";
    if (hit->distance < SAME_DISTANCE)
        return "Very similar";
    return hit->distance < LIKE_DISTANCE ? "Similar" : "Less similar";
}

typedef struct writing {
    FILE *page;
    cli_connection *connection;
    const cli_request *request;
    const GArray *hits;
    GBytes *previews[MOST_PREVIEWS];
    GBytes *signature; /* of the query, for CLI_SIMILAR */
    double farthest;
} writing;

static void make_preview(size_t number, void *context) {
    writing *self = context;

    self->previews[number] =
        cli_preview_of(&g_array_index(self->hits, cli_hit, number).row, PREVIEW_SIDE);
}

static void write_hit(writing *self, guint number) {
    FILE *page = self->page;
    const cli_hit *hit = &g_array_index(self->hits, cli_hit, number);
    g_autoptr(GBytes) preview = number < MOST_PREVIEWS ? self->previews[number] : NULL;

    if (!preview)
        preview = cli_stored_preview_of(self->connection, &hit->row,
                                        number < MOST_PREVIEWS ? PREVIEW_SIDE : 0);
    /* Its row has just been deleted. */
    if (!preview)
        return;
    fputs(hit->part.is_shared ? "<figure class=\"pair\">" : "<figure>", page);
    cli_write_link(page, hit->row.file.path);
    fputs("<div class=\"mount\">", page);
    if (hit->part.is_shared) {
        start_picture(page, NULL, self->request->width, self->request->height, 320, 280);
        write_box(page, "shared", hit->part.a_box);
        end_picture(page);
    }
    start_picture(page, preview, hit->row.width, hit->row.height, 320, 280);
    if (hit->part.is_shared)
        write_box(page, "shared", hit->part.b_box);
    end_picture(page);
    fputs("</div></a><figcaption>", page);
    if (self->request->kind != CLI_BY_COLOR)
        fprintf(page, "<div class=\"verdict\">%s</div>", verdict_on(self->request, hit));
    if (hit->is_gone)
        fputs("<div class=\"gone\">The file is gone</div>", page);
    cli_write_caption(page, &hit->row);
    fprintf(page, "<details><summary>Numbers</summary><div class=\"score\">distance %.4f</div>",
            hit->distance);
    if (hit->part.is_shared)
        fprintf(page, "<div>%d matching regions</div>", hit->part.matches);
    /* Scheme color has one facet, and scheme copy one for each bit. */
    if (self->request->kind == CLI_COPIES)
        fprintf(page, "<div>correlation %.3f</div>", hit->correlation);
    if (self->signature)
        write_facets(page, self->connection, self->signature, hit, self->farthest);
    fputs("</details></figcaption></figure>\n", page);
}

void cli_write_search_page(cli_connection *connection, const char *path, const cli_request *request,
                           const GArray *hits) {
    static const char *const titles[] = {[CLI_SIMILAR] = "Similar pictures",
                                         [CLI_COPIES] = "Copies of a picture",
                                         [CLI_CONTAINS] = "Pictures that hold a picture",
                                         [CLI_BY_COLOR] = "Pictures by color"};
    g_autoptr(GBytes) signature = request->kind == CLI_SIMILAR
                                      ? cli_signature_of(&rbir_photo_scheme, &request->picture)
                                      : NULL;
    FILE *page = cli_open_page(titles[request->kind], style);
    writing self = {page, connection, request, hits, .signature = signature};

    for (guint i = 0; i < hits->len; i++)
        self.farthest = MAX(self.farthest, g_array_index(hits, cli_hit, i).distance);
    cli_run_parallel("making previews", MIN(hits->len, MOST_PREVIEWS), make_preview, &self);
    if (request->kind == CLI_BY_COLOR)
        write_swatches(page, request->colors);
    else
        write_query(page, request);
    fprintf(page, "<h2>%s</h2>\n<div class=\"cards\">\n",
            hits->len > 0 ? "Best first" : "None found");
    for (guint i = 0; i < hits->len; i++)
        write_hit(&self, i);
    fputs("</div>\n", page);
    cli_close_page(page, path);
}
