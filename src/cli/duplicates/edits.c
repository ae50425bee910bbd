/* Pictures are taken in turn, the likely originals first, and each gets its edits that are free. */
#include "cli/duplicates/edits.h"

#include "cli/duplicates/originals.h"
#include "cli/duplicates/ranking.h"

/* A crop of a framed copy of a crop takes this many steps back to its original. */
#define MOST_REORDERINGS 3

void cli_require_regions(cli_connection *connection) {
    if (!cli_has_regions(connection))
        cli_fail(CLI_FAILED,
                 "table %s is of rbir 0.1.0, and has no regions for --edited\n"
                 "Run \"rbir load\" on its folders once.",
                 connection->table);
}

static void read_all_entries(cli_library *library) {
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(gint64));
    g_autoptr(PGresult) result = CLI_QUERY(
        library->connection, "SELECT id, {regions} IS NULL FROM {table} t WHERE {problem} IS NULL");
    size_t without = 0;

    for (int i = 0; i < PQntuples(result); i++)
        if (cli_get_boolean(result, i, 1))
            without++;
        else
            g_array_append_vals(ids, &(gint64){cli_get_integer(result, i, 0)}, 1);
    if (without > 0)
        cli_note("found no edits of %zu of the files, which have not been loaded since rbir 0.1.0",
                 without);
    cli_read_entries(library, ids);
}

static int compare_versions(const void *a, const void *b) {
    return cli_compare_versions(((const cli_version *)a)->entry, ((const cli_version *)b)->entry);
}

static guint hash_bytes(const void *entry) {
    guint hash;

    memcpy(&hash, ((const cli_entry *)entry)->row.sha256, sizeof hash);
    return hash;
}

/* Equal bytes outside a group are another name of a file, and no edit of it. */
static gboolean have_equal_bytes(const void *a, const void *b) {
    return cli_have_equal_bytes(a, b);
}

/* Takes over the groups whose files are here. If no file is, all are another machine's. */
static GArray *list_versions(const cli_library *library, GPtrArray *groups) {
    GArray *versions = g_array_new(false, false, sizeof(cli_version));
    g_autoptr(GHashTable) listed = g_hash_table_new(hash_bytes, have_equal_bytes);
    g_autoptr(GList) entries = g_hash_table_get_values(library->entries);
    bool is_any_here = false;

    entries = g_list_sort(entries, (GCompareFunc)cli_compare_versions);
    for (const GList *link = entries; link; link = link->next)
        is_any_here |= ((cli_entry *)link->data)->is_here;
    for (guint left = groups->len; left-- > 0;) {
        GArray *group = groups->pdata[left];
        cli_entry *entry = cli_member_at(group, 0)->entry;

        for (guint i = 0; i < group->len; i++)
            g_hash_table_add(listed, cli_member_at(group, i)->entry);
        if (entry->presence == CLI_FILE_SAME || !is_any_here)
            g_array_append_vals(
                versions,
                &(cli_version){.entry = entry, .group = g_ptr_array_steal_index_fast(groups, left)},
                1);
    }
    for (const GList *link = entries; link; link = link->next) {
        cli_entry *entry = link->data;

        if (entry->row.has_sha256 && (entry->presence == CLI_FILE_SAME || !is_any_here) &&
            g_hash_table_add(listed, entry))
            g_array_append_vals(versions, &(cli_version){.entry = entry}, 1);
    }
    g_array_sort(versions, compare_versions);
    return versions;
}

/*
 * The pictures of the groups whose first was made from one of its edits, those edits first. All of
 * them are free again.
 */
static GPtrArray *take_misordered(cli_connection *connection, const GPtrArray *versions) {
    g_autoptr(GHashTable) sources = g_hash_table_new(NULL, NULL); /* by their first */
    GPtrArray *order = g_ptr_array_new(), *rest = g_ptr_array_new();

    for (guint i = 0; i < versions->len; i++) {
        cli_version *one = versions->pdata[i];

        if (one->first && !g_hash_table_contains(sources, one->first) &&
            cli_is_source_of_first(connection, one))
            g_hash_table_insert(sources, one->first, one);
    }
    for (guint i = 0; i < versions->len; i++) {
        cli_version *one = versions->pdata[i];
        const cli_version *source = g_hash_table_lookup(sources, one->first ? one->first : one);

        if (source) {
            g_ptr_array_add(one == source ? order : rest, one);
            one->first = NULL;
        }
    }
    g_ptr_array_extend_and_steal(order, rest);
    return order;
}

static void add_to_first(cli_version *edit) {
    cli_version *first = edit->first;
    cli_member member = {.entry = edit->entry,
                         .kind = CLI_EDITED,
                         .boxes = {edit->part.a_box, edit->part.b_box},
                         .is_mirrored = edit->part.mirrored};

    if (!first->group) {
        first->group = g_array_new(false, false, sizeof member);
        g_array_append_vals(first->group, &(cli_member){.entry = first->entry, .kind = CLI_KEEP},
                            1);
    }
    g_array_append_val(first->group, member);
    for (guint i = 1; edit->group && i < edit->group->len; i++) {
        cli_member_at(edit->group, i)->kind = CLI_EDITED;
        g_array_append_vals(first->group, cli_member_at(edit->group, i), 1);
    }
    g_clear_pointer(&edit->group, g_array_unref);
}

static int compare_ids(const void *a, const void *b) {
    gint64 first = (*(cli_version *const *)a)->entry->row.id;
    gint64 second = (*(cli_version *const *)b)->entry->row.id;

    return (first > second) - (first < second);
}

void cli_add_edits(cli_library *library, GPtrArray *groups) {
    read_all_entries(library);

    g_autoptr(GArray) versions = list_versions(library, groups);
    g_autoptr(GPtrArray) all = g_ptr_array_new();

    for (guint i = 0; i < versions->len; i++)
        g_ptr_array_add(all, &g_array_index(versions, cli_version, i));
    cli_match_versions(library->connection, all);

    g_autoptr(GPtrArray) unsettled = g_ptr_array_ref(all);

    for (int i = 0; i < MOST_REORDERINGS; i++) {
        g_autoptr(GPtrArray) matched = unsettled;

        unsettled = take_misordered(library->connection, matched);
        cli_match_versions(library->connection, unsettled);
    }
    g_ptr_array_sort(all, compare_ids);
    for (guint i = 0; i < all->len; i++)
        if (((cli_version *)all->pdata[i])->first)
            add_to_first(all->pdata[i]);
    for (guint i = 0; i < all->len; i++)
        if (((cli_version *)all->pdata[i])->group)
            g_ptr_array_add(groups, ((cli_version *)all->pdata[i])->group);
}
