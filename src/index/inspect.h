/* Opening an index for the SQL functions that look inside it. */
#ifndef RBIR_INDEX_INSPECT_H
#define RBIR_INDEX_INSPECT_H

#include "postgres.h"

#include "access/amapi.h"
#include "access/tableam.h"

typedef struct rbir_inspection {
    Relation table;
    Relation index;
} rbir_inspection;

/*
 * Opens a valid index of the access method that has this build function, and its table, with
 * AccessShareLock. Only the table's owner and members of pg_stat_scan_tables may.
 */
rbir_inspection rbir_begin_inspection(Oid index_id, ambuild_function build, const char *method);
void rbir_end_inspection(const rbir_inspection *inspection);

/* Whether the current role may read every row. If not, it must be shown no indexed value. */
bool rbir_may_read_table(const rbir_inspection *inspection);

/*
 * Calls back with the index's values for each row that the snapshot sees. Its expressions run as
 * the table's owner, with a search_path that the caller cannot choose.
 */
void rbir_scan_table_as_owner(const rbir_inspection *inspection, Snapshot snapshot,
                              IndexBuildCallback take, void *state);

#endif
