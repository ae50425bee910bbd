/* What an index needs of emd_within. */
#ifndef RBIR_PG_PLANNER_SUPPORT_H
#define RBIR_PG_PLANNER_SUPPORT_H

#include "postgres.h"

#include "nodes/primnodes.h"

/* "column <~ ROW(center, radius)", or NULL if the operator family lacks <~. */
Expr *rbir_make_within_condition(Oid family, Expr *column, Expr *center, Expr *radius);

#endif
