/* The paper's Algorithms 1 and 2. Of equally good clusters, the first counts. */
#include "skgraph/graph/paper.h"

#include <math.h>

bool skgraph_next_ball(skgraph_walk *walk, skgraph_ball *ball) {
    Buffer buffer;

    if (!skgraph_step(walk, INFINITY))
        return false;
    buffer = skgraph_lock_step(walk, BUFFER_LOCK_SHARE);
    skgraph_get_ball(walk->index, walk->layout, buffer, ball);
    UnlockReleaseBuffer(buffer);
    skgraph_skip_overflow(walk);
    return true;
}

/* Minimizes the distance to the center less weight x multiple, and returns that least value. */
static double find_least(skgraph_index *index, const skgraph_layout *layout, const uint8 *signature,
                         double weight, uint32 *cluster, skgraph_ball *best) {
    double least = INFINITY;
    skgraph_walk walk;
    skgraph_ball ball;

    skgraph_begin_walk(&walk, index, 1U << layout->number);
    while (skgraph_next_ball(&walk, &ball)) {
        double radius = ball.multiple * weight;
        double value = layout->scheme->distance(signature, ball.center) - radius;

        if (value < least) {
            least = value;
            *cluster = walk.cluster;
            *best = ball;
        }
    }
    skgraph_end_walk(&walk);
    return least;
}

bool skgraph_distribute(skgraph_index *index, const skgraph_layout *layout, const uint8 *signature,
                        uint32 *cluster, double *multiple) {
    double theta = skgraph_theta(index, layout);
    skgraph_ball ball;
    double excess = find_least(index, layout, signature, theta, cluster, &ball);

    /* Case 2.2 cannot occur: the ceiling of a positive number is not 0. */
    *multiple = ceil(excess / theta);
    return excess <= 0;
}

bool skgraph_find_nearest_center(skgraph_index *index, const skgraph_layout *layout,
                                 const uint8 *signature, uint8 *center) {
    uint32 cluster = SKGRAPH_NO_CLUSTER;
    skgraph_ball ball;

    find_least(index, layout, signature, 0, &cluster, &ball);
    if (cluster == SKGRAPH_NO_CLUSTER)
        return false;
    memcpy(center, ball.center, layout->signature_bytes);
    return true;
}
