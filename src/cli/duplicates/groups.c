/*
 * Pairs that are the same first join pictures into families. A family may be a chain whose ends
 * differ, so it is then cut into groups, each around the picture to keep. No outcome depends on the
 * order in which threads get to their work.
 */
#include "cli/duplicates/groups.h"

#include "cli/base/parallel.h"
#include "cli/duplicates/candidates.h"
#include "cli/duplicates/crowd.h"
#include "cli/duplicates/keeper.h"

/* Up to this many like pictures, every pair is compared. */
#define MOST_WITHOUT_CROWD 3

/* Leads in detail need not form an order, so the search for the best must end by a count. */
#define MOST_STEPS 100
#define MOST_GATHERINGS 8

/* Of the different pictures in its family, a member is compared with up to this many. */
#define MOST_RIVALS 4

typedef struct grouping {
    cli_library *library;
    GPtrArray *families; /* each a GPtrArray of pictures */
    GMutex lock;         /* for the groups */
    GPtrArray *groups;
} grouping;

static GPtrArray *new_array_of_arrays(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

/* Returns an array of pictures for each set. */
static GPtrArray *read_pictures(cli_library *library, const GPtrArray *sets) {
    GPtrArray *all = new_array_of_arrays();
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(gint64));
    size_t stale = 0;

    for (guint i = 0; i < sets->len; i++) {
        const GArray *set = sets->pdata[i];

        for (guint j = 0; j < set->len; j++)
            g_array_append_val(ids, g_array_index(set, cli_mosaic, j).id);
    }
    cli_read_entries(library, ids);
    for (guint i = 0; i < sets->len; i++)
        g_ptr_array_add(all, cli_pictures_of(library, sets->pdata[i], &stale));
    if (stale > 0)
        cli_note("left out %zu of the files, as changed or gone since they were loaded", stale);
    return all;
}

static void compare_candidates(cli_library *library, const GPtrArray *all) {
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(cli_pair));

    for (guint i = 0; i < all->len; i++) {
        const GPtrArray *pictures = all->pdata[i];
        g_autoptr(GPtrArray) some = g_ptr_array_new();

        for (guint j = 0; j < pictures->len; j++)
            if (cli_is_comparable(pictures->pdata[j]))
                g_ptr_array_add(some, pictures->pdata[j]);
        if (some->len > MOST_WITHOUT_CROWD) {
            cli_compare_crowd(library, some);
            continue;
        }
        for (guint a = 0; a < some->len; a++)
            for (guint b = a + 1; b < some->len; b++)
                g_array_append_vals(pairs, &(cli_pair){some->pdata[a], some->pdata[b]}, 1);
    }
    cli_compare_pairs(library, pairs, "comparing");
}

static GPtrArray *list_families(const GPtrArray *all) {
    GPtrArray *families = new_array_of_arrays();
    g_autoptr(GHashTable) by_root = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < all->len; i++) {
        const GPtrArray *pictures = all->pdata[i];

        for (guint j = 0; j < pictures->len; j++) {
            cli_picture *picture = pictures->pdata[j], *root = cli_root_of(picture);

            picture->root = root;
            /* A root is the first of its family. */
            if (root == picture) {
                g_ptr_array_add(families, g_ptr_array_new());
                g_hash_table_insert(by_root, root, families->pdata[families->len - 1]);
            }
            g_ptr_array_add(g_hash_table_lookup(by_root, root), picture);
        }
    }
    return families;
}

/* Whether a free picture that differs from the center has the better claim to its copy. */
static bool has_other_source(cli_library *library, cli_picture *center, cli_picture *copy) {
    for (guint i = 0; i < copy->verdicts->len; i++) {
        cli_verdict verdict = g_array_index(copy->verdicts, cli_verdict, i);

        if (verdict.is_same && verdict.detail < 0 && verdict.other != center &&
            !verdict.other->keeper && !cli_verdict_on(library, center, verdict.other).is_same &&
            cli_likelier_source(library, copy, center, verdict.other) < 0)
            return true;
    }
    return false;
}

/* The free pictures that are the same as the center, after it. Those of its copies are tried too.
 */
static GPtrArray *gather(cli_library *library, cli_picture *center) {
    GPtrArray *copies = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    g_ptr_array_add(copies, center);
    g_hash_table_add(seen, center);
    for (guint i = 0; i < copies->len; i++) {
        const cli_picture *copy = copies->pdata[i];

        for (guint j = 0; j < copy->verdicts->len; j++) {
            cli_verdict known = g_array_index(copy->verdicts, cli_verdict, j);

            if (known.is_same && !known.other->keeper && g_hash_table_add(seen, known.other) &&
                cli_verdict_on(library, center, known.other).is_same &&
                !has_other_source(library, center, known.other))
                g_ptr_array_add(copies, known.other);
        }
    }
    return copies;
}

/*
 * In a crowd, a copy may have met only a twin of its source. Returns whether some member has now
 * turned out the same as a picture that the center is not.
 */
static bool meet_rivals(cli_library *library, const GPtrArray *copies) {
    const cli_picture *center = copies->pdata[0];
    bool has_news = false;

    for (guint i = 0, rivals = 0; i < center->verdicts->len && rivals < MOST_RIVALS; i++) {
        cli_verdict rival = g_array_index(center->verdicts, cli_verdict, i);

        if (rival.is_same || rival.other->root != center->root)
            continue;
        rivals++;
        for (guint j = 1; j < copies->len; j++)
            if (!cli_known_verdict(copies->pdata[j], rival.other))
                has_news |= cli_verdict_on(library, copies->pdata[j], rival.other).is_same;
    }
    return has_news;
}

static GPtrArray *gather_around_best(cli_library *library, cli_picture *center) {
    for (int gatherings = 1;; gatherings++) {
        cli_picture *better;

        for (int steps = 0; steps < MOST_STEPS && (better = cli_better_than(center)); steps++)
            center = better;

        GPtrArray *copies = gather(library, center);

        if (gatherings == MOST_GATHERINGS ||
            (!cli_better_than(center) && !meet_rivals(library, copies)))
            return copies;
        g_ptr_array_unref(copies);
    }
}

/*
 * A small copy that fits a different picture about as well may be a copy of either. And if two
 * copies differ, the keeper lies between them, unless it has the detail to be the source of both.
 */
static bool is_in_doubt(cli_library *library, cli_picture *copy) {
    cli_picture *keeper = copy->keeper;
    const cli_verdict *on_keeper = cli_known_verdict(copy, keeper);

    if (on_keeper->detail > 0 && !cli_best_entry(copy)->is_in_trash)
        return true;
    for (guint i = 0; i < copy->verdicts->len; i++) {
        const cli_verdict *verdict = &g_array_index(copy->verdicts, cli_verdict, i);

        if (verdict->is_same ? verdict->other->keeper != keeper && verdict->detail <= 0 &&
                                   cli_likelier_source(library, copy, keeper, verdict->other) <= 0
                             : verdict->other->root == copy->root &&
                                   verdict->other->keeper == keeper && on_keeper->detail >= 0)
            return true;
    }
    return false;
}

static void add_members(GArray *group, const cli_picture *picture) {
    cli_kind kind = group->len == 0 ? CLI_IDENTICAL : CLI_SAME;

    for (guint i = 0; i < picture->entries->len; i++) {
        cli_member member = {.entry = picture->entries->pdata[i], .kind = CLI_KEEP};

        if (group->len > 0) {
            member.kind = kind;
            member.spare_of = cli_member_at(group, 0)->entry;
        }
        g_array_append_val(group, member);
    }
}

static GArray *group_of(const cli_picture *picture) {
    GArray *group = g_array_new(false, false, sizeof(cli_member));

    add_members(group, picture);
    return group;
}

static int compare_spares(const void *a, const void *b) {
    const cli_member *first = a, *second = b;

    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return strcmp(first->entry->row.file.path, second->entry->row.file.path);
}

/* Nothing is kept in a recycle bin. */
static void hand_in(grouping *self, GArray *group) {
    if (group->len < 2 || cli_member_at(group, 0)->entry->is_in_trash) {
        g_array_unref(group);
        return;
    }
    g_array_sort(group, compare_spares);
    g_mutex_lock(&self->lock);
    g_ptr_array_add(self->groups, group);
    g_mutex_unlock(&self->lock);
}

static void form_group(grouping *self, cli_picture *start) {
    g_autoptr(GPtrArray) copies = gather_around_best(self->library, start);
    GArray *group = group_of(copies->pdata[0]);

    for (guint i = 0; i < copies->len; i++)
        ((cli_picture *)copies->pdata[i])->keeper = copies->pdata[0];
    for (guint i = 1; i < copies->len; i++)
        if (is_in_doubt(self->library, copies->pdata[i]))
            hand_in(self, group_of(copies->pdata[i]));
        else
            add_members(group, copies->pdata[i]);
    hand_in(self, group);
}

static void split_family(size_t number, void *context) {
    grouping *self = context;
    const GPtrArray *family = self->families->pdata[number];

    for (guint i = 0; i < family->len; i++)
        while (!((cli_picture *)family->pdata[i])->keeper)
            form_group(self, family->pdata[i]);
}

GPtrArray *cli_find_groups(cli_library *library, bool only_identical) {
    g_autoptr(GPtrArray) sets = cli_find_candidates(library->connection);
    g_autoptr(GPtrArray) pictures = read_pictures(library, sets);

    if (!only_identical)
        compare_candidates(library, pictures);

    g_autoptr(GPtrArray) families = list_families(pictures);
    grouping self = {.library = library,
                     .families = families,
                     .groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};

    g_mutex_init(&self.lock);
    cli_run_parallel("grouping", families->len, split_family, &self);
    g_mutex_clear(&self.lock);
    return self.groups;
}
