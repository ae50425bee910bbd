/* When a graph search has read enough. */
#include "skgraph/search/recall.h"

#include <math.h>

#include "skgraph/options.h"

/* These four are fitted to photos. The margin is that for a recall of 0.99. */
#define MARGIN 0.15
/* The share of likely rows that the later half may hold, over the root of the loss. */
#define LATE_SHARE 0.6
/* Rows count up to this many times the likely bound, as the hits alone are too few to judge by. */
#define WIDER 1.05
/* Pages at the least, for each tenfold fall of the loss. */
#define LEAST_PAGES 16
/* Tight clusters of frequent values come before loose ones of rare values, whose hits lie late. */
#define LOSS_AMONG_VALUES 0.125
#define JUDGEMENT_PART 8
#define MOST_SIGHTINGS (1 << 16)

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
    *recall = (skgraph_recall){.loss = 1 - skgraph_recall_target, .probes = skgraph_probes};
    recall->margin = fmin(1, MARGIN * fmax(1, -log10(recall->loss) - 1));
    if (spans_values(index, &query->filter))
        recall->loss *= LOSS_AMONG_VALUES;
}

static double least_pages(const skgraph_recall *recall, int64 wanted) {
    return recall->probes > 0 ? recall->probes * sqrt(fmax(1, (double)wanted / PROBED_ROWS))
                              : LEAST_PAGES * -log10(recall->loss);
}

bool skgraph_may_stop_early(const skgraph_recall *recall, uint32 clusters) {
    return least_pages(recall, 1) < clusters;
}

void skgraph_note_page(skgraph_recall *recall, const skgraph_candidate *candidates, int count,
                       int rows) {
    recall->pages++;
    recall->rows += rows;
    if (recall->probes > 0)
        return;
    if (recall->count + count > recall->room) {
        skgraph_sighting *before = recall->sightings;

        recall->room = 2 * recall->room + 4 * RBIR_MAX_SKETCH_RUN;
        recall->sightings = before ? repalloc(before, recall->room * sizeof(skgraph_sighting))
                                   : palloc(recall->room * sizeof(skgraph_sighting));
    }
    for (int i = 0; i < count; i++)
        recall->sightings[recall->count++] = (skgraph_sighting){candidates[i].bound, recall->pages};
    /* An even sample tells as much. */
    if (recall->count > MOST_SIGHTINGS) {
        recall->count /= 2;
        for (int i = 0; i < recall->count; i++)
            recall->sightings[i] = recall->sightings[2 * (size_t)i];
    }
}

static bool has_yield_fallen(skgraph_recall *recall, float counted, float listed) {
    int kept = 0, all = 0, late = 0;

    for (int i = 0; i < recall->count; i++) {
        skgraph_sighting sighting = recall->sightings[i];

        recall->sightings[kept] = sighting;
        kept += sighting.bound <= listed;
        all += sighting.bound <= counted;
        late += (sighting.bound <= counted) & (sighting.page > recall->pages / 2);
    }
    recall->count = kept;
    return late <= LATE_SHARE * sqrt(recall->loss) * all;
}

bool skgraph_is_enough(skgraph_recall *recall, int64 wanted, double likely, double listed) {
    double least = least_pages(recall, wanted);

    if (recall->pages < least) {
        recall->next_judgement = (uint32)fmin(ceil(least), PG_UINT32_MAX);
        return false;
    }
    recall->next_judgement = recall->pages + recall->pages / JUDGEMENT_PART + 1;
    return recall->rows >= RETURNED_PART * wanted &&
           (recall->probes > 0 ||
            has_yield_fallen(recall, (float)fmin(WIDER * likely, listed), (float)listed));
}

void skgraph_end_recall(skgraph_recall *recall) {
    if (recall->sightings)
        pfree(recall->sightings);
}
