/* Opening an index for the SQL functions that look inside it. */
#ifndef RBIR_SKGRAPH_INSPECT_H
#define RBIR_SKGRAPH_INSPECT_H

#include "skgraph/pages.h"

/*
 * Opens the index and its table with AccessShareLock, if the current role may read every row of
 * the table. The caller closes both.
 */
Relation skgraph_open_for_reader(skgraph_index *index, Oid index_id);

#endif
