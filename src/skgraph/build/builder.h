/* The steps of a build that one process takes, alone or beside others. */
#ifndef RBIR_SKGRAPH_BUILD_BUILDER_H
#define RBIR_SKGRAPH_BUILD_BUILDER_H

#include "skgraph/build/runs.h"
#include "skgraph/build/spool.h"

#include "commands/progress.h"
#include "port/atomics.h"

typedef enum skgraph_build_phase {
    SKGRAPH_PHASE_SAMPLE = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
    SKGRAPH_PHASE_SCAN,
    SKGRAPH_PHASE_CLUSTER,
    SKGRAPH_PHASE_LINK,
    SKGRAPH_PHASE_LOG,
} skgraph_build_phase;

/* Shared by all processes of a build. */
typedef struct skgraph_progress {
    pg_atomic_uint64 table_rows, index_rows, clustered;
    pg_atomic_uint64 next_link; /* a ticket */
    skgraph_runs runs;
} skgraph_progress;

typedef struct skgraph_builder {
    skgraph_index index;
    skgraph_progress *progress;
    int kilobytes;

    /* Clusters wait, so that their sketch pages lie side by side in the file. */
    skgraph_draft *drafts;
    int draft_count, draft_room;
} skgraph_builder;

void skgraph_begin_progress(skgraph_progress *progress, Relation relation);
void skgraph_begin_builder(skgraph_builder *builder, Relation relation, skgraph_progress *progress);

/* The steps after the scan, which report their phases. Each needs the one before done by all. */
void skgraph_cluster_spool(skgraph_builder *builder, skgraph_spool *spool);
void skgraph_link_clusters(skgraph_builder *builder);
void skgraph_log_pages(skgraph_builder *builder);

#endif
