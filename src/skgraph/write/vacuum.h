/* VACUUM. */
#ifndef RBIR_SKGRAPH_WRITE_VACUUM_H
#define RBIR_SKGRAPH_WRITE_VACUUM_H

#include "postgres.h"

#include "access/amapi.h"

IndexBulkDeleteResult *skgraph_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
                                           IndexBulkDeleteCallback is_dead, void *state);
IndexBulkDeleteResult *skgraph_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats);

#endif
