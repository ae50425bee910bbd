/* The index's option. */
#include "skregions/options.h"

#include "access/reloptions.h"
#include "utils/rel.h"

#include "skregions/storage/format.h"

/* In kB. The default is some thousand pictures. */
#define DEFAULT_LIST_LIMIT 4096
#define LEAST_LIST_LIMIT 16
#define MOST_LIST_LIMIT 32768

typedef struct options {
    int32 varlena_header;
    int list_limit;
} options;

static relopt_kind option_kind;

void skregions_define_options(void) {
    option_kind = add_reloption_kind();
    add_int_reloption(option_kind, "list_limit", "Kilobytes of new rows that are sorted at a time",
                      DEFAULT_LIST_LIMIT, LEAST_LIST_LIMIT, MOST_LIST_LIMIT, AccessExclusiveLock);
}

bytea *skregions_parse_options(Datum given, bool validate) {
    static const relopt_parse_elt fields[] = {
        {.optname = "list_limit",
         .opttype = RELOPT_TYPE_INT,
         .offset = offsetof(options, list_limit)},
    };

    return build_reloptions(given, validate, option_kind, sizeof(options), fields,
                            lengthof(fields));
}

uint32 skregions_list_postings(Relation relation) {
    const options *given = (const options *)relation->rd_options;

    return (given ? given->list_limit : DEFAULT_LIST_LIMIT) * (1024 / sizeof(rbir_posting));
}
