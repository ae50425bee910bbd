/* The library's entry point. */
#include "postgres.h"

#include "fmgr.h"

#include "skgraph/options.h"
#include "skgraph/plan/hooks.h"
#include "skgraph/storage/layout.h"
#include "skregions/options.h"

PG_MODULE_MAGIC;

PGDLLEXPORT void _PG_init(void);

void _PG_init(void) {
    skgraph_plan_layouts();
    skgraph_define_options();
    skgraph_install_hooks();
    skregions_define_options();
}
