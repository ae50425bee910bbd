/* The access method's callbacks. */
#ifndef RBIR_SKREGIONS_METHOD_H
#define RBIR_SKREGIONS_METHOD_H

#include "postgres.h"

#include "access/amapi.h"

/* The strategy number of &&. */
#define SKREGIONS_SHARES_STRATEGY 1

IndexBuildResult *skregions_build(Relation heap, Relation relation, struct IndexInfo *info);
void skregions_build_empty(Relation relation);
char *skregions_build_phase_name(int64 phase);

bool skregions_insert(Relation relation, Datum *values, bool *is_null, ItemPointer tid,
                      Relation heap, IndexUniqueCheck unique, bool is_unchanged,
                      struct IndexInfo *info);

IndexBulkDeleteResult *skregions_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
                                             IndexBulkDeleteCallback is_dead, void *state);
IndexBulkDeleteResult *skregions_vacuum_cleanup(IndexVacuumInfo *info,
                                                IndexBulkDeleteResult *stats);

IndexScanDesc skregions_begin_scan(Relation relation, int key_count, int order_count);
void skregions_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
                      int order_count);
int64 skregions_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
void skregions_end_scan(IndexScanDesc scan);

#endif
