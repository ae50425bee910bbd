/* Writes HTML. */
#include "cli/output/page.h"

#include <errno.h>
#include <unistd.h>

#include "cli/files/image_file.h"
#include "cli/base/path.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\""
    " content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif }\n"
    "body { margin: 24px }\n"
    "h1 { font-size: 22px; margin: 0 0 8px }\n"
    "h2 { font-size: 16px; margin: 24px 0 8px }\n"
    "section { display: inline-block; vertical-align: top; margin: 0 16px 16px 0; padding: 12px;"
    " border: 1px solid #8888; border-radius: 6px }\n"
    "section h2 { margin-top: 0 }\n"
    ".cards { display: flex; flex-wrap: wrap; gap: 16px }\n"
    ".cards figure { width: 184px }\n"
    "figure { margin: 0; font-size: 12px }\n"
    ".cards img { display: block; width: 184px; height: 144px; object-fit: contain;"
    " background: #8882; margin-bottom: 4px }\n"
    ".path { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: isolate }\n"
    ".name { font-weight: 600 }\n"
    ".folder, .size, .note { opacity: .7 }\n"
    ".score { font-size: 14px; font-weight: 600 }\n"
    ".query { position: relative; width: 384px; max-width: 100% }\n"
    ".query img { display: block; width: 100% }\n"
    ".query svg { position: absolute; inset: 0; width: 100%; height: 100%; fill: none;"
    " stroke: #ffe100; stroke-width: 1.5px; filter: drop-shadow(0 0 1px #000) }\n"
    ".query svg * { vector-effect: non-scaling-stroke }\n"
    ".query rect { stroke: #fff; stroke-width: 2.5px }\n"
    ".swatches { display: flex; width: 384px; max-width: 100%; height: 64px;"
    " outline: 1px solid #8888 }\n"
    ".bar { display: flex; height: 8px; margin: 2px 0 }\n"
    ".facets { width: 100%; border-spacing: 0; font-variant-numeric: tabular-nums }\n"
    ".facets td { padding: 0 }\n"
    ".facets td + td { text-align: right }\n"
    ".facets i { display: inline-block; width: 8px; height: 8px; margin-right: 5px }\n"
    "</style>\n";

void cli_check_page_path(const char *path) {
    g_autofree char *folder = g_path_get_dirname(path);

    /* As after "rbir search --html a.jpg b.jpg". */
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && cli_is_meant_as_image(path))
        cli_fail_path(CLI_USAGE, path, "--html would overwrite this image");
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        cli_fail_path(CLI_FAILED, path, g_strerror(EISDIR));
    if (access(path, W_OK) != 0 && (errno != ENOENT || access(folder, W_OK) != 0))
        cli_fail_path(CLI_FAILED, path, g_strerror(errno));
}

FILE *cli_open_page(const char *path, const char *title) {
    FILE *page = fopen(path, "w");

    if (!page)
        cli_fail_path(CLI_FAILED, path, g_strerror(errno));
    fprintf(page, "%s<title>%s</title>\n<h1>%s</h1>\n", head, title, title);
    return page;
}

void cli_close_page(FILE *page, const char *path) {
    fputs("</html>\n", page);
    if (fflush(page) != 0 || ferror(page) || fclose(page) != 0)
        cli_fail_path(CLI_FAILED, path, g_strerror(errno));
}

void cli_write_text(FILE *page, const char *text) {
    g_autofree char *valid = cli_path_as_text(text, false);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);

    fputs(escaped, page);
}

void cli_write_jpeg(FILE *page, GBytes *jpeg) {
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg));

    fprintf(page, "<img alt=\"\" src=\"data:image/jpeg;base64,%s\">", encoded);
}

void cli_start_card(FILE *page, cli_connection *connection, const cli_row *row) {
    g_autoptr(PGresult) result =
        CLI_QUERY(connection, "SELECT thumbnail FROM {table} WHERE id = $1", cli_integer(row->id));
    g_autofree char *name = g_path_get_basename(row->file.path);
    g_autofree char *folder = g_path_get_dirname(row->file.path);
    g_autofree char *size = g_format_size((guint64)row->file.size);

    fputs("<figure>", page);
    if (PQntuples(result) > 0) {
        g_autoptr(GBytes) thumbnail = cli_get_bytes(result, 0, 0);

        cli_write_jpeg(page, thumbnail);
    }
    fputs("<figcaption><div class=\"path name\">", page);
    cli_write_text(page, name);
    fputs("</div><div class=\"path folder\">", page);
    cli_write_text(page, folder);
    fprintf(page, "</div><div class=\"size\">%d &times; %d, %s</div>", row->width, row->height,
            size);
}

void cli_end_card(FILE *page) {
    fputs("</figcaption></figure>\n", page);
}
