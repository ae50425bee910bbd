/* Rows as JSON. */
#include "cli/output/json.h"

#include "cli/base/path.h"

json_t *cli_json_of_row(const cli_row *row) {
    const char *path = row->file.path;
    g_autofree char *text = cli_path_as_text(path, false);
    /* JSON has no way to write a name that is not UTF-8. */
    g_autofree char *exact =
        g_str_equal(text, path) ? NULL : g_base64_encode((const guchar *)path, strlen(path));

    return json_pack("{sI ss ss* si si sI}", "id", (json_int_t)row->id, "path", text, "path_base64",
                     exact, "width", row->width, "height", row->height, "file_size",
                     (json_int_t)row->file.size);
}

void cli_print_json(const json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
}
