/* INSERT: helps with the merges, and appends the row to the open list. */
#include "skregions/method.h"

#include "utils/memutils.h"

#include "pg/regions/regionset.h"
#include "skregions/options.h"
#include "skregions/storage/list.h"
#include "skregions/write/policy.h"

/* NULLs and empty sets match nothing, and are left out. */
bool skregions_insert(Relation relation, Datum *values, bool *is_null, ItemPointer tid,
                      Relation heap, IndexUniqueCheck unique, bool is_unchanged,
                      struct IndexInfo *info) {
    MemoryContext context, caller;
    rbir_regionset set;

    if (is_null[0])
        return false;
    context =
        AllocSetContextCreate(CurrentMemoryContext, "skregions insert", ALLOCSET_DEFAULT_SIZES);
    caller = MemoryContextSwitchTo(context);
    set = rbir_regionset_of(values[0]);
    if (set.count > 0) {
        skregions_index index;

        skregions_open(&index, relation, NULL);
        skregions_help_merge(&index);
        skregions_append_row(&index, tid, &set, skregions_list_postings(relation));
    }
    MemoryContextSwitchTo(caller);
    MemoryContextDelete(context);
    return false;
}
