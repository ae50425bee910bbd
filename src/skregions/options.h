/* The index's option. */
#ifndef RBIR_SKREGIONS_OPTIONS_H
#define RBIR_SKREGIONS_OPTIONS_H

#include "postgres.h"

#include "utils/relcache.h"

void skregions_define_options(void);
bytea *skregions_parse_options(Datum given, bool validate);

/* How many postings fill a list. */
uint32 skregions_list_postings(Relation relation);

#endif
