/* Sends like rows to the same of several parts, as it has learned from a sample. */
#ifndef RBIR_SKGRAPH_BUILD_ROUTER_H
#define RBIR_SKGRAPH_BUILD_ROUTER_H

#include "skgraph/build/cells.h"

#define SKGRAPH_MOST_PARTS SKGRAPH_MOST_CELLS
#define SKGRAPH_MOST_SAMPLES 8192

typedef struct skgraph_sample {
    uint64 codes[SKGRAPH_MAX_FILTERS];
    uint8 sketch[RBIR_MAX_SKETCH_BYTES];
    int scheme;
} skgraph_sample;

void skgraph_take_sample(skgraph_sample *sample, const skgraph_layout *layout,
                         const skgraph_member *member);

typedef struct skgraph_router skgraph_router;

/* For so many rows. Learns from the samples of its scheme, and the same ones give the same. */
skgraph_router *skgraph_make_router(const skgraph_layout *layout, uint32 discrete,
                                    const skgraph_sample *samples, int count, int parts,
                                    int64 rows);
int skgraph_route(skgraph_router *router, const skgraph_member *member);
void skgraph_free_router(skgraph_router *router);

#endif
