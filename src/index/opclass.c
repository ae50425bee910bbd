/* Checking an access method's operator classes. */
#include "index/opclass.h"

#include "access/htup_details.h"
#include "catalog/pg_opclass.h"
#include "utils/catcache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

bool rbir_validate_class(Oid class_id, const char *method, int strategies,
                         rbir_operator_check fits_its_strategy) {
    HeapTuple tuple = SearchSysCache1(CLAOID, ObjectIdGetDatum(class_id));
    const FormData_pg_opclass *class;
    CatCList *members;
    uint32 served = 0;
    bool is_valid = true;

    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for operator class %u", class_id);
    class = (const FormData_pg_opclass *)GETSTRUCT(tuple);
    members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(class->opcfamily));

    for (int i = 0; i < members->n_members; i++) {
        const FormData_pg_amop *member = (Form_pg_amop)GETSTRUCT(&members->members[i]->tuple);

        if (fits_its_strategy(member, class->opcintype)) {
            served |= 1U << member->amopstrategy;
            continue;
        }
        ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
                errmsg("operator %s does not fit strategy %d of %s operator class \"%s\"",
                       format_operator(member->amopopr), member->amopstrategy, method,
                       NameStr(class->opcname)));
        is_valid = false;
    }
    for (int strategy = 1; strategy <= strategies; strategy++) {
        if (served & (1U << strategy))
            continue;
        ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
                errmsg("%s operator class \"%s\" lacks an operator for strategy %d", method,
                       NameStr(class->opcname), strategy));
        is_valid = false;
    }
    ReleaseCatCacheList(members);
    ReleaseSysCache(tuple);
    return is_valid;
}
