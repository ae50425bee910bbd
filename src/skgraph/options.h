/* The access method's callbacks, options and settings. */
#ifndef RBIR_SKGRAPH_METHOD_H
#define RBIR_SKGRAPH_METHOD_H

#include "postgres.h"

#include "access/amapi.h"
#include "commands/progress.h"

/* Strategy numbers of the operator class. */
#define SKGRAPH_ORDER_STRATEGY 1
#define SKGRAPH_WITHIN_STRATEGY 2

typedef enum skgraph_search_mode {
    SKGRAPH_EXACT_SEARCH,
    SKGRAPH_GRAPH_SEARCH,
    SKGRAPH_PAPER_SEARCH,
} skgraph_search_mode;

typedef enum skgraph_build_phase {
    SKGRAPH_PHASE_SCAN = PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE + 1,
    SKGRAPH_PHASE_CLUSTER,
    SKGRAPH_PHASE_LINK,
    SKGRAPH_PHASE_LOG,
} skgraph_build_phase;

typedef struct skgraph_options {
    int32 varlena_header;
    int clustering;
    int k;
    double theta;
} skgraph_options;

extern int skgraph_search;
extern int skgraph_probes;

void skgraph_define_options(void);
bytea *skgraph_parse_options(Datum options, bool validate);
skgraph_options skgraph_options_of(Relation relation);

IndexBuildResult *skgraph_build(Relation heap, Relation relation, struct IndexInfo *info);
void skgraph_build_empty(Relation relation);
char *skgraph_build_phase_name(int64 phase);

bool skgraph_insert(Relation relation, Datum *values, bool *is_null, ItemPointer tid, Relation heap,
                    IndexUniqueCheck unique, bool is_unchanged, struct IndexInfo *info);

IndexBulkDeleteResult *skgraph_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
                                           IndexBulkDeleteCallback is_dead, void *state);
IndexBulkDeleteResult *skgraph_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats);

IndexScanDesc skgraph_begin_scan(Relation relation, int key_count, int order_count);
void skgraph_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
                    int order_count);
bool skgraph_get_tuple(IndexScanDesc scan, ScanDirection direction);
int64 skgraph_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
void skgraph_end_scan(IndexScanDesc scan);

void skgraph_estimate_cost(struct PlannerInfo *root, struct IndexPath *path, double loop_count,
                           Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
                           double *correlation, double *pages);

bool skgraph_validate(Oid class_id);

#endif
