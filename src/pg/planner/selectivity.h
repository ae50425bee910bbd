/* How many rows emd_within passes. */
#ifndef RBIR_PG_PLANNER_SELECTIVITY_H
#define RBIR_PG_PLANNER_SELECTIVITY_H

#include "postgres.h"

#include "nodes/supportnodes.h"

Selectivity rbir_estimate_within(const SupportRequestSelectivity *request);

#endif
