/* Every difference between the supported server versions. Include it after postgres.h. */
#ifndef RBIR_PG_COMPAT_H
#define RBIR_PG_COMPAT_H

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#define rbir_file_of(relation) ((relation)->rd_locator)
#define rbir_owns_relation(id, role) object_ownercheck(RelationRelationId, id, role)
#define rbir_extend_by_zeros(file, first, pages)                                                   \
    smgrzeroextend(file, MAIN_FORKNUM, first, pages, false)
#else
#define rbir_file_of(relation) ((relation)->rd_node)
#define rbir_owns_relation(id, role) pg_class_ownercheck(id, role)
#define rbir_extend_by_zeros(file, first, pages)                                                   \
    for (int added = 0; added < (pages); added++)                                                  \
    smgrextend(file, MAIN_FORKNUM, (first) + added, (PGAlignedBlock){0}.data, false)
/* Input functions cannot return their errors to the caller yet. */
#define ereturn(context, value, ...) ereport(ERROR, __VA_ARGS__)
#endif

#if PG_VERSION_NUM >= 170000
#define rbir_estimate_array_length(root, array) estimate_array_length(root, array)
#else
#define rbir_estimate_array_length(root, array) estimate_array_length(array)
#endif

#if PG_VERSION_NUM >= 180000
#define rbir_vacuum_delay_point() vacuum_delay_point(false)
#define rbir_count_index_search(scan)                                                              \
    ((scan)->instrument ? (void)(scan)->instrument->nsearches++ : (void)0)
/* More than the one node that enable_seqscan = off counts against the alternative. */
#define rbir_disable_path(path) ((path)->disabled_nodes = 1000)
#define rbir_is_disabled(path) ((path)->disabled_nodes > 0)
#else
#define rbir_vacuum_delay_point() vacuum_delay_point()
#define rbir_count_index_search(scan) ((void)0)
#define rbir_disable_path(path) ((void)0)
#define rbir_is_disabled(path) ((path)->total_cost >= disable_cost)
#endif

#endif
