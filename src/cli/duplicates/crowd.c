/*
 * Each picture is read once, for its excerpt: the places in which this crowd varies most. Pairs are
 * then ruled out and ranked by their excerpts, and only the nearest few are compared in full.
 */
#include "cli/duplicates/crowd.h"

#include "cli/base/parallel.h"
#include "cli/files/description.h"
#include "compare/summary/excerpt.h"

/* More than one, so that a copy which fits two different pictures is noticed. */
#define NEAREST 3

/* A blurred copy is near to all, and is compared with only this many of those that propose it. */
#define MOST_ACCEPTED 6

/* The places are chosen by this many pictures. */
#define MOST_SAMPLED 128

/* A picture looks this far each way, in an order that keeps like ones together. */
#define WINDOW 5000

/* A cell of a mosaic stands for many places, and is all that shows colors. */
#define MOSAIC_WEIGHT 4

/* Smaller crowds pass too quickly for a progress bar. */
#define LEAST_SHOWN 200

typedef struct proposal {
    struct member *from, *to;
    gint32 distance;
} proposal;

typedef struct member {
    cli_picture *picture;
    bool is_read;
    bool is_active;     /* it stands for all that are joined with it */
    bool has_news;      /* it has not yet looked, or it or a near one has been joined since */
    rbir_raster raster; /* only until the places are chosen */
    rbir_excerpt excerpt;
    int count;
    proposal nearest[NEAREST + 1]; /* the last is room to drop one */
} member;

typedef struct crowd {
    cli_library *library;
    member *members;
    member **order;
    size_t count;
    size_t sample_step;
    rbir_excerpt_plan plan;
} crowd;

static const char *label_for(size_t count, const char *label) {
    return count >= LEAST_SHOWN ? label : NULL;
}

static void read_member(const crowd *self, member *one) {
    cli_entry *entry = cli_best_entry(one->picture);
    g_auto(cli_image_file) file = {0};

    if (!cli_open_entry(self->library, entry, &file))
        return;

    rbir_reading reading = cli_cached_reading_of(&file);

    one->is_read =
        rbir_begin_excerpt(&reading, &self->plan, &one->raster, &one->excerpt) == RBIR_OK;
    if (!one->is_read)
        cli_report_unreadable(self->library, entry, reading.message);
}

static void read_sampled(size_t number, void *context) {
    const crowd *self = context;

    read_member(self, &self->members[number * self->sample_step]);
}

static void make_excerpt(size_t number, void *context) {
    const crowd *self = context;
    member *one = &self->members[number];

    if (number % self->sample_step != 0)
        read_member(self, one);
    if (one->is_read)
        rbir_finish_excerpt(&self->plan, &one->raster, &one->excerpt);
    g_clear_pointer(&one->raster.planes, free);
}

static void make_excerpts(crowd *self) {
    const cli_row *typical = &cli_best_entry(self->members[self->count / 2].picture)->row;
    const rbir_raster *rasters[MOST_SAMPLED];
    int sampled = 0;

    self->sample_step = (self->count + MOST_SAMPLED - 1) / MOST_SAMPLED;
    rbir_size_excerpts(&self->plan, typical->width, typical->height);
    cli_run_parallel(NULL, (self->count + self->sample_step - 1) / self->sample_step, read_sampled,
                     self);
    for (size_t i = 0; i < self->count; i += self->sample_step)
        if (self->members[i].is_read)
            rasters[sampled++] = &self->members[i].raster;
    if (!rbir_choose_places(&self->plan, rasters, sampled))
        cli_fail(CLI_FAILED, "out of memory");
    cli_run_parallel(label_for(self->count, "reading"), self->count, make_excerpt, self);
}

static gint32 mosaic_distance(const cli_mosaic *a, const cli_mosaic *b) {
    gint32 sum = 0;

    for (int i = 0; i < RBIR_MOSAIC_BYTES; i++)
        sum += (a->cells[i] - b->cells[i]) * (a->cells[i] - b->cells[i]);
    return MOSAIC_WEIGHT * sum;
}

static void add_nearest(member *one, proposal next) {
    int at = one->count;

    for (; at > 0 && one->nearest[at - 1].distance > next.distance; at--)
        one->nearest[at] = one->nearest[at - 1];
    one->nearest[at] = next;
    one->count = MIN(one->count + 1, NEAREST);
}

static void find_nearest(size_t place, void *context) {
    const crowd *self = context;
    member *one = self->order[place];

    one->count = 0;
    if (!one->is_active || !one->has_news)
        return;
    for (size_t i = place - MIN(place, WINDOW); i < MIN(place + WINDOW, self->count); i++) {
        member *other = self->order[i];
        gint32 limit = one->count == NEAREST ? one->nearest[NEAREST - 1].distance : G_MAXINT32;

        if (other == one || !other->is_active)
            continue;

        gint32 distance = RBIR_KERNEL(rbir_excerpt_distance)(&one->excerpt, &other->excerpt, limit);

        if (distance >= limit || !cli_mosaics_agree(one->picture->mosaic, other->picture->mosaic))
            continue;
        distance += mosaic_distance(one->picture->mosaic, other->picture->mosaic);
        add_nearest(one, (proposal){one, other, distance});
        /* That is most likely the very same pixels. If so, the next round looks on from there. */
        if (distance == 0 && other < one && !cli_known_verdict(one->picture, other->picture)) {
            one->nearest[0] = (proposal){one, other, 0};
            one->count = 1;
            break;
        }
    }
}

static int compare_proposals(const void *a, const void *b) {
    const proposal *first = a, *second = b;

    if (first->to != second->to)
        return first->to < second->to ? -1 : 1;
    if (first->distance != second->distance)
        return first->distance - second->distance;
    return (first->from > second->from) - (first->from < second->from);
}

static GArray *new_pairs(const crowd *self) {
    GArray *pairs = g_array_new(false, false, sizeof(cli_pair));
    g_autoptr(GArray) proposals = g_array_new(false, false, sizeof(proposal));
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);

    for (const member *one = self->members; one < self->members + self->count; one++)
        g_array_append_vals(proposals, one->nearest, one->count);
    g_array_sort(proposals, compare_proposals);
    for (guint i = 0, rank = 0; i < proposals->len; i++) {
        const proposal *next = &g_array_index(proposals, proposal, i);
        cli_pair pair = {next->from->picture, next->to->picture};
        gint64 key = (MIN(next->from, next->to) - self->members) * (gint64)self->count +
                     (MAX(next->from, next->to) - self->members);

        rank = i > 0 && next[-1].to == next->to ? rank + 1 : 0;
        if ((rank < MOST_ACCEPTED || next->distance == 0) && !cli_known_verdict(pair.a, pair.b) &&
            g_hash_table_add(listed, g_memdup2(&key, sizeof key)))
            g_array_append_val(pairs, pair);
    }
    return pairs;
}

/* Copies of one picture fill each other's lists, so only one of them goes on to the next round. */
static bool run_round(crowd *self) {
    cli_run_parallel(label_for(self->count, "sorting"), self->count, find_nearest, self);

    g_autoptr(GArray) pairs = new_pairs(self);
    g_autoptr(GHashTable) grown = g_hash_table_new(NULL, NULL);

    cli_compare_pairs(self->library, pairs, label_for(pairs->len, "comparing"));
    for (member *one = self->members; one < self->members + self->count; one++)
        if (one->is_active && cli_root_of(one->picture) != one->picture) {
            one->is_active = false;
            g_hash_table_add(grown, cli_root_of(one->picture));
        }
    for (member *one = self->members; one < self->members + self->count; one++) {
        one->has_news = g_hash_table_contains(grown, one->picture);
        for (int i = 0; i < one->count; i++)
            one->has_news |= g_hash_table_contains(grown, cli_root_of(one->nearest[i].to->picture));
    }
    return g_hash_table_size(grown) > 0;
}

/*
 * The rounds show a joined picture's neighbors only the one that stands for it. That may differ
 * from them in a place that a smaller copy has lost.
 */
static void meet_neighbors(const crowd *self) {
    g_autoptr(GArray) pairs = g_array_new(false, false, sizeof(cli_pair));

    for (const member *one = self->members; one < self->members + self->count; one++) {
        const cli_picture *root = cli_root_of(one->picture);

        for (guint i = 0, met = 0; root != one->picture && i < root->verdicts->len && met < NEAREST;
             i++) {
            cli_pair pair = {one->picture, g_array_index(root->verdicts, cli_verdict, i).other};

            if (cli_root_of(pair.b) != pair.b)
                continue;
            met++;
            if (!cli_known_verdict(pair.a, pair.b) &&
                cli_mosaics_agree(pair.a->mosaic, pair.b->mosaic))
                g_array_append_val(pairs, pair);
        }
    }
    cli_compare_pairs(self->library, pairs, label_for(pairs->len, "comparing"));
}

static int compare_projections(const void *a, const void *b) {
    const member *first = *(member *const *)a, *second = *(member *const *)b;
    gint32 ahead = first->excerpt.projection - second->excerpt.projection;

    return ahead != 0 ? ahead : (first > second) - (first < second);
}

void cli_compare_crowd(cli_library *library, const GPtrArray *pictures) {
    crowd self = {.library = library,
                  .members = g_new0(member, pictures->len),
                  .order = g_new(member *, pictures->len),
                  .count = pictures->len};

    for (size_t i = 0; i < self.count; i++) {
        self.members[i].picture = pictures->pdata[i];
        self.order[i] = &self.members[i];
    }
    make_excerpts(&self);
    for (member *one = self.members; one < self.members + self.count; one++)
        one->is_active = one->has_news = one->is_read;
    qsort(self.order, self.count, sizeof *self.order, compare_projections);
    while (run_round(&self))
        continue;
    meet_neighbors(&self);
    g_free(self.members);
    g_free(self.order);
}
