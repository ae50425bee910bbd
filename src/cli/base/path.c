/* Paths as text and as lines. */
#include "cli/base/path.h"

char *cli_path_as_text(const char *path, bool only_ascii) {
    GString *text = g_string_new(NULL);

    while (*path) {
        const char *end = path;

        if (only_ascii)
            while (*end && (guchar)*end < 0x80)
                end++;
        else
            g_utf8_validate(path, -1, &end);
        g_string_append_len(text, path, end - path);
        if (*end)
            g_string_append_printf(text, "\\x%02x", (guchar)*end++);
        path = end;
    }
    return g_string_free(text, false);
}

char *cli_path_as_line(const char *path) {
    /* The second range is the C1 controls in UTF-8, which terminals obey too. */
    static const char controls[] = "[\\x01-\\x1f\\x7f]|\\xc2[\\x80-\\x9f]";

    if (!g_regex_match_simple(controls, path, G_REGEX_RAW, 0))
        return g_strdup(path);

    g_autofree char *escaped = g_strescape(path, "\"");
    g_auto(GStrv) pieces = g_strsplit(escaped, "'", 0);
    g_autofree char *quoted = g_strjoinv("\\'", pieces);

    return g_strdup_printf("$'%s'", quoted);
}

void cli_note_path(const char *path, const char *reason) {
    g_autofree char *line = cli_path_as_line(path);

    cli_note("%s: %s", line, reason);
}

void cli_fail_path(cli_status status, const char *path, const char *reason) {
    cli_fail(status, "%s: %s", cli_path_as_line(path), reason);
}
