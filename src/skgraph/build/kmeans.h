/* K-means over the clusters of a build, each of which holds a page of rows at most. */
#ifndef RBIR_SKGRAPH_BUILD_KMEANS_H
#define RBIR_SKGRAPH_BUILD_KMEANS_H

#include "skgraph/build/spool.h"

/* Bounds the search for neighbors, which is quadratic in the clusters of one run. */
#define SKGRAPH_KMEANS_CLUSTERS 16384

typedef struct skgraph_kmeans skgraph_kmeans;

/* With room for this many clusters. */
skgraph_kmeans *skgraph_begin_kmeans(const skgraph_layout *layout, int clusters);

/* Adds a cluster of at most a page of rows. */
void skgraph_add_to_kmeans(skgraph_kmeans *kmeans, const skgraph_member *members, int count);

/* Reassigns rows, hands over each cluster, and frees the run. */
void skgraph_finish_kmeans(skgraph_kmeans *kmeans, skgraph_group_callback take, void *state);

#endif
