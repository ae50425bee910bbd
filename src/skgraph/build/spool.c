/*
 * The rows of a build. A spool that is too large for memory is dealt out to smaller ones. It lies
 * in several files, each deleted once read, so that the rows are on disk little more than once.
 */
#include "skgraph/build/spool.h"

#include "common/pg_prng.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#define LEAST_GROUP 256
#define GREATEST_GROUP (1 << 24)
#define GREATEST_RECORD                                                                            \
    (SKGRAPH_MAX_FILTERS * sizeof(uint64) + RBIR_MAX_SIGNATURE_BYTES +                             \
     MAXALIGN(sizeof(ItemPointerData)))
/* A file holds this part of the rows before it, or else so many. */
#define FILE_PART 16
#define LEAST_FILE_ROWS 65536
/* A part's buffer and sample, with room to spare. */
#define KILOBYTES_PER_PART 64
#define SAMPLES_PER_PART 32

typedef struct spool_file {
    BufFile *file;
    int64 count;
} spool_file;

/* A record is the codes, the signature and the heap TID: less than a row of the table. */
struct skgraph_spool {
    const skgraph_layout *layout;
    uint32 discrete;
    List *files;
    int64 count;
};

typedef union record {
    uint64 codes[SKGRAPH_MAX_FILTERS];
    uint8 bytes[GREATEST_RECORD];
} record;

static size_t record_bytes(const skgraph_layout *layout) {
    size_t bytes =
        layout->filters * sizeof(uint64) + layout->signature_bytes + sizeof(ItemPointerData);

    return layout->filters > 0 ? TYPEALIGN(sizeof(uint64), bytes) : bytes;
}

/* Makes the sketch anew. */
static skgraph_member member_in(const skgraph_layout *layout, const uint8 *bytes, uint8 *sketch) {
    skgraph_member member = {.codes = layout->filters > 0 ? (const uint64 *)bytes : NULL,
                             .sketch = sketch,
                             .signature = bytes + layout->filters * sizeof(uint64),
                             .row.block = InvalidBlockNumber};

    memcpy(&member.row.tid, member.signature + layout->signature_bytes, sizeof(ItemPointerData));
    if (layout->scheme)
        layout->sketcher->sketch(member.signature, sketch);
    return member;
}

void skgraph_write_record(BufFile *file, const skgraph_layout *layout,
                          const skgraph_member *member) {
    record written;
    uint8 *at = written.bytes + layout->filters * sizeof(uint64);

    memset(written.bytes + record_bytes(layout) - sizeof(uint16), 0, sizeof(uint16));
    for (int column = 0; column < layout->filters; column++)
        written.codes[column] = member->codes[column];
    memcpy(at, member->signature, layout->signature_bytes);
    memcpy(at + layout->signature_bytes, &member->row.tid, sizeof(ItemPointerData));
    BufFileWrite(file, written.bytes, record_bytes(layout));
}

static void seek(BufFile *file, int64 offset) {
    if (BufFileSeekBlock(file, offset / BLCKSZ) != 0 ||
        BufFileSeek(file, 0, offset % BLCKSZ, SEEK_CUR) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not seek in temporary file"));
}

static skgraph_member read_record(BufFile *file, const skgraph_layout *layout, uint8 *bytes,
                                  uint8 *sketch) {
    CHECK_FOR_INTERRUPTS();
    if (BufFileRead(file, bytes, record_bytes(layout)) != record_bytes(layout))
        ereport(ERROR, errcode_for_file_access(), errmsg("could not read from temporary file"));
    return member_in(layout, bytes, sketch);
}

skgraph_spool *skgraph_begin_spool(const skgraph_layout *layout, uint32 discrete) {
    skgraph_spool *spool = palloc(sizeof(skgraph_spool));

    *spool = (skgraph_spool){layout, discrete, NIL, 0};
    return spool;
}

static spool_file *add_file(skgraph_spool *spool, BufFile *file, int64 count) {
    spool_file *added = palloc(sizeof(spool_file));

    *added = (spool_file){file, count};
    spool->files = lappend(spool->files, added);
    spool->count += count;
    return added;
}

void skgraph_adopt_file(skgraph_spool *spool, BufFile *file) {
    add_file(spool, file, BufFileSize(file) / (int64)record_bytes(spool->layout));
}

void skgraph_spool_row(skgraph_spool *spool, const skgraph_member *member) {
    spool_file *last = spool->files ? llast(spool->files) : NULL;

    if (!last || last->count >= Max(LEAST_FILE_ROWS, spool->count / FILE_PART))
        last = add_file(spool, BufFileCreateTemp(false), 0);
    skgraph_write_record(last->file, spool->layout, member);
    last->count++;
    spool->count++;
}

/* Spread over the rows, of which there are at least so many. */
static void sample_spool(skgraph_spool *spool, skgraph_sample *samples, int count) {
    const skgraph_layout *layout = spool->layout;
    ListCell *cell = list_head(spool->files);
    int64 before = 0;
    pg_prng_state random;

    /* Seeded alike in every build, so that builds repeat. */
    pg_prng_seed(&random, 1);
    for (int i = 0; i < count; i++) {
        int64 row = (int64)pg_prng_uint64_range(&random, i * spool->count / count,
                                                (i + 1) * spool->count / count - 1);
        const spool_file *in = lfirst(cell);
        skgraph_member member;
        record read;
        uint8 sketch[RBIR_MAX_SKETCH_BYTES];

        for (; row >= before + in->count; in = lfirst(cell)) {
            before += in->count;
            cell = lnext(spool->files, cell);
        }
        seek(in->file, (row - before) * (int64)record_bytes(layout));
        member = read_record(in->file, layout, read.bytes, sketch);
        skgraph_take_sample(&samples[i], layout, &member);
    }
}

/* With places for all records and all sketches, they stay there. */
static void read_all(skgraph_spool *spool, uint8 *records, uint8 *sketches,
                     skgraph_row_callback take, void *state) {
    const skgraph_layout *layout = spool->layout;
    uint8 sketch[RBIR_MAX_SKETCH_BYTES];
    ListCell *cell;
    size_t row = 0;
    record read;

    foreach (cell, spool->files) {
        const spool_file *in = lfirst(cell);

        seek(in->file, 0);
        for (int64 i = 0; i < in->count; i++, row++) {
            skgraph_member member = read_record(
                in->file, layout, records ? records + row * record_bytes(layout) : read.bytes,
                sketches ? sketches + row * layout->sketch_bytes : sketch);

            take(state, layout, &member);
        }
        BufFileClose(in->file);
    }
    list_free_deep(spool->files);
    pfree(spool);
}

void skgraph_empty_spool(skgraph_spool *spool, skgraph_row_callback take, void *state) {
    read_all(spool, NULL, NULL, take, state);
}

static size_t bytes_in_memory(const skgraph_layout *layout) {
    return sizeof(skgraph_member) + layout->sketch_bytes + record_bytes(layout);
}

/* A third of the memory is left for the waiting spools and for dividing a group into clusters. */
static int64 rows_in_memory(const skgraph_layout *layout, int kilobytes) {
    int64 budget = (int64)kilobytes * 1024 / 3 * 2;

    return Max(LEAST_GROUP, Min(budget / (int64)bytes_in_memory(layout), GREATEST_GROUP));
}

int skgraph_parts_for(const skgraph_layout *layout, int64 rows, int kilobytes) {
    int64 fitting = rows_in_memory(layout, kilobytes);

    /* Parts come out unequal. */
    return rows <= fitting
               ? 1
               : (int)Min(rows * 5 / 4 / fitting + 1,
                          Max(2, Min(kilobytes / KILOBYTES_PER_PART, SKGRAPH_MOST_PARTS)));
}

skgraph_dealer *skgraph_begin_dealer(const skgraph_layout *layout, uint32 discrete,
                                     const skgraph_sample *samples, int count, int parts,
                                     int64 rows) {
    skgraph_dealer *dealer =
        palloc(offsetof(skgraph_dealer, parts) + parts * sizeof(skgraph_spool *));

    dealer->router = skgraph_make_router(layout, discrete, samples, count, parts, rows);
    dealer->count = parts;
    for (int i = 0; i < parts; i++)
        dealer->parts[i] = skgraph_begin_spool(layout, discrete);
    return dealer;
}

void skgraph_deal_row(void *dealer, const skgraph_layout *layout, const skgraph_member *member) {
    const skgraph_dealer *self = dealer;

    skgraph_spool_row(self->parts[skgraph_route(self->router, member)], member);
}

void skgraph_end_dealer(skgraph_dealer *dealer) {
    skgraph_free_router(dealer->router);
    pfree(dealer);
}

static skgraph_dealer *deal_out(skgraph_spool *spool, int parts) {
    int count = (int)Min(spool->count, Max(LEAST_GROUP, parts * SAMPLES_PER_PART));
    skgraph_sample *samples = palloc(count * sizeof(skgraph_sample));
    skgraph_dealer *dealer;

    sample_spool(spool, samples, count);
    dealer =
        skgraph_begin_dealer(spool->layout, spool->discrete, samples, count, parts, spool->count);
    pfree(samples);
    skgraph_empty_spool(spool, skgraph_deal_row, dealer);
    return dealer;
}

static void append_member(void *state, const skgraph_layout *layout, const skgraph_member *member) {
    skgraph_member **end = state;

    *(*end)++ = *member;
}

void skgraph_drain_spool(skgraph_spool *spool, int kilobytes, skgraph_group_callback take,
                         void *state) {
    const skgraph_layout *layout = spool->layout;
    int64 count = spool->count;
    int parts = skgraph_parts_for(layout, count, kilobytes);

    check_stack_depth();
    if (parts > 1) {
        skgraph_dealer *dealer = deal_out(spool, parts);

        for (int i = 0; i < parts; i++)
            skgraph_drain_spool(dealer->parts[i], kilobytes, take, state);
        skgraph_end_dealer(dealer);
    } else {
        skgraph_member *members =
            MemoryContextAllocHuge(CurrentMemoryContext, count * bytes_in_memory(layout));
        skgraph_member *end = members;
        uint8 *sketches = (uint8 *)(members + count);

        read_all(spool, sketches + count * layout->sketch_bytes, sketches, append_member,
                 (void *)&end);
        if (count > 0)
            take(state, layout, members, (int)count);
        pfree(members);
    }
}
