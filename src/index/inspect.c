/* Opening an index for the SQL functions that look inside it. */
#include "index/inspect.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/pg_authid.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

#include "pg/compat.h"

static void report_other_object(Oid id, const char *method) {
    const char *name = get_rel_name(id);

    if (!name)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
                errmsg("index with OID %u does not exist", id));
    ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg("\"%s\" is not a %s index", name, method),
            get_rel_relkind(id) == RELKIND_PARTITIONED_INDEX
                ? errhint("Name the index of each partition; pg_partition_tree() lists them.")
                : 0);
}

/* An index remembers rows that were deleted or rolled back, so SELECT on the table is too little.
 */
static void require_inspector(Oid table_id) {
    if (!rbir_owns_relation(table_id, GetUserId()) &&
        !has_privs_of_role(GetUserId(), ROLE_PG_STAT_SCAN_TABLES))
        ereport(
            ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
            errmsg("permission denied to inspect an index of table \"%s\"", get_rel_name(table_id)),
            errhint("Only the table's owner and members of pg_stat_scan_tables may."));
}

static void require_readable(Relation relation) {
    if (RELATION_IS_OTHER_TEMP(relation))
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot access temporary indexes of other sessions"));
    if (!RelationIsPermanent(relation) && RecoveryInProgress())
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot access unlogged indexes during recovery"));
    if (!relation->rd_index->indisvalid)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("index \"%s\" is not valid", RelationGetRelationName(relation)),
                errhint("Wait for its build to finish, or rebuild it with REINDEX INDEX."));
}

rbir_inspection rbir_begin_inspection(Oid index_id, ambuild_function build, const char *method) {
    Oid table_id = IndexGetRelation(index_id, true);
    rbir_inspection inspection;

    if (!OidIsValid(table_id) || get_rel_relkind(index_id) != RELKIND_INDEX)
        report_other_object(index_id, method);
    /* Before any lock, so that a role without rights cannot make others wait. */
    require_inspector(table_id);
    inspection.table = table_open(table_id, AccessShareLock);
    inspection.index = index_open(index_id, AccessShareLock);
    if (inspection.index->rd_indam->ambuild != build ||
        inspection.index->rd_index->indrelid != table_id)
        report_other_object(index_id, method);
    /* The owner may have changed during the wait. */
    require_inspector(table_id);
    require_readable(inspection.index);
    return inspection;
}

void rbir_end_inspection(const rbir_inspection *inspection) {
    index_close(inspection->index, AccessShareLock);
    table_close(inspection->table, AccessShareLock);
}

bool rbir_may_read_table(const rbir_inspection *inspection) {
    Oid table_id = RelationGetRelid(inspection->table);

    return pg_class_aclcheck(table_id, GetUserId(), ACL_SELECT) == ACLCHECK_OK &&
           check_enable_rls(table_id, InvalidOid, true) != RLS_ENABLED;
}

void rbir_scan_table_as_owner(const rbir_inspection *inspection, Snapshot snapshot,
                              IndexBuildCallback take, void *state) {
    Relation table = inspection->table;
    IndexInfo *info;
    Oid user;
    int context, level;

    GetUserIdAndSecContext(&user, &context);
    SetUserIdAndSecContext(table->rd_rel->relowner, context | SECURITY_RESTRICTED_OPERATION);
    level = NewGUCNestLevel();
    set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
                      GUC_ACTION_SAVE, true, 0, false);

    /* This already runs the owner's functions, to fold constants. */
    info = BuildIndexInfo(inspection->index);
    info->ii_Concurrent = true;
    table_index_build_scan(table, inspection->index, info, true, false, take, state,
                           table_beginscan_strat(table, snapshot, 0, NULL, true, true));

    AtEOXact_GUC(false, level);
    SetUserIdAndSecContext(user, context);
}
