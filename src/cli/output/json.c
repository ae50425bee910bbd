/* Rows as JSON. */
#include "cli/output/json.h"

#include "cli/base/path.h"

json_t *cli_json_of_path(const char *path) {
    g_autofree char *text = cli_path_as_text(path, false);
    /* JSON has no way to write a name that is not UTF-8. */
    g_autofree char *exact =
        g_str_equal(text, path) ? NULL : g_base64_encode((const guchar *)path, strlen(path));

    return json_pack("{ss ss*}", "path", text, "path_base64", exact);
}

json_t *cli_json_of_row(const cli_row *row) {
    json_t *object = json_pack("{sI}", "id", (json_int_t)row->id);

    json_object_update_new(object, cli_json_of_path(row->file.path));
    json_object_update_new(object, json_pack("{si si sI}", "width", row->width, "height",
                                             row->height, "file_size", (json_int_t)row->file.size));
    return object;
}

void cli_print_json(const json_t *value) {
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
}
