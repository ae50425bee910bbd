/* rbir duplicates: prints the groups. */
#include "cli/duplicates/duplicates.h"

#include "cli/duplicates/groups.h"
#include "cli/output/json.h"
#include "cli/output/page.h"
#include "cli/base/parallel.h"
#include "cli/base/path.h"

static struct {
    bool json;
    const char *html;
} options;

static void print_lines(const GPtrArray *groups) {
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];

        if (i > 0)
            putchar('\n');
        for (guint j = 0; j < group->len; j++) {
            g_autofree char *line =
                cli_path_as_line(g_array_index(group, cli_member, j).row->file.path);

            puts(line);
        }
    }
}

static void print_json(const GPtrArray *groups) {
    json_auto_t *all = json_array();

    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        json_t *members = json_array();

        for (guint j = 0; j < group->len; j++) {
            const cli_member *member = &g_array_index(group, cli_member, j);
            json_t *object = cli_json_of_row(member->row);

            json_object_set_new(object, "correlation", json_real(member->correlation));
            json_array_append_new(members, object);
        }
        json_array_append_new(all, members);
    }
    cli_print_json(all);
}

static void write_page(cli_connection *connection, const char *path, const GPtrArray *groups) {
    FILE *page = cli_open_page("Groups of copies", ".cards { display: flex; gap: 16px }\n");

    fprintf(page, "<p class=\"note\">%s</p>\n",
            groups->len == 0 ? "None found."
                             : "Each picture agrees with the first of its group. Look before you "
                               "delete: two shots of one scene can agree too.");
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];

        fprintf(page, "<section><h2>Group %u of %u</h2>\n<div class=\"cards\">\n", i + 1,
                groups->len);
        for (guint j = 0; j < group->len; j++) {
            const cli_member *member = &g_array_index(group, cli_member, j);

            g_autoptr(GBytes) preview = cli_stored_preview_of(connection, member->row, 0);

            fputs("<figure>", page);
            if (preview)
                cli_write_jpeg(page, preview);
            cli_write_caption(page, member->row);
            if (j > 0)
                fprintf(page, "<div class=\"score\">correlation %.3f</div>", member->correlation);
            fputs("</figure>\n", page);
        }
        fputs("</div></section>\n", page);
    }
    cli_close_page(page, path);
}

static cli_status run(G_GNUC_UNUSED char **operands) {
    g_autoptr(cli_connection) connection = cli_connect();

    cli_open_table(connection, false);
    if (!cli_has_index(connection, "copy_sig"))
        cli_note("this is slow without the indexes, which \"rbir load\" builds when it finishes");

    cli_pictures pictures = cli_propose_pairs(connection, cli_jobs());
    g_autoptr(GPtrArray) groups = cli_find_groups(connection, cli_jobs(), &pictures);

    if (options.html)
        write_page(connection, options.html, groups);
    if (options.json)
        print_json(groups);
    else
        print_lines(groups);
    cli_clear_pictures(&pictures);
    return CLI_DONE;
}

static void check(char **operands) {
    if (operands[0])
        cli_fail(CLI_USAGE,
                 "duplicates takes no folder: it looks at all that \"rbir load\" loaded");
    if (options.html)
        cli_check_page_path(options.html);
}

static const cli_option duplicates_options[] = {
    {"json", .help = "print JSON", .flag = &options.json},
    {"html", 0, "FILE", "also write a page with previews", .text = &options.html},
    {0},
};

const cli_command cli_duplicates_command = {
    "duplicates", "  rbir duplicates [OPTION]...        print groups of copies; deletes nothing\n",
    duplicates_options, check, run};
