/*
 * The pictures are indexed in memory, as many at a time as fit. Every earlier picture then asks for
 * its edits among them in turn. An edit does not ask, so a crowd of like ones costs few searches.
 */
#include "cli/duplicates/versions.h"

#include <stdatomic.h>

#include "cli/base/memory.h"
#include "cli/base/parallel.h"
#include "cli/duplicates/region_index.h"
#include "compare/summary/mosaic.h"

/* Of at least one of the two pictures. Less is more likely a logo that both carry. */
#define LEAST_SHARED_AREA 0.25

/* In levels: what rounding leaves. */
#define MOST_GRAY_CHROMA 2

/*
 * Every page of text passes the first check with every other. Up to this many are all matched, and
 * the more there are, the fewer: but always until some of the likeliest have failed in a row.
 */
#define MOST_MATCHED_IN_FULL 100
#define LEAST_MISSES 10

#define SETS_PER_STATEMENT 4096
/* It costs nothing, and has an ordinary library take the same steps as one that is too large. */
#define FIRST_BLOCK_SETS 16
/* Every earlier picture asks each block again, so blocks are as large as the memory allows. */
#define MEMORY_SHARE 4
#define MOST_BLOCK_BYTES (INT64_C(8) << 30)

/* A round's searches do not know of each other's edits, so it ends once it has found this many. */
#define HITS_PER_ROUND 256

/* The regions of a stretch of the versions. */
typedef struct block {
    guint start;
    GArray *sets;       /* of rbir_regionset */
    GPtrArray *results; /* which those point into */
    gint64 entries;
} block;

typedef struct hit {
    guint own, other;
    rbir_shared_part part;
} hit;

typedef struct searcher {
    cli_region_search *search;
    void *workspace;
} searcher;

typedef struct matching {
    cli_connection *connection;
    cli_version **versions;
    const block *indexed, *asking;
    searcher *searchers; /* one for each thread */

    atomic_uint next, hit_count;
    GMutex lock; /* for the hits */
    GArray *hits;
} matching;

static block new_block(guint start) {
    return (block){start, g_array_new(false, true, sizeof(rbir_regionset)),
                   g_ptr_array_new_with_free_func((GDestroyNotify)PQclear), 0};
}

static void clear_block(block *self) {
    g_array_unref(self->sets);
    g_ptr_array_unref(self->results);
}

static guint end_of(const block *self) {
    return self->start + self->sets->len;
}

static const rbir_regionset *set_at(const block *self, guint place) {
    return &g_array_index(self->sets, rbir_regionset, place - self->start);
}

static int count_colored_cells(const uint8_t *mosaic) {
    const uint8_t *blue = mosaic + RBIR_MOSAIC_CELLS, *red = blue + RBIR_MOSAIC_CELLS;
    int count = 0;

    for (int cell = 0; cell < RBIR_MOSAIC_CELLS; cell++)
        count += abs(blue[cell] - 128) + abs(red[cell] - 128) > MOST_GRAY_CHROMA;
    return count;
}

/* Adds the next sets before the end. That of a row that has gone is empty. */
static void read_more(const matching *self, block *into, guint end) {
    guint start = end_of(into), count = MIN(end - start, SETS_PER_STATEMENT);
    g_autofree gint64 *ids = g_new(gint64, count);

    for (guint i = 0; i < count; i++)
        ids[i] = self->versions[start + i]->entry->row.id;

    g_autofree char *array = cli_id_array(ids, count);
    PGresult *result = cli_query_in_binary(
        self->connection,
        "SELECT t.* FROM unnest($1::int8[]) WITH ORDINALITY asked (id, place) LEFT JOIN LATERAL"
        " (SELECT {regions}, {mosaic} FROM {table} t WHERE t.id = asked.id OFFSET 0) t ON true "
        "ORDER BY place",
        cli_text(array));

    g_ptr_array_add(into->results, result);
    for (int row = 0; row < PQntuples(result); row++) {
        size_t size = PQgetlength(result, row, 0);
        rbir_regionset set = {0};

        if (size >= RBIR_REGIONSET_HEADER_BYTES)
            set = rbir_view_regionset((const uint8_t *)PQgetvalue(result, row, 0), size);
        g_array_append_val(into->sets, set);
        into->entries += set.count;
        if (PQgetlength(result, row, 1) == RBIR_MOSAIC_BYTES)
            self->versions[start + row]->colored_cells =
                count_colored_cells((const uint8_t *)PQgetvalue(result, row, 1));
    }
}

static bool is_large_part(rbir_box box, const cli_version *of) {
    return (double)(box.right - box.left) * (box.bottom - box.top) >=
           LEAST_SHARED_AREA * of->entry->row.width * of->entry->row.height;
}

static void ask(matching *self, const searcher *thread, guint own) {
    const block *indexed = self->indexed;
    const rbir_regionset *set = set_at(self->asking, own);
    guint count =
        cli_search_regions(thread->search, set, MAX(own + 1, indexed->start) - indexed->start);
    guint most_misses =
        MAX(LEAST_MISSES, MOST_MATCHED_IN_FULL * MOST_MATCHED_IN_FULL / MAX(count, 1));
    guint place;

    for (guint misses = 0; misses < most_misses && cli_next_candidate(thread->search, &place);) {
        hit found = {.own = own, .other = indexed->start + place};

        if (self->versions[found.other]->first)
            continue;
        misses++;
        if (!rbir_match(set, set_at(indexed, found.other), thread->workspace, &found.part) ||
            !(is_large_part(found.part.a_box, self->versions[own]) ||
              is_large_part(found.part.b_box, self->versions[found.other])))
            continue;
        misses = 0;
        self->hit_count++;
        g_mutex_lock(&self->lock);
        g_array_append_val(self->hits, found);
        g_mutex_unlock(&self->lock);
    }
}

static void take_turns(size_t thread, void *context) {
    matching *self = context;

    while (self->hit_count < HITS_PER_ROUND) {
        guint own = self->next++;

        if (own >= end_of(self->asking))
            return;
        if (!self->versions[own]->first && !self->versions[own]->entry->is_in_trash)
            ask(self, &self->searchers[thread], own);
        cli_advance_progress();
    }
}

static int compare_hits(const void *a, const void *b) {
    guint first = ((const hit *)a)->own, second = ((const hit *)b)->own;

    return (first > second) - (first < second);
}

static void let_all_ask(matching *self, const block *asking) {
    self->asking = asking;
    for (self->next = asking->start; self->next < end_of(asking);) {
        self->hit_count = 0;
        g_array_set_size(self->hits, 0);
        cli_run_parallel(NULL, cli_jobs(), take_turns, self);
        g_array_sort(self->hits, compare_hits);
        for (guint i = 0; i < self->hits->len; i++) {
            const hit *found = &g_array_index(self->hits, hit, i);
            cli_version *own = self->versions[found->own], *other = self->versions[found->other];

            if (!own->first && !other->first) {
                other->first = own;
                other->part = found->part;
            }
        }
    }
}

static void find_edits_in(matching *self, const block *indexed) {
    cli_region_index index =
        cli_index_regions((const rbir_regionset *)indexed->sets->data, indexed->sets->len);

    self->indexed = indexed;
    for (int i = 0; i < cli_jobs(); i++)
        self->searchers[i].search = cli_new_region_search(&index);
    cli_start_progress("finding edits", end_of(indexed));
    for (guint start = 0; start < indexed->start; start += SETS_PER_STATEMENT) {
        block earlier = new_block(start);

        read_more(self, &earlier, indexed->start);
        let_all_ask(self, &earlier);
        clear_block(&earlier);
    }
    let_all_ask(self, indexed);
    cli_end_progress();
    for (int i = 0; i < cli_jobs(); i++)
        cli_free_region_search(self->searchers[i].search);
    cli_clear_region_index(&index);
}

void cli_match_versions(cli_connection *connection, const GPtrArray *versions) {
    gint64 most_entries =
        MIN(cli_memory_bytes() / MEMORY_SHARE, MOST_BLOCK_BYTES) / (gint64)CLI_INDEXED_ENTRY_BYTES;
    g_autofree searcher *searchers = g_new(searcher, cli_jobs());
    g_autoptr(GArray) hits = g_array_new(false, false, sizeof(hit));
    matching self = {.connection = connection,
                     .versions = (cli_version **)versions->pdata,
                     .searchers = searchers,
                     .hits = hits};

    g_mutex_init(&self.lock);
    for (int i = 0; i < cli_jobs(); i++)
        searchers[i].workspace = g_malloc0(rbir_match_workspace_bytes());
    for (guint start = 0; start < versions->len;) {
        block indexed = new_block(start);
        guint end = start == 0 ? MIN(versions->len, FIRST_BLOCK_SETS) : versions->len;

        while (end_of(&indexed) < end && indexed.entries <= most_entries)
            read_more(&self, &indexed, end);
        find_edits_in(&self, &indexed);
        start = end_of(&indexed);
        clear_block(&indexed);
    }
    for (int i = 0; i < cli_jobs(); i++)
        g_free(searchers[i].workspace);
    g_mutex_clear(&self.lock);
}
