/* rbir duplicates. */
#include "cli/duplicates/duplicates.h"

#include <unistd.h>

#include "cli/duplicates/edits.h"
#include "cli/duplicates/page.h"
#include "cli/duplicates/print.h"
#include "cli/duplicates/ranking.h"
#include "cli/output/page.h"

static struct {
    bool identical, edited, spares, null, json;
    const char *html;
} options;

static int compare_groups(const void *a, const void *b) {
    return strcmp(cli_member_at(*(GArray *const *)a, 0)->entry->row.file.path,
                  cli_member_at(*(GArray *const *)b, 0)->entry->row.file.path);
}

static cli_status run(G_GNUC_UNUSED char **operands) {
    g_autoptr(cli_connection) connection = cli_connect();
    cli_library library;

    cli_open_table(connection, false);
    if (options.edited)
        cli_require_regions(connection);
    cli_open_library(&library, connection);

    g_autoptr(GPtrArray) groups = cli_find_groups(&library, options.identical);

    if (options.edited)
        cli_add_edits(&library, groups);
    g_ptr_array_sort(groups, compare_groups);
    if (options.html)
        cli_write_groups_page(&library, groups, options.html);
    if (options.spares)
        cli_print_spares(groups, options.null);
    else if (options.json)
        cli_print_groups_as_json(connection, groups);
    else /* Programs rely on bare paths, which is safe while every later one is a spare. */
        cli_print_groups(groups, options.edited || isatty(STDOUT_FILENO));
    cli_close_library(&library);
    return library.unreadable > 0 ? CLI_UNREADABLE : CLI_DONE;
}

static void check(char **operands) {
    if (operands[0])
        cli_fail(CLI_USAGE,
                 "duplicates takes no folder: it looks at all that \"rbir load\" loaded");
    if (options.identical && options.edited)
        cli_fail(CLI_USAGE, "give only one of --identical and --edited");
    if (options.spares && options.json)
        cli_fail(CLI_USAGE, "give only one of --spares and --json");
    if (options.null && !options.spares)
        cli_fail(CLI_USAGE, "-0 needs --spares, since groups also list the files to keep");
    if (options.html)
        cli_check_page_path(options.html);
}

static const cli_option duplicates_options[] = {
    {"identical", .help = "group only files of equal bytes", .flag = &options.identical},
    {"edited", .help = "also list crops, watermarks and the like", .flag = &options.edited},
    {"prefer", 0, "DIR", "of equally good files, keep the one in this folder",
     .parse = cli_prefer_folder},
    {"spares", .help = "print only the files that can be deleted", .flag = &options.spares},
    {"null", '0', .help = "end each of those with a null byte, for xargs -0",
     .flag = &options.null},
    {"json", .help = "print JSON", .flag = &options.json},
    {"html", 0, "FILE", "also write a page with previews", .text = &options.html},
    {0},
};

const cli_command cli_duplicates_command = {
    "duplicates",
    "  rbir duplicates [OPTION]...        print files of the same picture; deletes nothing\n",
    duplicates_options, check, run};
