/* CREATE INDEX. */
#ifndef RBIR_SKGRAPH_BUILD_BUILD_H
#define RBIR_SKGRAPH_BUILD_BUILD_H

#include "postgres.h"

#include "access/amapi.h"

IndexBuildResult *skgraph_build(Relation heap, Relation relation, struct IndexInfo *info);
void skgraph_build_empty(Relation relation);
char *skgraph_build_phase_name(int64 phase);

#endif
