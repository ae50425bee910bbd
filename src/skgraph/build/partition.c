/*
 * Divides the rows of a build into clusters: by repeated bisection first, and then, since its cuts
 * run through natural groups, by k-means.
 */
#include "skgraph/build/partition.h"

#include "miscadmin.h"

#include "skgraph/write/bisect.h"
#include "skgraph/build/kmeans.h"

typedef struct partition {
    const skgraph_layout *layout;
    uint32 discrete;
    skgraph_group_callback take;
    void *state;
    skgraph_kmeans *kmeans; /* NULL while the rows are too many for one run */
} partition;

static bool are_equal(const skgraph_member *members, int count, int bytes) {
    for (int i = 1; i < count; i++)
        if (memcmp(members[i].sketch, members[0].sketch, bytes) != 0)
            return false;
    return true;
}

/*
 * Cuts where the rows part by themselves, moved to a whole number of clusters. The two sides need
 * as many clusters as the whole did.
 */
static void divide(partition *work, skgraph_member *members, int count) {
    int bytes = work->layout->sketch_bytes;
    int clusters = (count + work->layout->built_rows - 1) / work->layout->built_rows;
    int least = Max(1, clusters / 8);
    int64 before;
    int cut;

    CHECK_FOR_INTERRUPTS();
    if (are_equal(members, count, bytes)) {
        work->take(work->state, work->layout, members, count);
    } else if (!work->kmeans && clusters <= SKGRAPH_KMEANS_CLUSTERS) {
        work->kmeans = skgraph_begin_kmeans(work->layout, clusters);
        divide(work, members, count);
        skgraph_finish_kmeans(work->kmeans, work->take, work->state);
        work->kmeans = NULL;
    } else if (clusters == 1) {
        skgraph_add_to_kmeans(work->kmeans, members, count);
    } else {
        before = skgraph_bisect(members, count, bytes);
        before = (before * clusters + count / 2) / count;
        before = Max(least, Min(before, clusters - least));
        cut = (int)((before * count + clusters - 1) / clusters);
        skgraph_cut(members, count, cut);
        divide(work, members, cut);
        divide(work, members + cut, count - cut);
    }
}

/*
 * Rows of rare values share clusters, so that pages stay full. Those of a frequent value soon stand
 * alone, and are then divided by their sketches.
 */
static void divide_by_columns(partition *work, skgraph_member *members, int count, int depth) {
    int size = work->layout->built_rows, clusters = (count + size - 1) / size, cut;
    skgraph_parting parting;

    check_stack_depth();
    if (!skgraph_part_by_column(members, count, work->discrete, depth, &parting)) {
        divide(work, members, count);
    } else if (count <= work->layout->capacity) {
        work->take(work->state, work->layout, members, count);
    } else {
        cut = size * Max(1, Min((parting.cut + size / 2) / size, clusters - 1));
        divide_by_columns(work, members, cut, depth + 1);
        divide_by_columns(work, members + cut, count - cut, depth + 1);
    }
}

void skgraph_partition(const skgraph_layout *layout, uint32 discrete, skgraph_member *members,
                       int count, skgraph_group_callback take, void *state) {
    partition work = {layout, discrete, take, state, NULL};

    divide_by_columns(&work, members, count, 0);
}
