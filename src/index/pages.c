/* Adding and changing an index's pages, and reporting damaged ones. */
#include "index/pages.h"

#include "storage/lmgr.h"

#define REINDEX_HINT "Rebuild it with REINDEX INDEX."

Buffer rbir_new_page(Relation index) {
    Buffer buffer;

    LockRelationForExtension(index, ExclusiveLock);
    buffer = ReadBufferExtended(index, MAIN_FORKNUM, P_NEW, RBM_ZERO_AND_LOCK, NULL);
    UnlockRelationForExtension(index, ExclusiveLock);
    return buffer;
}

rbir_change rbir_begin_change(Relation index, bool is_logged) {
    return (rbir_change){.wal = is_logged ? GenericXLogStart(index) : NULL};
}

void *rbir_change_page(rbir_change *change, Buffer buffer) {
    Page page = BufferGetPage(buffer);

    change->buffers[change->count++] = buffer;
    if (!change->wal)
        return page;
    return GenericXLogRegisterBuffer(change->wal, buffer,
                                     PageIsNew(page) ? GENERIC_XLOG_FULL_IMAGE : 0);
}

void rbir_finish_change(rbir_change *change) {
    if (change->wal)
        GenericXLogFinish(change->wal);
    for (int i = 0; i < change->count; i++) {
        if (!change->wal)
            MarkBufferDirty(change->buffers[i]);
        UnlockReleaseBuffer(change->buffers[i]);
    }
}

void rbir_report_corruption(Relation index, const char *detail) {
    ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
            errmsg("index \"%s\" is corrupted", RelationGetRelationName(index)),
            errdetail_internal("%s", detail), errhint(REINDEX_HINT));
}

void rbir_report_damage(Relation index, BlockNumber block, const char *fault) {
    rbir_report_corruption(index, psprintf("Block %u: %s.", block, fault));
}

void rbir_report_row(Relation index, ItemPointerData tid, const char *fault) {
    rbir_report_corruption(index,
                           psprintf("Table row (%u,%u) %s.", ItemPointerGetBlockNumberNoCheck(&tid),
                                    tid.ip_posid, fault));
}

void rbir_check_format_version(Relation index, uint32 stored, uint32 supported) {
    if (stored != supported)
        ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
                errmsg("index \"%s\" has format version %u, but this rbir reads version %u",
                       RelationGetRelationName(index), stored, supported),
                errhint(REINDEX_HINT));
}
