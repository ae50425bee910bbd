/* Remembers decoded images for as long as a transaction runs. */
#include "pg/image_memo.h"

#include "common/cryptohash.h"
#include "common/sha2.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#define ENTRIES 4
#define VALUES 4

/*
 * An image is known by a copy of its bytes, which is the quickest to compare. All copies together
 * stay within this, and a file of more than half of it is known by its SHA-256.
 */
#define MOST_KEY_BYTES (64 << 20)
#define BYTES_BETWEEN_INTERRUPTS (1 << 20)

/* Memory up to these sizes serves the next transaction too, which so has no pages to fault in. */
#define IDLE_KEY_BYTES (4 << 20)
#define IDLE_CACHE_BYTES (4 << 20)

typedef struct image_key {
    size_t image_size;
    const void *bytes;
    size_t size;
} image_key;

typedef struct memo_entry {
    rbir_memo memo;
    bool has_picture;
    struct {
        const rbir_raster_function *function;
        bytea *value;
    } values[VALUES]; /* the newest first */

    bool is_in_use;
    rbir_box region;
    image_key key;
    char *key_memory;
    size_t key_capacity;
} memo_entry;

static const rbir_box whole_image = {INT32_MIN, INT32_MIN, INT32_MAX, INT32_MAX};

static MemoryContext memo_context;
static memo_entry *entries[ENTRIES]; /* the one used last comes first */
static bool forgets_at_end;

static rbir_sample_cache *cache;
static const memo_entry *cached_entry; /* of the image whose samples the cache has, or NULL */

static void forget_value(memo_entry *entry, int place) {
    if (entry->values[place].value)
        pfree(entry->values[place].value);
    entry->values[place].function = NULL;
    entry->values[place].value = NULL;
}

/* Leaves the memo itself as it is, since a caller may still hold it. */
static void forget_entry(memo_entry *entry, size_t most_kept_bytes) {
    entry->is_in_use = false;
    if (entry == cached_entry)
        cached_entry = NULL;
    for (int place = 0; place < VALUES; place++)
        forget_value(entry, place);
    if (entry->key_capacity > most_kept_bytes) {
        pfree(entry->key_memory);
        entry->key_memory = NULL;
        entry->key_capacity = 0;
    }
}

static void forget_all(void *unused) {
    for (int place = 0; place < ENTRIES; place++)
        forget_entry(entries[place], place == 0 ? IDLE_KEY_BYTES : 0);
    rbir_limit_sample_cache(cache, IDLE_CACHE_BYTES);
    forgets_at_end = false;
}

static pg_attribute_cold void report_no_memory(void) {
    ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
}

static void begin_remembering(void) {
    static MemoryContextCallback at_end = {.func = forget_all};

    if (!memo_context)
        memo_context =
            AllocSetContextCreate(TopMemoryContext, "rbir image memo", ALLOCSET_SMALL_SIZES);
    for (int place = 0; place < ENTRIES; place++)
        if (!entries[place])
            entries[place] = MemoryContextAllocZero(memo_context, sizeof(memo_entry));
    if (!cache)
        cache = rbir_new_sample_cache();
    if (!cache)
        report_no_memory();
    MemoryContextRegisterResetCallback(TopTransactionContext, &at_end);
    forgets_at_end = true;
}

static image_key key_of(const bytea *image, uint8 digest[PG_SHA256_DIGEST_LENGTH]) {
    const uint8 *bytes = (const uint8 *)VARDATA_ANY(image);
    size_t size = VARSIZE_ANY_EXHDR(image);

    if (size <= MOST_KEY_BYTES / 2)
        return (image_key){size, bytes, size};

    pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
    bool failed = pg_cryptohash_init(hash) < 0;

    for (size_t at = 0; at < size && !failed; at += BYTES_BETWEEN_INTERRUPTS) {
        CHECK_FOR_INTERRUPTS();
        failed =
            pg_cryptohash_update(hash, bytes + at, Min(size - at, BYTES_BETWEEN_INTERRUPTS)) < 0;
    }
    if (failed || pg_cryptohash_final(hash, digest, PG_SHA256_DIGEST_LENGTH) < 0)
        elog(ERROR, "could not compute the SHA-256 of an image: %s", pg_cryptohash_error(hash));
    pg_cryptohash_free(hash);
    return (image_key){size, digest, PG_SHA256_DIGEST_LENGTH};
}

static bool is_same_image(image_key a, image_key b) {
    return a.image_size == b.image_size && memcmp(a.bytes, b.bytes, a.size) == 0;
}

static memo_entry *move_to_front(int place) {
    memo_entry *entry = entries[place];

    memmove(entries + 1, entries, place * sizeof entries[0]);
    entries[0] = entry;
    return entry;
}

/* Takes a free entry or else the one used longest ago, and frees as many more as its key needs. */
static memo_entry *new_entry(image_key key, rbir_box region) {
    int taken = 0;

    while (taken < ENTRIES - 1 && entries[taken]->is_in_use)
        taken++;

    memo_entry *entry = move_to_front(taken);
    bool key_fits = key.size <= entry->key_capacity;

    forget_entry(entry, key_fits ? MOST_KEY_BYTES / 2 : 0);

    size_t key_bytes = Max(entry->key_capacity, key.size);

    for (int place = 1; place < ENTRIES; place++) {
        if (key_bytes + entries[place]->key_capacity > MOST_KEY_BYTES)
            forget_entry(entries[place], 0);
        key_bytes += entries[place]->key_capacity;
    }
    if (!entry->key_memory) {
        entry->key_memory = MemoryContextAlloc(memo_context, Max(key.size, 1));
        entry->key_capacity = Max(key.size, 1);
    }
    entry->key =
        (image_key){key.image_size, memcpy(entry->key_memory, key.bytes, key.size), key.size};
    entry->region = region;
    entry->has_picture = false;
    entry->memo.status = RBIR_OK;
    memset(entry->memo.has_signature, 0, sizeof entry->memo.has_signature);
    entry->is_in_use = true;
    return entry;
}

static memo_entry *entry_of(const bytea *image, const rbir_box *region) {
    uint8 digest[PG_SHA256_DIGEST_LENGTH];
    image_key key = key_of(image, digest);
    rbir_box part = region ? *region : whole_image;

    if (!forgets_at_end)
        begin_remembering();
    for (int place = 0; place < ENTRIES; place++) {
        const memo_entry *entry = entries[place];

        if (entry->is_in_use && memcmp(&entry->region, &part, sizeof part) == 0 &&
            is_same_image(entry->key, key))
            return move_to_front(place);
    }
    return new_entry(key, part);
}

static rbir_reading begin_reading(const memo_entry *entry, const bytea *image) {
    rbir_reading reading = rbir_reading_of(image);

    if (!cached_entry || (cached_entry != entry && !is_same_image(cached_entry->key, entry->key)))
        rbir_clear_sample_cache(cache);
    cached_entry = entry;
    reading.cache = cache;
    return reading;
}

/* Of all failures, only a fault of the image would come again and is remembered. */
static void end_reading(memo_entry *entry, const rbir_reading *reading, rbir_status status) {
    if (status != RBIR_OK && !rbir_is_image_fault(status))
        rbir_report_reading(status, reading);
    entry->memo.reading = *reading;
    entry->memo.status = status;
}

static void report_fault(const memo_entry *entry) {
    if (entry->memo.status != RBIR_OK)
        rbir_report_reading(entry->memo.status, &entry->memo.reading);
}

rbir_memo *rbir_memo_of(const bytea *image, const rbir_box *region, bool allow_fault) {
    memo_entry *entry = entry_of(image, region);

    if (entry->memo.status == RBIR_OK && !entry->has_picture) {
        rbir_reading reading = begin_reading(entry, image);

        end_reading(entry, &reading, rbir_read_picture(&reading, region, &entry->memo.picture));
        entry->has_picture = true;
    }
    if (!allow_fault)
        report_fault(entry);
    return &entry->memo;
}

bytea *rbir_thumbnail_of(const bytea *image, int32 size) {
    memo_entry *entry = entry_of(image, NULL);
    rbir_thumbnail thumbnail;

    /* An image that is too large for the cache can still give both from one decoding. */
    bool adds_picture = !entry->has_picture && size <= RBIR_SMALL_THUMBNAIL_SIZE;

    report_fault(entry);

    rbir_reading reading = begin_reading(entry, image);

    end_reading(entry, &reading,
                rbir_read_thumbnail(&reading, size, &thumbnail,
                                    adds_picture ? &entry->memo.picture : NULL));
    report_fault(entry);
    entry->has_picture |= adds_picture;

    bytea *result = palloc_extended(VARHDRSZ + thumbnail.size, MCXT_ALLOC_NO_OOM);

    if (result) {
        SET_VARSIZE(result, VARHDRSZ + thumbnail.size);
        memcpy(VARDATA(result), thumbnail.bytes, thumbnail.size);
    }
    free(thumbnail.bytes);
    if (!result)
        report_no_memory();
    return result;
}

static bytea *copy_of(const bytea *value, MemoryContext context) {
    return memcpy(MemoryContextAlloc(context, VARSIZE(value)), value, VARSIZE(value));
}

static void keep_value(memo_entry *entry, const rbir_raster_function *function,
                       const bytea *value) {
    bytea *copy = copy_of(value, memo_context);

    forget_value(entry, VALUES - 1);
    memmove(entry->values + 1, entry->values, (VALUES - 1) * sizeof entry->values[0]);
    entry->values[0].function = function;
    entry->values[0].value = copy;
}

bytea *rbir_value_of_raster(const bytea *image, const rbir_box *region,
                            const rbir_raster_function *function, bool allow_fault) {
    /* Its memory is kept, so that an error in the function leaks none. */
    static rbir_raster raster = {.detail = RBIR_DETAIL_FAST};
    memo_entry *entry = entry_of(image, region);

    for (int place = 0; place < VALUES; place++)
        if (entry->values[place].function == function)
            return copy_of(entry->values[place].value, CurrentMemoryContext);

    raster.kind = function->is_rgba ? RBIR_RASTER_RGBA : RBIR_RASTER_GRAY;
    raster.choose_size = function->choose_size;
    raster.is_as_stored = function->is_as_stored;
    if (entry->memo.status == RBIR_OK) {
        rbir_reading reading = begin_reading(entry, image);

        end_reading(entry, &reading, rbir_read_raster(&reading, region, &raster));
    }
    if (allow_fault && entry->memo.status != RBIR_OK)
        return NULL;
    report_fault(entry);

    bytea *value = function->compute(&raster);

    if (raster.capacity > IDLE_CACHE_BYTES) {
        free(raster.planes);
        raster.planes = NULL;
        raster.capacity = 0;
    }
    keep_value(entry, function, value);
    return value;
}
