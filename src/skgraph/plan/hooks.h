/* Has the planner call this folder's code. */
#ifndef RBIR_SKGRAPH_PLAN_HOOKS_H
#define RBIR_SKGRAPH_PLAN_HOOKS_H

/* The planner opens a table's indexes, and so loads this library, before it calls either hook. */
void skgraph_install_hooks(void);

#endif
