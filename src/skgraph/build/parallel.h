/* A build by the leader and parallel workers. */
#ifndef RBIR_SKGRAPH_BUILD_PARALLEL_H
#define RBIR_SKGRAPH_BUILD_PARALLEL_H

#include "postgres.h"

#include "access/amapi.h"
#include "storage/dsm.h"
#include "storage/shm_toc.h"

/* Fills an index that has only its meta page. False, with nothing done, if it gets no worker. */
bool skgraph_build_in_parallel(Relation heap, Relation relation, struct IndexInfo *info,
                               IndexBuildResult *result);

PGDLLEXPORT void skgraph_build_worker(dsm_segment *segment, shm_toc *contents);

#endif
