/* The steps of a build: packs like rows into page-sized clusters, links them, and logs the pages.
 */
#include "skgraph/build/builder.h"

#include "miscadmin.h"
#include "pgstat.h"
#include "port/pg_bitutils.h"

#include "skgraph/build/partition.h"
#include "skgraph/graph/edges.h"
#include "skgraph/storage/directory.h"
#include "skgraph/storage/slots.h"
#include "skgraph/write/insert.h"

#define MOST_DRAFTS 256
#define KILOBYTES_PER_DRAFT 128

void skgraph_begin_progress(skgraph_progress *progress, Relation relation) {
    pg_atomic_init_u64(&progress->table_rows, 0);
    pg_atomic_init_u64(&progress->index_rows, 0);
    pg_atomic_init_u64(&progress->clustered, 0);
    pg_atomic_init_u64(&progress->next_link, 0);
    skgraph_begin_runs(&progress->runs, relation);
}

void skgraph_begin_builder(skgraph_builder *builder, Relation relation,
                           skgraph_progress *progress) {
    *builder = (skgraph_builder){.progress = progress, .kilobytes = maintenance_work_mem};
    skgraph_open(&builder->index, relation);
    builder->index.is_building = true;
}

/* Returns the id of the last. */
static uint32 add_drafts(skgraph_builder *builder, const skgraph_layout *layout) {
    uint32 cluster = SKGRAPH_NO_CLUSTER;

    for (int i = 0; i < builder->draft_count; i++)
        cluster = skgraph_add_cluster(&builder->index, layout, &builder->drafts[i], false);
    builder->draft_count = 0;
    return cluster;
}

static void write_cluster(void *state, const skgraph_layout *layout, skgraph_member *members,
                          int count) {
    skgraph_builder *builder = state;
    skgraph_index *index = &builder->index;
    int on_first_page = Min(count, layout->capacity);

    for (int i = 0; i < on_first_page && layout->scheme; i++) {
        rbir_change change = skgraph_begin_change(index);

        skgraph_store_signature(index, &change, layout, members[i].signature, &members[i].row);
        rbir_finish_change(&change);
    }
    skgraph_draft_cluster(index, layout, members, on_first_page,
                          &builder->drafts[builder->draft_count++]);
    if (count > on_first_page || builder->draft_count == builder->draft_room) {
        uint32 cluster = add_drafts(builder, layout);

        for (int i = on_first_page; i < count; i++) {
            CHECK_FOR_INTERRUPTS();
            skgraph_append_row(index, layout, cluster, &members[i]);
        }
    }
    pgstat_progress_update_param(
        PROGRESS_CREATEIDX_TUPLES_DONE,
        (int64)pg_atomic_add_fetch_u64(&builder->progress->clustered, count));
}

static void cluster_group(void *state, const skgraph_layout *layout, skgraph_member *members,
                          int count) {
    skgraph_builder *builder = state;
    skgraph_index *index = &builder->index;
    skgraph_run run = skgraph_reserve_run(&builder->progress->runs, index, layout, count);

    skgraph_partition(layout, index->columns.discrete, members, count, write_cluster, state);
    add_drafts(builder, layout);
    skgraph_finish_run(&builder->progress->runs, index, run);
}

void skgraph_cluster_spool(skgraph_builder *builder, skgraph_spool *spool) {
    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_CLUSTER);
    pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_TOTAL,
                                 (int64)pg_atomic_read_u64(&builder->progress->index_rows));
    builder->draft_room = Min(builder->kilobytes / KILOBYTES_PER_DRAFT + 1, MOST_DRAFTS);
    builder->drafts = palloc(builder->draft_room * sizeof(skgraph_draft));
    skgraph_drain_spool(spool, builder->kilobytes, cluster_group, builder);
    pfree(builder->drafts);
}

static void link_cluster(skgraph_index *index, uint32 cluster) {
    Buffer buffer = skgraph_lock_entry(index, cluster, BUFFER_LOCK_SHARE);
    int scheme = (int)skgraph_entry_in(rbir_page(buffer), cluster)->scheme;

    UnlockReleaseBuffer(buffer);
    if (scheme != SKGRAPH_NULL_SCHEME)
        skgraph_link_cluster(index, skgraph_layout_of(index, scheme), cluster);
}

/* Coarse to fine, by halving the stride: the early edges are long and lead across the graph. */
void skgraph_link_clusters(skgraph_builder *builder) {
    skgraph_progress *progress = builder->progress;
    uint32 count = skgraph_count_clusters(&builder->index);
    uint64 turn = 0, ticket = pg_atomic_fetch_add_u64(&progress->next_link, 1);

    pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE,
                                 (int64)pg_atomic_read_u64(&progress->clustered));
    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_LINK);
    for (uint64 stride = pg_nextpower2_32(Max(count, 1)); stride > 0; stride /= 2) {
        for (uint64 cluster = stride - 1; cluster < count; cluster += 2 * stride) {
            if (turn++ == ticket) {
                link_cluster(&builder->index, cluster);
                ticket = pg_atomic_fetch_add_u64(&progress->next_link, 1);
            }
        }
    }
}

void skgraph_log_pages(skgraph_builder *builder) {
    pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, SKGRAPH_PHASE_LOG);
    skgraph_log_gaps(&builder->progress->runs, builder->index.relation);
}
