/* Groups as lines and as JSON, and the spares alone. */
#include "cli/duplicates/print.h"

#include "cli/base/path.h"
#include "cli/output/json.h"

static void print_line(const cli_member *member) {
    g_autofree char *line = cli_path_as_line(member->entry->row.file.path);

    puts(line);
}

void cli_print_groups(const GPtrArray *groups, bool with_kinds) {
    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];

        if (i > 0)
            putchar('\n');
        for (guint j = 0; j < group->len; j++) {
            if (with_kinds)
                printf("%s\t", cli_kind_name(cli_member_at(group, j)->kind));
            print_line(cli_member_at(group, j));
        }
    }
}

static bool has_bytes_of_first(const cli_member *member) {
    return member->kind == CLI_KEEP || member->kind == CLI_IDENTICAL;
}

/* A row for each member that has other bytes than the first of its group. */
static PGresult *correlations_of(cli_connection *connection, const GPtrArray *groups) {
    g_autoptr(GArray) firsts = g_array_new(false, false, sizeof(gint64));
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(gint64));

    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];

        for (guint j = 0; j < group->len; j++)
            if (!has_bytes_of_first(cli_member_at(group, j))) {
                g_array_append_val(firsts, cli_member_at(group, 0)->entry->row.id);
                g_array_append_val(others, cli_member_at(group, j)->entry->row.id);
            }
    }

    g_autofree char *a = cli_id_array((const gint64 *)firsts->data, firsts->len);
    g_autofree char *b = cli_id_array((const gint64 *)others->data, others->len);

    return CLI_QUERY(
        connection,
        "SELECT image_correlation((SELECT thumbnail FROM {table} t WHERE t.id = pair.a),"
        " (SELECT thumbnail FROM {table} t WHERE t.id = pair.b))"
        " FROM unnest($1::int8[], $2::int8[]) WITH ORDINALITY pair(a, b, place) ORDER BY place",
        cli_text(a), cli_text(b));
}

void cli_print_groups_as_json(cli_connection *connection, const GPtrArray *groups) {
    json_auto_t *all = json_array();
    g_autoptr(PGresult) correlations = correlations_of(connection, groups);
    int next = 0;

    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];
        json_t *members = json_array();

        for (guint j = 0; j < group->len; j++) {
            const cli_member *member = cli_member_at(group, j);
            json_t *object = cli_json_of_row(&member->entry->row);

            json_object_set_new(object, "kind", json_string(cli_kind_name(member->kind)));
            if (member->spare_of)
                json_object_set_new(object, "spare_of", json_integer(member->spare_of->row.id));
            json_object_set_new(object, "correlation",
                                json_real(has_bytes_of_first(member)
                                              ? 1
                                              : cli_get_double(correlations, next++, 0)));
            json_array_append_new(members, object);
        }
        json_array_append_new(all, members);
    }
    cli_print_json(all);
}

static bool is_still_there(const cli_entry *entry) {
    return entry->presence == CLI_FILE_SAME && cli_look_for(&entry->row.file) == CLI_FILE_SAME;
}

void cli_print_spares(const GPtrArray *groups, bool ends_with_null) {
    size_t left_out = 0;

    for (guint i = 0; i < groups->len; i++) {
        const GArray *group = groups->pdata[i];

        for (guint j = 1; j < group->len; j++) {
            const cli_member *member = cli_member_at(group, j);
            const char *path = member->entry->row.file.path;

            if (!member->spare_of)
                continue;
            if (!is_still_there(member->spare_of) || !is_still_there(member->entry))
                left_out++;
            else if (ends_with_null)
                fwrite(path, 1, strlen(path) + 1, stdout);
            else
                print_line(member);
        }
        /* A reader that asks about each file should get it soon after the check. */
        fflush(stdout);
    }
    if (left_out > 0)
        cli_note("left out %zu of the spares, as they or the files to keep are changed or gone",
                 left_out);
}
