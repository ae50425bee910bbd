/* A tree of cuts, learned from a sample, that sends like rows to the same of several parts. */
#ifndef RBIR_SKGRAPH_BUILD_ROUTER_H
#define RBIR_SKGRAPH_BUILD_ROUTER_H

#include "skgraph/storage/cluster.h"

#define SKGRAPH_MOST_PARTS 256
#define SKGRAPH_MOST_SAMPLES 8192

typedef struct skgraph_sample {
    uint64 codes[SKGRAPH_MAX_FILTERS];
    uint8 sketch[RBIR_MAX_SKETCH_BYTES];
    int scheme;
} skgraph_sample;

void skgraph_take_sample(skgraph_sample *sample, const skgraph_layout *layout,
                         const skgraph_member *member);

typedef struct skgraph_router skgraph_router;

/* Learns from the samples of its scheme, and the same ones give the same tree. Free it with
 * pfree(). */
skgraph_router *skgraph_make_router(const skgraph_layout *layout, uint32 discrete,
                                    const skgraph_sample *samples, int count, int parts);
int skgraph_route(skgraph_router *router, const skgraph_member *member);

#endif
