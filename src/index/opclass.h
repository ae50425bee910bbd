/* Checking an access method's operator classes. */
#ifndef RBIR_INDEX_OPCLASS_H
#define RBIR_INDEX_OPCLASS_H

#include "postgres.h"

#include "catalog/pg_amop.h"

typedef bool (*rbir_operator_check)(const FormData_pg_amop *member, Oid indexed_type);

/* For amvalidate: every operator must fit, and each strategy from 1 on must have one. */
bool rbir_validate_class(Oid class_id, const char *method, int strategies,
                         rbir_operator_check fits_its_strategy);

#endif
