/* Writes HTML. */
#include "cli/output/page.h"

#include <errno.h>
#include <unistd.h>

#include "cli/files/description.h"
#include "cli/base/path.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\""
    " content=\"default-src 'none'; img-src data: file:; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif }\n"
    "body { margin: 24px }\n"
    "h1 { font-size: 22px; margin: 0 0 8px }\n"
    "h2 { font-size: 16px; margin: 24px 0 8px }\n"
    "a { color: inherit }\n"
    "figure { margin: 0 }\n"
    ".path { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: isolate }\n"
    ".name { font-weight: 600 }\n"
    ".folder, .size, .note { opacity: .7 }\n";

static struct {
    char *bytes;
    size_t size;
} content;

/* Such as /dev/stdout and pipes, which are written to and cannot be replaced. */
static bool is_stream(const char *path) {
    struct stat status;

    return g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* A link stays, and the file that it leads to is replaced. */
static char *real_target(const char *path) {
    char *target = realpath(path, NULL);

    return target ? target : g_strdup(path);
}

void cli_check_page_path(const char *path) {
    g_autofree char *target = real_target(path);
    g_autofree char *folder = g_path_get_dirname(target);

    /* As after "rbir search --html a.jpg b.jpg". */
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && cli_is_meant_as_image(path))
        cli_fail_path(CLI_USAGE, path, "--html would overwrite this image");
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        cli_fail_path(CLI_FAILED, path, g_strerror(EISDIR));
    if ((access(path, W_OK) != 0 && errno != ENOENT) ||
        (!is_stream(path) && access(folder, W_OK) != 0))
        cli_fail_path(CLI_FAILED, path, g_strerror(errno));
}

FILE *cli_open_page(const char *title, const char *further_style) {
    FILE *page = open_memstream(&content.bytes, &content.size);

    if (!page)
        cli_fail(CLI_FAILED, "out of memory");
    fprintf(page, "%s%s</style>\n<title>%s</title>\n<h1>%s</h1>\n", head, further_style, title,
            title);
    return page;
}

static void write_to_stream(const char *path) {
    FILE *stream = fopen(path, "we");

    if (!stream || fwrite(content.bytes, 1, content.size, stream) < content.size ||
        fclose(stream) != 0)
        cli_fail_path(CLI_FAILED, path, g_strerror(errno));
}

static void replace_file(const char *path) {
    g_autofree char *target = real_target(path);
    g_autoptr(GError) error = NULL;
    struct stat old;
    int mode = stat(target, &old) == 0 ? (int)old.st_mode & 0777 : 0666;

    if (!g_file_set_contents_full(target, content.bytes, (gssize)content.size,
                                  G_FILE_SET_CONTENTS_CONSISTENT, mode, &error))
        cli_fail_path(CLI_FAILED, path, error->message);
}

void cli_close_page(FILE *page, const char *path) {
    fputs("</html>\n", page);
    if (ferror(page) || fclose(page) != 0)
        cli_fail(CLI_FAILED, "out of memory");
    if (is_stream(path))
        write_to_stream(path);
    else
        replace_file(path);
    free(content.bytes);
}

void cli_write_text(FILE *page, const char *text) {
    g_autofree char *valid = cli_path_as_text(text, false);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);

    fputs(escaped, page);
}

void cli_write_link(FILE *page, const char *path) {
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);

    fprintf(page, "<a href=\"file://%s\">", escaped);
}

void cli_write_jpeg_uri(FILE *page, GBytes *jpeg) {
    g_autofree char *encoded =
        g_base64_encode(g_bytes_get_data(jpeg, NULL), g_bytes_get_size(jpeg));

    fprintf(page, "data:image/jpeg;base64,%s", encoded);
}

void cli_write_jpeg(FILE *page, GBytes *jpeg) {
    fputs("<img alt=\"\" src=\"", page);
    cli_write_jpeg_uri(page, jpeg);
    fputs("\">", page);
}

void cli_write_caption(FILE *page, const cli_row *row) {
    g_autofree char *name = g_path_get_basename(row->file.path);
    g_autofree char *folder = g_path_get_dirname(row->file.path);
    g_autofree char *size = g_format_size((guint64)row->file.size);
    g_autoptr(GDateTime) time =
        row->taken ? g_date_time_new_from_unix_utc(row->taken / G_USEC_PER_SEC)
                   : g_date_time_new_from_unix_local(row->file.modified / G_USEC_PER_SEC);
    g_autofree char *date =
        time ? g_date_time_format(time, row->taken ? ", taken %F" : ", saved %F") : NULL;

    fputs("<div class=\"path name\">", page);
    cli_write_link(page, row->file.path);
    cli_write_text(page, name);
    fputs("</a></div><div class=\"path folder\">", page);
    cli_write_text(page, folder);
    fprintf(page, "</div><div class=\"size\">%d &times; %d, %s%s</div>", row->width, row->height,
            size, date ? date : "");
}

GBytes *cli_preview_of(const cli_row *row, int side) {
    if (cli_look_for(&row->file) != CLI_FILE_SAME)
        return NULL;

    g_auto(cli_image_file) file = {0};
    g_autofree char *reason = cli_read_image_file(row->file.path, &file);

    if (reason)
        return NULL;

    rbir_reading reading = cli_reading_of(&file);

    return cli_thumbnail_of(&reading, side, NULL);
}

GBytes *cli_stored_preview_of(cli_connection *connection, const cli_row *row, int side) {
    /* The server does not read every format, and may lack the memory. */
    g_autoptr(PGresult) result = CLI_TRY(connection,
                                         "SELECT coalesce(image_thumbnail(data, nullif($2, 0)), "
                                         "thumbnail) FROM {table} t WHERE id = $1",
                                         cli_integer(row->id), cli_integer(side));

    if (!cli_succeeded(result)) {
        PQclear(result);
        result = CLI_QUERY(connection, "SELECT thumbnail FROM {table} t WHERE id = $1",
                           cli_integer(row->id));
    }
    return PQntuples(result) > 0 ? cli_get_bytes(result, 0, 0) : NULL;
}
