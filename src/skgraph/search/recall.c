/* Which rows are likely to be hits, and when a graph search has read enough. */
#include "skgraph/search/recall.h"

#include <math.h>

#include "skgraph/options.h"

/*
 * The next eight constants are fitted to pictures of many kinds. For a recall of 0.99, a hit's
 * ratio of bound and distance is taken to lie within so many standard deviations of the mean.
 */
#define DEVIATIONS 3.1
#define MARGIN 0.1
#define LOOSE_MARGIN 6
/* Of estimate_loss(). */
#define LOSS_FACTOR 0.0019
#define FALL_WITH_DISTANCE 6
#define MANY_SIGHTINGS 1000
#define GREATEST_PART 0.07
/* Pages at the least, for each tenfold fall of the loss. */
#define LEAST_PAGES 16
/* Tight clusters of frequent values come before loose ones of rare values, whose hits lie late. */
#define LOSS_AMONG_VALUES 0.33
#define JUDGEMENT_PART 8
#define COUNTED_TOGETHER 16
#define MOST_SIGHTINGS (1 << 16)
#define USUAL_ROWS 10

/* skgraph.probes is for this many rows. More take more, by their square root. */
#define PROBED_ROWS 32
/*
 * Rows that turn up nearer than one already returned are lost. So a search returns only this part
 * of the rows in its clusters: their far ones would cost most of the table.
 */
#define RETURNED_PART 8

static bool spans_values(const skgraph_index *index, const skgraph_filter *filter) {
    uint32 unfixed = index->columns.discrete;

    for (int i = 0; i < filter->count; i++)
        if (filter->conditions[i].range.low == filter->conditions[i].range.high)
            unfixed &= ~(1U << filter->conditions[i].column);
    return unfixed != 0;
}

void skgraph_begin_recall(skgraph_recall *recall, const skgraph_index *index,
                          const skgraph_query *query) {
    *recall = (skgraph_recall){.loss = 1 - skgraph_recall_target,
                               .probes = skgraph_probes,
                               .mean_ratio = 1,
                               .likely_ratio = 1,
                               .nearest = INFINITY};
    recall->deviations = DEVIATIONS * sqrt(-log10(recall->loss) / 2);
    if (spans_values(index, &query->filter))
        recall->loss *= LOSS_AMONG_VALUES;
}

void skgraph_weigh_matches(skgraph_recall *recall) {
    double mean, deviation, by_spread, by_greatest, by_looseness;

    if (recall->greatest_ratio == 0)
        return;
    mean = recall->sum_of_ratios / recall->matches;
    deviation = sqrt(fmax(0, recall->sum_of_squares / recall->matches - mean * mean));
    by_spread = mean + recall->deviations * deviation + (1 - mean) / sqrt(recall->matches);
    /* Ratios need not be spread normally. */
    by_greatest = recall->greatest_ratio + MARGIN * (1 - recall->greatest_ratio);
    /* Where bounds are loose, those of other clusters may be far tighter than any so far. */
    by_looseness = mean + LOOSE_MARGIN * (1 - mean) * (1 - mean) * (1 - mean);
    recall->mean_ratio = mean;
    recall->likely_ratio = fmin(1, fmax(by_spread, fmax(by_greatest, by_looseness)));
}

static double least_pages(const skgraph_recall *recall, int64 wanted) {
    return recall->probes > 0 ? recall->probes * sqrt(fmax(1, (double)wanted / PROBED_ROWS))
                              : LEAST_PAGES * -log10(recall->loss);
}

bool skgraph_may_stop_early(const skgraph_recall *recall) {
    return least_pages(recall, 1) < recall->clusters;
}

void skgraph_note_page(skgraph_recall *recall, const skgraph_candidate *candidates, int count,
                       int rows, double to_centroid) {
    recall->pages++;
    recall->rows += rows;
    if (recall->probes > 0)
        return;
    recall->nearest = Min(recall->nearest, to_centroid);
    recall->farthest = Max(recall->farthest, to_centroid);
    if (!recall->bounds) {
        recall->room = 8 * RBIR_MAX_SKETCH_RUN;
        recall->bounds = palloc(recall->room * sizeof(float));
        recall->seen_on = palloc(recall->room * sizeof(uint32));
    } else if (recall->count + count + COUNTED_TOGETHER > recall->room) {
        recall->room *= 2;
        recall->bounds = repalloc(recall->bounds, recall->room * sizeof(float));
        recall->seen_on = repalloc(recall->seen_on, recall->room * sizeof(uint32));
    }
    for (int i = 0; i < count; i++) {
        recall->bounds[recall->count] = candidates[i].bound;
        recall->seen_on[recall->count++] = recall->pages;
    }
    /* An even sample tells as much. */
    if (recall->count > MOST_SIGHTINGS) {
        recall->count /= 2;
        for (int i = 0; i < recall->count; i++) {
            recall->bounds[i] = recall->bounds[2 * (size_t)i];
            recall->seen_on[i] = recall->seen_on[2 * (size_t)i];
        }
    }
}

/* Counts the rows up to this bound, and gives how many of them lie in the later half. */
static int count_sightings(skgraph_recall *recall, float counted, int *in_late_half) {
    uint32 half = recall->pages / 2;
    int all = 0, late = 0, end = (int)TYPEALIGN(COUNTED_TOGETHER, recall->count);

    for (int i = recall->count; i < end; i++) {
        recall->bounds[i] = NAN;
        recall->seen_on[i] = 0;
    }
    /* Of a whole number of vectors, the compiler makes vector code. */
    for (int i = 0; i < (end & -COUNTED_TOGETHER); i++) {
        all += recall->bounds[i] <= counted;
        late += (recall->bounds[i] <= counted) & (recall->seen_on[i] > half);
    }
    *in_late_half = late;
    return all;
}

/*
 * The share of hits that are not yet found. It follows the share of likely rows in the later half
 * of the pages, and falls as the centroids recede. But a picture's own variants are few and lie
 * scattered, so it is greater while likely rows are few and little of the index is read.
 */
static double estimate_loss(skgraph_recall *recall, int64 wanted, double limit) {
    int late, all = count_sightings(recall, (float)(limit * recall->likely_ratio), &late);
    double late_share = (late + 1.0) / (all + 1);
    double receded = (recall->farthest - recall->nearest) / limit;
    double sightings = (double)all * USUAL_ROWS / (double)wanted + 1;
    double part_read = fmin((double)recall->pages / recall->clusters, GREATEST_PART);

    return LOSS_FACTOR * late_share * exp(-FALL_WITH_DISTANCE * receded) *
           (1 + MANY_SIGHTINGS / sightings) / (part_read * part_read);
}

bool skgraph_is_enough(skgraph_recall *recall, int64 wanted, double limit) {
    double least = least_pages(recall, wanted);

    if (recall->pages < least) {
        recall->next_judgement = (uint32)fmin(ceil(least), PG_UINT32_MAX);
        return false;
    }
    recall->next_judgement = recall->pages + recall->pages / JUDGEMENT_PART + 1;
    return recall->rows >= RETURNED_PART * wanted &&
           (recall->probes > 0 || limit <= 0 ||
            estimate_loss(recall, wanted, limit) <= recall->loss);
}

void skgraph_end_recall(skgraph_recall *recall) {
    if (recall->bounds) {
        pfree(recall->bounds);
        pfree(recall->seen_on);
    }
}
