/* The index's options and the settings skgraph.*. */
#include "skgraph/options.h"

#include "access/reloptions.h"
#include "utils/guc.h"
#include "utils/rel.h"

#include "skgraph/storage/format.h"

#define DEFAULT_RECALL 0.99

int skgraph_search = SKGRAPH_EXACT_SEARCH;
int skgraph_probes = 0;
double skgraph_recall_target = DEFAULT_RECALL;

static const skgraph_options defaults = {.clustering = SKGRAPH_BALANCED, .k = 10, .theta = -1};
static relopt_kind option_kind;

void skgraph_define_options(void) {
    static relopt_enum_elt_def clusterings[] = {
        {"balanced", SKGRAPH_BALANCED}, {"paper", SKGRAPH_ALGORITHM_1}, {NULL, 0}};
    static const struct config_enum_entry modes[] = {{"exact", SKGRAPH_EXACT_SEARCH, false},
                                                     {"graph", SKGRAPH_GRAPH_SEARCH, false},
                                                     {"paper", SKGRAPH_PAPER_SEARCH, false},
                                                     {NULL, 0, false}};

    option_kind = add_reloption_kind();
    add_enum_reloption(option_kind, "clustering", "How rows are grouped into clusters", clusterings,
                       defaults.clustering, "Valid values are \"balanced\" and \"paper\".",
                       AccessExclusiveLock);
    add_real_reloption(option_kind, "theta", "The unit of a cluster's radius", defaults.theta, 1e-6,
                       1e6, AccessExclusiveLock);
    add_int_reloption(option_kind, "k", "Centers within k x theta are neighbors", defaults.k, 1,
                      PG_INT32_MAX, AccessExclusiveLock);

    DefineCustomEnumVariable("skgraph.search", "How ordered skgraph scans search.",
                             "\"exact\" returns what a sequential scan would; \"graph\" and "
                             "\"paper\" are approximate.",
                             &skgraph_search, SKGRAPH_EXACT_SEARCH, modes, PGC_USERSET, GUC_EXPLAIN,
                             NULL, NULL, NULL);
    DefineCustomRealVariable(
        "skgraph.recall", "The share of the nearest rows that a graph search is to find.", NULL,
        &skgraph_recall_target, DEFAULT_RECALL, 0.5, 1, PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
    DefineCustomIntVariable("skgraph.probes", "Clusters that a graph search reads at first.",
                            "0 leaves it to skgraph.recall.", &skgraph_probes, 0, 0, PG_INT32_MAX,
                            PGC_USERSET, GUC_EXPLAIN, NULL, NULL, NULL);
    MarkGUCPrefixReserved("skgraph");
}

bytea *skgraph_parse_options(Datum options, bool validate) {
    static const relopt_parse_elt fields[] = {
        {.optname = "clustering",
         .opttype = RELOPT_TYPE_ENUM,
         .offset = offsetof(skgraph_options, clustering)},
        {.optname = "theta",
         .opttype = RELOPT_TYPE_REAL,
         .offset = offsetof(skgraph_options, theta)},
        {.optname = "k", .opttype = RELOPT_TYPE_INT, .offset = offsetof(skgraph_options, k)},
    };

    return build_reloptions(options, validate, option_kind, sizeof(skgraph_options), fields,
                            lengthof(fields));
}

skgraph_options skgraph_options_of(Relation relation) {
    return relation->rd_options ? *(const skgraph_options *)relation->rd_options : defaults;
}
