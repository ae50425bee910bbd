/* Clusters of a build that trade rows with each other, until each row lies in one that is near. */
#ifndef RBIR_SKGRAPH_BUILD_KMEANS_H
#define RBIR_SKGRAPH_BUILD_KMEANS_H

#include "skgraph/build/spool.h"

/* Bounds the search for neighbors, which is quadratic in a district's clusters. */
#define SKGRAPH_DISTRICT_CLUSTERS 8192

typedef struct skgraph_district skgraph_district;

/* With room for this many clusters. */
skgraph_district *skgraph_begin_district(const skgraph_layout *layout, int clusters);

/* Adds a cluster of at most a page of rows. */
void skgraph_add_to_district(skgraph_district *district, const skgraph_member *members, int count);

/* Trades, hands over each cluster, and frees the district. */
void skgraph_settle_district(skgraph_district *district, skgraph_group_callback take, void *state);

#endif
