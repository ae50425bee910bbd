/*
 * Confirms proposed pairs and forms groups. Confirmed pairs first join pictures into families. A
 * family may be a chain whose ends have nothing in common, so it is then cut into groups, each
 * around a center that all its members are compared with. The outcome does not depend on the order
 * in which the threads get to the pairs, and a family costs a few comparisons per pair at most.
 */
#include "cli/duplicates/groups.h"

#include <math.h>

#include "cli/db/copies.h"
#include "cli/db/workers.h"

/* As proposed, the larger picture is first; in a group, its leader is. */
typedef struct pair {
    cli_picture *first, *second;
    double correlation; /* NAN until it is needed */
} pair;

typedef struct grouping {
    GArray *pairs;       /* sorted */
    GPtrArray *families; /* each a GPtrArray of pictures */

    GMutex lock; /* for the pictures' roots while pairs are confirmed, and for what follows */
    GPtrArray *groups;
    size_t left_out;
} grouping;

static int compare_pairs(const void *a, const void *b) {
    const pair *left = a, *right = b;
    int order = cli_compare_larger_first(&left->first, &right->first);

    return order ? order : cli_compare_larger_first(&left->second, &right->second);
}

static double correlate(cli_connection *connection, const grouping *self, cli_picture *a,
                        cli_picture *b) {
    pair key = {MIN(a, b), MAX(a, b), NAN};
    const pair *known =
        bsearch(&key, self->pairs->data, self->pairs->len, sizeof key, compare_pairs);

    if (known && !isnan(known->correlation))
        return known->correlation;

    g_autoptr(PGresult) result =
        CLI_QUERY(connection,
                  "SELECT image_correlation(a.thumbnail, b.thumbnail)"
                  " FROM {table} a, {table} b WHERE a.id = $1 AND b.id = $2",
                  cli_integer(key.first->id), cli_integer(key.second->id));

    return PQntuples(result) > 0 ? cli_get_double(result, 0, 0) : 0;
}

static cli_picture *root_of(cli_picture *picture) {
    while (picture->root != picture) {
        picture->root = picture->root->root;
        picture = picture->root;
    }
    return picture;
}

static void confirm_pair(cli_connection *connection, size_t number, void *context) {
    grouping *self = context;
    pair *proposed = &g_array_index(self->pairs, pair, number);

    g_mutex_lock(&self->lock);
    bool is_joined = root_of(proposed->first) == root_of(proposed->second);
    g_mutex_unlock(&self->lock);

    if (is_joined)
        return;
    proposed->correlation = correlate(connection, self, proposed->first, proposed->second);
    if (proposed->correlation >= CLI_DUPLICATE_CORRELATION) {
        g_mutex_lock(&self->lock);
        cli_picture *a = root_of(proposed->first), *b = root_of(proposed->second);
        MAX(a, b)->root = MIN(a, b);
        g_mutex_unlock(&self->lock);
    }
}

static void list_pairs(grouping *self, const cli_pictures *pictures) {
    for (size_t i = 0; i < pictures->count; i++) {
        cli_picture *picture = &pictures->all[i];

        for (guint j = 0; j < picture->neighbors->len; j++) {
            pair proposed = {picture, picture->neighbors->pdata[j], NAN};

            if (proposed.first < proposed.second)
                g_array_append_val(self->pairs, proposed);
        }
    }
}

/* Also leaves each picture only the neighbors of its own family. */
static void list_families(grouping *self, const cli_pictures *pictures) {
    g_autofree GPtrArray **by_root = g_new0(GPtrArray *, pictures->count);

    for (size_t i = 0; i < pictures->count; i++) {
        cli_picture *picture = &pictures->all[i], *root = root_of(picture);
        GPtrArray *neighbors = picture->neighbors;

        for (guint j = neighbors->len; j-- > 0;)
            if (root_of(neighbors->pdata[j]) != root)
                g_ptr_array_remove_index_fast(neighbors, j);
        if (neighbors->len == 0 && picture->rows->len == 1)
            continue;
        /* A root is the first of its family. */
        if (root == picture)
            g_ptr_array_add(self->families, by_root[i] = g_ptr_array_new());
        g_ptr_array_add(by_root[root - pictures->all], picture);
    }
}

/*
 * A file that was moved or edited since it was loaded must not pass for a spare copy of the only
 * one there is. If none of the files is here, they are another machine's, and the rows stand.
 */
static size_t leave_out_stale_rows(const GPtrArray *family) {
    g_autoptr(GHashTable) stale = g_hash_table_new(NULL, NULL);
    bool is_any_here = false;

    for (guint i = 0; i < family->len; i++) {
        GPtrArray *rows = ((cli_picture *)family->pdata[i])->rows;

        for (guint j = 0; j < rows->len; j++) {
            cli_presence presence = cli_look_for(&((cli_row *)rows->pdata[j])->file);

            is_any_here |= presence != CLI_FILE_GONE;
            if (presence != CLI_FILE_SAME)
                g_hash_table_add(stale, rows->pdata[j]);
        }
    }
    if (!is_any_here)
        return 0;
    for (guint i = 0; i < family->len; i++) {
        cli_picture *picture = family->pdata[i];

        for (guint j = picture->rows->len; j-- > 0;)
            if (g_hash_table_contains(stale, picture->rows->pdata[j]))
                g_ptr_array_remove_index_fast(picture->rows, j);
        g_ptr_array_sort(picture->rows, cli_compare_larger_first);
        picture->is_taken = picture->rows->len == 0;
    }
    return g_hash_table_size(stale);
}

/* Returns the center's copies, itself among them, each as a pair with it, largest first. */
static GArray *gather(cli_connection *connection, const grouping *self, cli_picture *center) {
    GArray *copies = g_array_new(false, false, sizeof(pair));
    pair copy = {center, center, 1};

    center->is_taken = true;
    g_array_append_val(copies, copy);
    /* The neighbors of a copy are worth a look too, as the center proposes only a few. */
    for (guint i = 0; i < copies->len; i++) {
        const GPtrArray *neighbors = g_array_index(copies, pair, i).second->neighbors;

        for (guint j = 0; j < neighbors->len; j++) {
            cli_picture *other = neighbors->pdata[j];

            if (other->is_taken || other->last_center == center)
                continue;
            other->last_center = center;
            copy = (pair){center, other, correlate(connection, self, center, other)};
            other->is_taken = copy.correlation >= CLI_DUPLICATE_CORRELATION;
            if (other->is_taken)
                g_array_append_val(copies, copy);
        }
    }
    g_array_sort(copies, compare_pairs);
    return copies;
}

/* People keep the first of a group, so the largest leads if all the others are copies of it. */
static void prefer_largest(cli_connection *connection, const grouping *self, GArray *copies) {
    cli_picture *largest = g_array_index(copies, pair, 0).second;
    g_autofree pair *instead = g_new(pair, copies->len);

    if (largest == g_array_index(copies, pair, 0).first)
        return;
    for (guint i = 0; i < copies->len; i++) {
        cli_picture *copy = g_array_index(copies, pair, i).second;

        instead[i] = (pair){largest, copy, i == 0 ? 1 : correlate(connection, self, largest, copy)};
        if (instead[i].correlation < CLI_DUPLICATE_CORRELATION)
            return;
    }
    memcpy(copies->data, instead, copies->len * sizeof *instead);
}

static void add_members(GArray *group, const pair *copy) {
    for (guint i = 0; i < copy->second->rows->len; i++) {
        cli_member member = {copy->second->rows->pdata[i], copy->correlation};

        g_array_append_val(group, member);
    }
}

static GArray *group_of(const GArray *copies) {
    GArray *group = g_array_new(false, false, sizeof(cli_member));
    cli_picture *first = g_array_index(copies, pair, 0).first;

    add_members(group, &(pair){first, first, 1});
    for (guint i = 0; i < copies->len; i++)
        if (g_array_index(copies, pair, i).second != first)
            add_members(group, &g_array_index(copies, pair, i));
    return group;
}

/* An original is proposed with more of its edits than they are with each other. */
static int compare_central_first(const void *a, const void *b) {
    guint first = (*(cli_picture *const *)a)->neighbors->len;
    guint second = (*(cli_picture *const *)b)->neighbors->len;

    return first != second ? (first < second) - (first > second) : cli_compare_larger_first(a, b);
}

static void split_family(cli_connection *connection, size_t number, void *context) {
    grouping *self = context;
    GPtrArray *family = self->families->pdata[number];
    size_t left_out = leave_out_stale_rows(family);

    g_ptr_array_sort(family, compare_central_first);
    for (guint i = 0; i < family->len; i++) {
        if (((cli_picture *)family->pdata[i])->is_taken)
            continue;

        g_autoptr(GArray) copies = gather(connection, self, family->pdata[i]);

        prefer_largest(connection, self, copies);

        g_autoptr(GArray) group = group_of(copies);

        g_mutex_lock(&self->lock);
        if (group->len > 1)
            g_ptr_array_add(self->groups, g_array_ref(group));
        g_mutex_unlock(&self->lock);
    }
    g_mutex_lock(&self->lock);
    self->left_out += left_out;
    g_mutex_unlock(&self->lock);
}

static int compare_groups(const void *a, const void *b) {
    return strcmp(g_array_index(*(GArray *const *)a, cli_member, 0).row->file.path,
                  g_array_index(*(GArray *const *)b, cli_member, 0).row->file.path);
}

GPtrArray *cli_find_groups(cli_connection *connection, int jobs, const cli_pictures *pictures) {
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(pair));
    g_autoptr(GPtrArray) families =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    grouping self = {.pairs = pairs,
                     .families = families,
                     .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};

    g_mutex_init(&self.lock);
    list_pairs(&self, pictures);
    cli_run_tasks(connection, jobs,
                  (cli_tasks){"comparing", pairs->len, confirm_pair, &self, NULL});
    list_families(&self, pictures);
    cli_run_tasks(connection, jobs,
                  (cli_tasks){"grouping", families->len, split_family, &self, NULL});
    g_mutex_clear(&self.lock);
    if (self.left_out > 0)
        cli_note("left out %zu of the files, as changed or gone since they were loaded",
                 self.left_out);
    g_ptr_array_sort(self.groups, compare_groups);
    return self.groups;
}
