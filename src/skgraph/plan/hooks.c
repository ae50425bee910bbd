/* Has the planner call this folder's code. */
#include "skgraph/plan/hooks.h"

#include "skgraph/plan/fallback.h"
#include "skgraph/plan/filtered.h"
#include "skgraph/plan/implied.h"

#include "optimizer/cost.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"

static set_rel_pathlist_hook_type earlier_table_hook;
static create_upper_paths_hook_type earlier_upper_hook;

/* Other extensions' hooks come last, so that they may still veto these paths. */
static void on_table_paths(PlannerInfo *root, RelOptInfo *table, Index number,
                           RangeTblEntry *from) {
    if (!from->inh && !from->tablesample && !IS_DUMMY_REL(table))
        skgraph_add_implied_conditions(root, table);
    if (earlier_table_hook)
        earlier_table_hook(root, table, number, from);
}

static void on_upper_paths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
                           RelOptInfo *output, void *extra) {
    if (enable_sort && input && !IS_UPPER_REL(input) && !IS_OTHER_REL(input)) {
        if (stage == UPPERREL_ORDERED)
            skgraph_add_fallbacks(root, input, output);
        else if (stage == UPPERREL_GROUP_AGG || stage == UPPERREL_WINDOW ||
                 stage == UPPERREL_DISTINCT)
            skgraph_add_fallbacks_below(root, input, output);
    }
    if (earlier_upper_hook)
        earlier_upper_hook(root, stage, input, output, extra);
}

void skgraph_install_hooks(void) {
    RegisterCustomScanMethods(&skgraph_fallback_methods);
    earlier_table_hook = set_rel_pathlist_hook;
    set_rel_pathlist_hook = on_table_paths;
    earlier_upper_hook = create_upper_paths_hook;
    create_upper_paths_hook = on_upper_paths;
}
