/* The type regionset as the server holds it: a varlena of the bytes in regions/regionset.h. */
#ifndef RBIR_PG_REGIONSET_H
#define RBIR_PG_REGIONSET_H

#include "postgres.h"

#include "fmgr.h"

#include "pg/compat.h"
#include "regions/regionset.h"

/* The view lives as long as the datum or the current memory context. */
rbir_regionset rbir_regionset_of(Datum datum);

#define PG_GETARG_REGIONSET(n) rbir_regionset_of(PG_GETARG_DATUM(n))

#endif
