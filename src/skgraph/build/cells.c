/* K-means on a sample, in which a crowded cell has a price that counts as distance. */
#include "skgraph/build/cells.h"

#include "miscadmin.h"

#include "base/integers.h"
#include "emd/l1.h"
#include "skgraph/write/bisect.h"

#define ROUNDS 24
/* Twice its share of rows raises a cell's price by this part of the usual distance, later less. */
#define PRICE_PART 10
#define GREATEST_PRICE 4096
/* A cell is full at so many percent of its share, and then dearer than any that is not. */
#define FULL_PERCENT 150
#define PRICE_OF_FULL (RBIR_MAX_SKETCH_BYTES * UINT8_MAX + GREATEST_PRICE + 1)
#define GREATEST_STRIDE TYPEALIGN(RBIR_L1_MANY_BYTES, RBIR_MAX_SKETCH_BYTES)

struct skgraph_cells {
    int count, bytes;
    size_t stride;
    int64 room[SKGRAPH_MOST_CELLS];
    uint16 prices[SKGRAPH_MOST_CELLS];
    uint8 centroids[FLEXIBLE_ARRAY_MEMBER]; /* each padded with zeros to the stride */
};

static uint8 *centroid_of(skgraph_cells *cells, int cell) {
    return cells->centroids + cell * cells->stride;
}

static int find_nearest(const skgraph_cells *cells, const uint8 *sketch) {
    uint8 point[GREATEST_STRIDE] = {0};
    uint16 distances[SKGRAPH_MOST_CELLS];
    int measured = (int)TYPEALIGN(RBIR_L1_MANY_COUNT, cells->count);

    memcpy(point, sketch, cells->bytes);
    RBIR_KERNEL(rbir_l1_to_many)(point, cells->centroids, (int)cells->stride, measured, distances);
    return RBIR_KERNEL(rbir_place_of_least)(distances, cells->prices, cells->count);
}

static void seed(skgraph_cells *cells, int first, int wanted, skgraph_member *sample, int count) {
    int half = wanted / 2, cut = count * half / wanted;

    if (half == 0 || cut == 0) {
        skgraph_find_centroid(sample, count, cells->bytes, centroid_of(cells, first));
        return;
    }
    skgraph_bisect(sample, count, cells->bytes);
    skgraph_cut(sample, count, cut);
    seed(cells, first, half, sample, cut);
    seed(cells, first + half, wanted - half, sample + cut, count - cut);
}

/* The members' sides are their cells. */
static void refit(skgraph_cells *cells, int first, int end, skgraph_member *members, int count,
                  double rise_per_row, double share) {
    int middle = (first + end) / 2, before = 0;

    if (middle == first) {
        int rise = (int)((count - share) * rise_per_row);

        cells->prices[first] = (uint16)rbir_clamp(cells->prices[first] + rise, 0, GREATEST_PRICE);
        if (count > 0)
            skgraph_find_centroid(members, count, cells->bytes, centroid_of(cells, first));
        return;
    }
    for (int i = 0; i < count; i++)
        before += members[i].side < middle;
    skgraph_cut(members, count, before);
    refit(cells, first, middle, members, before, rise_per_row, share);
    refit(cells, middle, end, members + before, count - before, rise_per_row, share);
}

static void learn(skgraph_cells *cells, skgraph_member *sample, int count) {
    double share = (double)count / cells->count;

    seed(cells, 0, cells->count, sample, count);
    for (int round = 0; round < ROUNDS; round++) {
        double usual = 0;

        CHECK_FOR_INTERRUPTS();
        for (int i = 0; i < count; i++) {
            sample[i].side = find_nearest(cells, sample[i].sketch);
            usual += RBIR_KERNEL(rbir_l1)(sample[i].sketch, centroid_of(cells, sample[i].side),
                                          cells->bytes);
        }
        refit(cells, 0, cells->count, sample, count, usual / count / (PRICE_PART + round) / share,
              share);
    }
}

skgraph_cells *skgraph_learn_cells(skgraph_member *sample, int count, int bytes, int cells,
                                   int64 rows_each) {
    size_t stride = TYPEALIGN(RBIR_L1_MANY_BYTES, bytes);
    skgraph_cells *learned =
        palloc0(offsetof(skgraph_cells, centroids) + TYPEALIGN(RBIR_L1_MANY_COUNT, cells) * stride);

    learned->count = cells;
    learned->bytes = bytes;
    learned->stride = stride;
    for (int cell = 0; cell < cells; cell++)
        learned->room[cell] = Max(1, rows_each * FULL_PERCENT / 100);
    if (count > 0)
        learn(learned, sample, count);
    return learned;
}

int skgraph_enter_cell(skgraph_cells *cells, const uint8 *sketch) {
    int cell = find_nearest(cells, sketch);

    if (--cells->room[cell] == 0)
        cells->prices[cell] += PRICE_OF_FULL;
    return cell;
}
