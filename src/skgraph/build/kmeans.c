/* K-means for clusters that hold a page of rows at most: rows move to the nearest one with room. */
#include "skgraph/build/kmeans.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "emd/l1.h"
#include "skgraph/write/bisect.h"

#define ROUNDS 8
/* A row chooses among this many clusters nearest its own. */
#define PARTNERS 128
#define GAP_BUCKETS 512
#define BUCKET_WIDTH (RBIR_MAX_SKETCH_BYTES * 256 / GAP_BUCKETS)

typedef struct cluster {
    skgraph_member *members;
    int count;
} cluster;

/* Clusters with their middles back to back, each padded with zeros to the district's stride. */
typedef struct market {
    int count;
    cluster **clusters;
    uint8 *middles;
    uint16 *gaps;
} market;

struct skgraph_district {
    MemoryContext context;
    const skgraph_layout *layout;
    size_t stride;
    skgraph_member *places; /* a page of them for each cluster */
    market all;
    market partners; /* the cluster whose turn it is, and then near ones with room */
};

static market make_market(const skgraph_district *district, int clusters) {
    size_t room = TYPEALIGN(RBIR_GAPS_COUNT, clusters);

    return (market){0, MemoryContextAlloc(district->context, room * sizeof(cluster *)),
                    MemoryContextAllocZero(district->context, room * district->stride),
                    MemoryContextAlloc(district->context, room * sizeof(uint16))};
}

static uint8 *middle_in(const skgraph_district *district, const market *list, int place) {
    return list->middles + place * district->stride;
}

static void copy_place(const skgraph_district *district, market *to, int place, const market *from,
                       int source) {
    to->clusters[place] = from->clusters[source];
    memmove(middle_in(district, to, place), middle_in(district, from, source), district->stride);
}

static void measure(const skgraph_district *district, market *list, const uint8 *point) {
    int count = (int)TYPEALIGN(RBIR_GAPS_COUNT, list->count);

    RBIR_KERNEL(rbir_gaps)(point, list->middles, (int)district->stride, count, list->gaps);
}

static void find_middle(skgraph_district *district, int place) {
    const cluster *of = district->all.clusters[place];

    skgraph_find_middle(of->members, of->count, district->layout->sketch_bytes,
                        middle_in(district, &district->all, place));
}

skgraph_district *skgraph_begin_district(const skgraph_layout *layout, int clusters) {
    MemoryContext context =
        AllocSetContextCreate(CurrentMemoryContext, "skgraph district", ALLOCSET_DEFAULT_SIZES);
    skgraph_district *district = MemoryContextAlloc(context, sizeof(skgraph_district));

    district->context = context;
    district->layout = layout;
    district->stride = TYPEALIGN(RBIR_GAPS_BYTES, layout->sketch_bytes);
    district->places =
        MemoryContextAlloc(context, (size_t)clusters * layout->capacity * sizeof(skgraph_member));
    district->all = make_market(district, clusters);
    district->partners = make_market(district, PARTNERS);
    return district;
}

void skgraph_add_to_district(skgraph_district *district, const skgraph_member *members, int count) {
    cluster *added = MemoryContextAlloc(district->context, sizeof(cluster));

    added->members = district->places + (size_t)district->all.count * district->layout->capacity;
    added->count = count;
    memcpy(added->members, members, count * sizeof(skgraph_member));
    district->all.clusters[district->all.count] = added;
    find_middle(district, district->all.count++);
}

static bool has_room(const skgraph_district *district, const cluster *in) {
    return in->count < district->layout->capacity;
}

/* A histogram of the gaps tells how far the nearest clusters reach. */
static void choose_partners(skgraph_district *district, int own) {
    market *all = &district->all, *partners = &district->partners;
    int counts[GAP_BUCKETS] = {0};
    int last = 0, from_last = PARTNERS - 1;

    measure(district, all, middle_in(district, all, own));
    for (int i = 0; i < all->count; i++)
        counts[all->gaps[i] / BUCKET_WIDTH]++;
    for (; last < GAP_BUCKETS - 1 && counts[last] < from_last; last++)
        from_last -= counts[last];

    copy_place(district, partners, 0, all, own);
    partners->count = 1;
    for (int i = 0; i < all->count; i++) {
        int bucket = all->gaps[i] / BUCKET_WIDTH;

        if ((bucket < last || (bucket == last && from_last-- > 0)) && i != own &&
            has_room(district, all->clusters[i]))
            copy_place(district, partners, partners->count++, all, i);
    }
}

static void take_turn(skgraph_district *district, int own) {
    market *partners = &district->partners;
    cluster *from = district->all.clusters[own];
    uint8 sketch[RBIR_MAX_SKETCH_BYTES + RBIR_GAPS_BYTES] = {0};

    find_middle(district, own);
    choose_partners(district, own);
    for (int row = from->count - 1; row >= 0 && from->count > 1; row--) {
        cluster *to;
        int nearest;

        memcpy(sketch, from->members[row].sketch, district->layout->sketch_bytes);
        measure(district, partners, sketch);
        nearest = RBIR_KERNEL(rbir_place_of_least)(partners->gaps, partners->count);
        if (nearest == 0)
            continue;
        to = partners->clusters[nearest];
        to->members[to->count++] = from->members[row];
        from->members[row] = from->members[--from->count];
        if (!has_room(district, to))
            copy_place(district, partners, nearest, partners, --partners->count);
    }
    find_middle(district, own);
}

void skgraph_settle_district(skgraph_district *district, skgraph_group_callback take, void *state) {
    const market *all = &district->all;

    for (int turn = 0; turn < ROUNDS * all->count; turn++) {
        CHECK_FOR_INTERRUPTS();
        take_turn(district, turn % all->count);
    }
    for (int i = 0; i < all->count; i++) {
        CHECK_FOR_INTERRUPTS();
        take(state, district->layout, all->clusters[i]->members, all->clusters[i]->count);
    }
    MemoryContextDelete(district->context);
}
