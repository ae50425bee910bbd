/*
 * Pictures are taken in turn, the likely originals first, and each gets all of its edits that are
 * still free. A picture that is taken asks for none, so a crowd of like ones costs few searches.
 */
#include "cli/duplicates/edits.h"

#include "cli/base/parallel.h"
#include "cli/duplicates/ranking.h"

/* Of at least one of the two pictures. Less is more likely a logo that both carry. */
#define LEAST_SHARED_AREA "0.25"

/* A round grows while its searches find little that another of them finds too. */
#define MOST_PER_STATEMENT 128
#define MOST_HITS_PER_SEARCH 16

/* Leaves most of a server's connections to others. */
#define MOST_CONNECTIONS 16

/* The corners of a box come lower right first. OFFSET keeps the search inside the loop. */
static const char search_sql[] =
    "SELECT own.id, hit.* FROM {table} own, LATERAL ("
    " SELECT other.id, m.mirrored,"
    "  (m.a_box[1])[0], (m.a_box[1])[1], (m.a_box[0])[0], (m.a_box[0])[1],"
    "  (m.b_box[1])[0], (m.b_box[1])[1], (m.b_box[0])[0], (m.b_box[0])[1]"
    " FROM {table} other, match_regions(own.{regions}, other.{regions}) m"
    " WHERE other.{regions} && own.{regions} AND other.id <> own.id"
    "  AND greatest(area(m.a_box) / own.width / own.height,"
    "   area(m.b_box) / other.width / other.height) >= " LEAST_SHARED_AREA " OFFSET 0) hit"
    " WHERE own.id = ANY($1::int8[]) ORDER BY 1, 2";

enum { OWN, OTHER, MIRRORED, BOXES };

/* A picture: a file to keep, and any spares of it. */
typedef struct version {
    cli_entry *entry;
    GArray *group; /* or NULL */
    bool is_taken;
    const PGresult *hits; /* during its round, if it has any */
    int first_hit;
} version;

typedef struct searching {
    cli_connection *connections[MOST_CONNECTIONS];
    PGresult *results[MOST_CONNECTIONS];
    size_t connection_count;
    GPtrArray *round;  /* of versions */
    GHashTable *by_id; /* of each version's entry */
} searching;

void cli_require_regions(cli_connection *connection) {
    if (!cli_has_regions(connection))
        cli_fail(CLI_FAILED,
                 "table %s is of rbir 0.1.0, and has no regions for --edited\n"
                 "Run \"rbir load\" on its folders once.",
                 connection->table);
    if (!cli_has_index(connection, "{regions}"))
        cli_note("this is slow without the indexes, which \"rbir load\" builds when it finishes");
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
    return cli_compare_versions(((const version *)a)->entry, ((const version *)b)->entry);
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

/* Takes over the groups. If no file is here at all, they are another machine's. */
static GArray *list_versions(const cli_library *library, GPtrArray *groups) {
    GArray *versions = g_array_new(false, false, sizeof(version));
    g_autoptr(GHashTable) listed = g_hash_table_new(hash_bytes, have_equal_bytes);
    g_autoptr(GList) entries = g_hash_table_get_values(library->entries);
    bool is_any_here = false;

    while (groups->len > 0) {
        GArray *group = g_ptr_array_steal_index(groups, groups->len - 1);

        for (guint i = 0; i < group->len; i++)
            g_hash_table_add(listed, cli_member_at(group, i)->entry);
        g_array_append_vals(versions,
                            &(version){.entry = cli_member_at(group, 0)->entry, .group = group}, 1);
    }
    entries = g_list_sort(entries, (GCompareFunc)cli_compare_versions);
    for (const GList *link = entries; link; link = link->next)
        is_any_here |= ((cli_entry *)link->data)->is_here;
    for (const GList *link = entries; link; link = link->next) {
        cli_entry *entry = link->data;

        if (entry->row.has_sha256 && (entry->presence == CLI_FILE_SAME || !is_any_here) &&
            g_hash_table_add(listed, entry))
            g_array_append_vals(versions, &(version){.entry = entry}, 1);
    }
    g_array_sort(versions, compare_versions);
    for (version *one = (version *)versions->data; one < (version *)versions->data + versions->len;
         one++)
        one->is_taken = is_any_here && one->entry->presence != CLI_FILE_SAME;
    return versions;
}

static void search_share(size_t number, void *context) {
    searching *self = context;
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(gint64));

    for (size_t i = number; i < self->round->len; i += self->connection_count)
        g_array_append_val(ids, ((version *)self->round->pdata[i])->entry->row.id);

    g_autofree char *array = cli_id_array((const gint64 *)ids->data, ids->len);
    const PGresult *hits = self->results[number] =
        CLI_QUERY(self->connections[number], search_sql, cli_text(array));

    for (int row = PQntuples(hits) - 1; row >= 0; row--) {
        version *own = g_hash_table_lookup(self->by_id, &(gint64){cli_get_integer(hits, row, OWN)});

        own->hits = hits;
        own->first_hit = row;
    }
}

static rbir_box get_box(const PGresult *hits, int row, int column) {
    int32_t sides[4];

    for (int i = 0; i < 4; i++)
        sides[i] = (int32_t)cli_get_integer(hits, row, column + i);
    return (rbir_box){sides[0], sides[1], sides[2], sides[3]};
}

static void add_edit(version *own, version *edit, int row) {
    cli_member member = {
        .entry = edit->entry,
        .kind = CLI_EDITED,
        .boxes = {get_box(own->hits, row, BOXES), get_box(own->hits, row, BOXES + 4)},
        .is_mirrored = cli_get_boolean(own->hits, row, MIRRORED)};

    if (!own->group) {
        own->group = g_array_new(false, false, sizeof member);
        g_array_append_vals(own->group, &(cli_member){.entry = own->entry, .kind = CLI_KEEP}, 1);
    }
    g_array_append_val(own->group, member);
    for (guint i = 1; edit->group && i < edit->group->len; i++) {
        cli_member_at(edit->group, i)->kind = CLI_EDITED;
        g_array_append_vals(own->group, cli_member_at(edit->group, i), 1);
    }
    g_clear_pointer(&edit->group, g_array_unref);
    edit->is_taken = true;
}

static void take_edits(const searching *self, version *own) {
    own->is_taken = true;
    for (int row = own->first_hit; own->hits && row < PQntuples(own->hits) &&
                                   cli_get_integer(own->hits, row, OWN) == own->entry->row.id;
         row++) {
        version *edit =
            g_hash_table_lookup(self->by_id, &(gint64){cli_get_integer(own->hits, row, OTHER)});

        if (edit && !edit->is_taken)
            add_edit(own, edit, row);
    }
}

/* Returns the number of hits. */
static size_t run_round(searching *self) {
    size_t hits = 0;

    cli_run_parallel(NULL, self->connection_count, search_share, self);
    for (guint i = 0; i < self->round->len; i++)
        if (!((version *)self->round->pdata[i])->is_taken)
            take_edits(self, self->round->pdata[i]);
    for (size_t i = 0; i < self->connection_count; i++) {
        hits += PQntuples(self->results[i]);
        PQclear(self->results[i]);
    }
    return hits;
}

static void search_all(searching *self, GArray *versions) {
    size_t per_statement = 1;

    cli_start_progress("finding edits", versions->len);
    for (guint next = 0; next < versions->len;) {
        g_ptr_array_set_size(self->round, 0);
        for (; next < versions->len && self->round->len < per_statement * self->connection_count;
             next++) {
            version *one = &g_array_index(versions, version, next);

            if (!one->is_taken && !one->entry->is_in_trash)
                g_ptr_array_add(self->round, one);
            cli_advance_progress();
        }
        per_statement = run_round(self) > MOST_HITS_PER_SEARCH * self->round->len
                            ? 1
                            : MIN(2 * per_statement, MOST_PER_STATEMENT);
    }
    cli_end_progress();
}

void cli_add_edits(cli_library *library, GPtrArray *groups) {
    read_all_entries(library);

    g_autoptr(GArray) versions = list_versions(library, groups);
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GPtrArray) round = g_ptr_array_new();
    searching self = {.connections = {library->connection},
                      .connection_count = 1,
                      .round = round,
                      .by_id = by_id};
    version *all = (version *)versions->data;

    for (guint i = 0; i < versions->len; i++)
        g_hash_table_insert(by_id, &all[i].entry->row.id, &all[i]);
    while (self.connection_count <
               MIN(MIN((size_t)cli_jobs(), MOST_CONNECTIONS), versions->len / MOST_PER_STATEMENT) &&
           (self.connections[self.connection_count] = cli_connect_again(library->connection)))
        self.connection_count++;
    search_all(&self, versions);
    while (--self.connection_count > 0)
        cli_disconnect(self.connections[self.connection_count]);
    for (guint i = 0; i < versions->len; i++)
        if (all[i].group)
            g_ptr_array_add(groups, all[i].group);
}
