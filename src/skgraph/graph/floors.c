/* What a scan has learned of clusters. */
#include "skgraph/graph/floors.h"

#include "miscadmin.h"

/* Of work_mem. */
#define AFFORDABLE_PART 4

bool skgraph_renew_floors(skgraph_floors *floors, uint32 epoch, uint32 clusters) {
    size_t bytes = clusters * sizeof(float);

    if (skgraph_rows_move_in(epoch) || bytes > (size_t)work_mem * 1024 / AFFORDABLE_PART)
        return false;
    if (floors->bounds && floors->epoch == epoch)
        return true;
    if (floors->bounds)
        pfree(floors->bounds);
    *floors = (skgraph_floors){epoch, clusters, palloc0(bytes)};
    return true;
}
