/* Whether a query may have two plans. */
#include "skgraph/plan/repeatable.h"

#include "catalog/pg_class.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

static bool is_evaluated_once(const PlannerInfo *root, int subplan) {
    ListCell *cell;

    for (; root; root = root->parent_root)
        foreach (cell, root->init_plans)
            if (lfirst_node(SubPlan, cell)->plan_id == subplan)
                return true;
    return false;
}

/* The server makes one plan only of a subquery or a foreign table, and a work table has one reader.
 */
static bool can_be_read_twice(const RangeTblEntry *from) {
    return (from->rtekind != RTE_SUBQUERY || from->inh) && from->relkind != RELKIND_FOREIGN_TABLE &&
           !from->self_reference && !from->tablesample &&
           !contain_volatile_functions((Node *)from->securityQuals) &&
           !contain_volatile_functions((Node *)from->functions) &&
           !contain_volatile_functions((Node *)from->values_lists) &&
           !contain_volatile_functions((Node *)from->tablefunc);
}

static bool has_volatile_subplans(const PlannerInfo *root) {
    ListCell *cell;

    foreach (cell, root->glob->subroots) {
        const PlannerInfo *subquery = lfirst(cell);

        if (subquery && contain_volatile_functions((Node *)subquery->parse) &&
            !is_evaluated_once(root, foreach_current_index(cell) + 1))
            return true;
    }
    return false;
}

bool skgraph_is_volatile(const PlannerInfo *root, Node *expression) {
    return contain_volatile_functions(expression) ||
           (contain_subplans(expression) && has_volatile_subplans(root));
}

bool skgraph_is_repeatable(PlannerInfo *root) {
    for (int i = 1; i < root->simple_rel_array_size; i++)
        if (root->simple_rel_array[i] && !can_be_read_twice(root->simple_rte_array[i]))
            return false;
    return !has_volatile_subplans(root) &&
           !contain_volatile_functions((Node *)root->parse->jointree);
}
