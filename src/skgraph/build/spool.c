/* The rows of a build, halved from file to file until a part fits in memory. */
#include "skgraph/build/spool.h"

#include "common/pg_prng.h"
#include "miscadmin.h"
#include "storage/buffile.h"
#include "utils/memutils.h"

#include "skgraph/write/bisect.h"

#define SAMPLE_SIZE 256
#define GREATEST_GROUP (1 << 24)
#define GREATEST_RECORD (RBIR_MAX_SKETCH_BYTES + RBIR_MAX_SIGNATURE_BYTES + sizeof(ItemPointerData))

/* A record in the file is a sketch, a signature and a heap TID. */
struct skgraph_spool {
    const skgraph_layout *layout;
    size_t record_bytes;
    BufFile *file;
    int64 count;
    pg_prng_state random; /* seeded alike in every build, so that builds repeat */
    uint8 sample[SAMPLE_SIZE][RBIR_MAX_SKETCH_BYTES];
};

skgraph_spool *skgraph_begin_spool(const skgraph_layout *layout) {
    skgraph_spool *spool = palloc(sizeof(skgraph_spool));

    spool->layout = layout;
    spool->record_bytes = layout->sketch_bytes + layout->signature_bytes + sizeof(ItemPointerData);
    spool->file = BufFileCreateTemp(false);
    spool->count = 0;
    pg_prng_seed(&spool->random, 1);
    return spool;
}

void skgraph_spool_row(skgraph_spool *spool, const skgraph_member *member) {
    const skgraph_layout *layout = spool->layout;
    uint64 place = spool->count < SAMPLE_SIZE
                       ? (uint64)spool->count
                       : pg_prng_uint64_range(&spool->random, 0, spool->count);

    if (place < SAMPLE_SIZE)
        memcpy(spool->sample[place], member->sketch, layout->sketch_bytes);
    BufFileWrite(spool->file, (void *)member->sketch, layout->sketch_bytes);
    BufFileWrite(spool->file, (void *)member->signature, layout->signature_bytes);
    BufFileWrite(spool->file, (void *)&member->row.tid, sizeof(ItemPointerData));
    spool->count++;
}

static skgraph_member read_record(skgraph_spool *spool, uint8 *record) {
    skgraph_member member = {.sketch = record,
                             .signature = record + spool->layout->sketch_bytes,
                             .row.block = InvalidBlockNumber};

    CHECK_FOR_INTERRUPTS();
    if (BufFileRead(spool->file, record, spool->record_bytes) != spool->record_bytes)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not read from temporary file"));
    memcpy(&member.row.tid, member.signature + spool->layout->signature_bytes,
           sizeof(ItemPointerData));
    return member;
}

static void end_spool(skgraph_spool *spool) {
    BufFileClose(spool->file);
    pfree(spool);
}

/* Cuts at the sample's median. Rows that tie with it take turns, so equal rows are halved too. */
static void halve(skgraph_spool *spool, skgraph_spool *halves[2]) {
    skgraph_member sample[SAMPLE_SIZE];
    skgraph_poles poles;
    int32 median = PG_INT32_MAX;
    int turn = 0;

    for (int i = 0; i < SAMPLE_SIZE; i++)
        sample[i] = (skgraph_member){.sketch = spool->sample[i]};
    skgraph_bisect(sample, SAMPLE_SIZE, spool->layout->sketch_bytes, &poles);
    skgraph_cut(sample, SAMPLE_SIZE, SAMPLE_SIZE / 2);
    for (int i = SAMPLE_SIZE / 2; i < SAMPLE_SIZE; i++)
        median = Min(median, sample[i].side);

    halves[0] = skgraph_begin_spool(spool->layout);
    halves[1] = skgraph_begin_spool(spool->layout);
    for (int64 i = 0; i < spool->count; i++) {
        uint8 record[GREATEST_RECORD];
        skgraph_member member = read_record(spool, record);
        int32 side = skgraph_side_of(&poles, member.sketch);

        skgraph_spool_row(halves[side == median ? (turn ^= 1) : side > median], &member);
    }
}

void skgraph_drain_spool(skgraph_spool *spool, skgraph_group_callback take, void *state) {
    const skgraph_layout *layout = spool->layout;
    /* A third is left for the waiting spools and for dividing a group into clusters. */
    int64 budget = (int64)maintenance_work_mem * 1024 / 3 * 2;
    int64 row_bytes = (int64)(spool->record_bytes + sizeof(skgraph_member));
    int64 count = spool->count;

    if (BufFileSeek(spool->file, 0, 0, SEEK_SET) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not rewind temporary file"));

    if (count > Max(SAMPLE_SIZE, Min(budget / row_bytes, GREATEST_GROUP))) {
        skgraph_spool *halves[2];

        halve(spool, halves);
        end_spool(spool);
        skgraph_drain_spool(halves[0], take, state);
        skgraph_drain_spool(halves[1], take, state);
    } else {
        skgraph_member *members = MemoryContextAllocHuge(CurrentMemoryContext, count * row_bytes);
        uint8 *records = (uint8 *)(members + count);

        for (int64 i = 0; i < count; i++)
            members[i] = read_record(spool, records + i * spool->record_bytes);
        end_spool(spool);
        if (count > 0)
            take(state, layout, members, (int)count);
        pfree(members);
    }
}
