/* Formats rows, and prints them in the order of their files. */
#include "cli/sign/rows.h"

#include <errno.h>

#include "cli/base/path.h"
#include "cli/output/json.h"

/* Before each JSON object; the first goes without the comma. */
#define JSON_SEPARATOR ",\n  "

/* As PostgreSQL reads it. No signature has a character that needs quotes. */
static void append_value(GString *text, const json_t *value) {
    if (json_is_string(value))
        g_string_append(text, json_string_value(value));
    else if (json_is_integer(value))
        g_string_append_printf(text, "%d", (int)json_integer_value(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        g_string_append_printf(text, "%s%s%s", i == 0 ? "{" : ",",
                               json_string_value(json_array_get(value, i)),
                               i + 1 == json_array_size(value) ? "}" : "");
}

static void append_copy_path(GString *text, const char *path) {
    g_autofree char *valid = cli_path_as_text(path, false);

    for (const char *at = valid; *at; at++)
        if (*at == '\\' || g_ascii_iscntrl(*at))
            g_string_append_printf(text, "\\%03o", *at);
        else
            g_string_append_c(text, *at);
    g_string_append_c(text, '\t');
}

static void append_json(GString *text, const char *path, json_t *values) {
    json_auto_t *object = path ? cli_json_of_path(path) : json_object();

    json_object_update(object, values);

    char *dump = json_dumps(object, 0);

    g_string_append(g_string_append(text, JSON_SEPARATOR), dump);
    free(dump);
}

void cli_format_row(GString *text, cli_row_form form, const char *path, json_t *values) {
    const char *name;
    json_t *value;

    if (form == CLI_AS_JSON) {
        append_json(text, path, values);
        return;
    }
    if (path && form == CLI_AS_COPY)
        append_copy_path(text, path);
    json_object_foreach(values, name, value) {
        append_value(text, value);
        g_string_append_c(text, '\t');
    }
    if (path && form == CLI_AS_LINES) {
        g_autofree char *line = cli_path_as_line(path);

        g_string_append_printf(text, "%s\n", line);
    } else
        text->str[text->len - 1] = '\n';
}

void cli_begin_rows(cli_row_printer *printer, cli_row_form form, size_t files) {
    *printer = (cli_row_printer){.form = form, .texts = g_new0(GString *, files), .count = files};
    g_mutex_init(&printer->lock);
    if (form == CLI_AS_JSON)
        putchar('[');
}

void cli_print_rows(cli_row_printer *printer, size_t number, GString *text) {
    g_mutex_lock(&printer->lock);
    printer->texts[number] = text;
    while (printer->printed < printer->count && printer->texts[printer->printed]) {
        g_autoptr(GString) next = printer->texts[printer->printed++];

        if (next->len == 0)
            continue;
        if (fputs(next->str + (printer->form == CLI_AS_JSON && !printer->has_rows), stdout) < 0)
            cli_fail(CLI_FAILED, "cannot write the output: %s", g_strerror(errno));
        printer->has_rows = true;
    }
    g_mutex_unlock(&printer->lock);
}

void cli_end_rows(cli_row_printer *printer) {
    if (printer->form == CLI_AS_JSON)
        puts(printer->has_rows ? "\n]" : "]");
    g_mutex_clear(&printer->lock);
    g_free(printer->texts);
}
