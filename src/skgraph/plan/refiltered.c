/* A plan gets its filters from the path's table or index, so the copy has copies of those. */
#include "skgraph/plan/refiltered.h"

static void *copy_of(const void *node, size_t size) {
    return memcpy(palloc(size), node, size);
}

Path *skgraph_refiltered(const Path *scan, List *filters, PathTarget *target) {
    Path *copy = copy_of(scan, IsA(scan, IndexPath)        ? sizeof(IndexPath)
                               : IsA(scan, BitmapHeapPath) ? sizeof(BitmapHeapPath)
                                                           : sizeof(Path));

    copy->parent = copy_of(scan->parent, sizeof(RelOptInfo));
    copy->parent->baserestrictinfo = filters;
    /* The table's own paths have all its filters, and must not drive a budget. */
    copy->parent->cheapest_total_path = copy;
    copy->pathtarget = target;
    copy->parallel_aware = false;
    copy->parallel_workers = 0;
    if (IsA(copy, IndexPath)) {
        IndexPath *index_scan = (IndexPath *)copy;

        index_scan->indexinfo = copy_of(index_scan->indexinfo, sizeof(IndexOptInfo));
        index_scan->indexinfo->indrestrictinfo = filters;
    }
    return copy;
}
