/*
 * K-means for clusters that hold a page of rows at most: rows move to the nearest one with room.
 * Packed pages start so full that few rows could. So their clusters may outgrow a page until the
 * last round, and then have a price, which counts as distance.
 */
#include "skgraph/build/kmeans.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "base/integers.h"
#include "emd/l1.h"
#include "skgraph/write/bisect.h"

#define ROUNDS 8
/* A row chooses among this many clusters nearest its own. */
#define NEIGHBORS 128
/* Until the last round, a packed cluster may hold this many percent of a page. */
#define CROWDED_PERCENT 150
/* A page of rows too many raises the price by this part of a row's usual distance. */
#define PRICE_PART 10
#define GREATEST_PRICE (UINT16_MAX - RBIR_MAX_SKETCH_BYTES * UINT8_MAX)
#define L1_BUCKETS 512
#define BUCKET_WIDTH (RBIR_MAX_SKETCH_BYTES * 256 / L1_BUCKETS)

typedef struct cluster {
    skgraph_member *members;
    int count;
} cluster;

/* Clusters with their centroids back to back, each padded with zeros to the stride. */
typedef struct cluster_list {
    int count;
    cluster **clusters;
    uint8 *centroids;
    uint16 *prices, *distances;
} cluster_list;

struct skgraph_kmeans {
    MemoryContext context;
    const skgraph_layout *layout;
    size_t stride;
    int room;           /* of each cluster */
    int limit;          /* of its rows, in this round */
    int usual_distance; /* of a row from its centroid */
    skgraph_member *places;
    cluster_list all;
    cluster_list neighbors; /* the cluster whose turn it is, and then near ones with room */
};

static cluster_list make_cluster_list(const skgraph_kmeans *kmeans, int clusters) {
    size_t room = TYPEALIGN(RBIR_L1_MANY_COUNT, clusters);

    return (cluster_list){0, MemoryContextAlloc(kmeans->context, room * sizeof(cluster *)),
                          MemoryContextAllocZero(kmeans->context, room * kmeans->stride),
                          MemoryContextAllocZero(kmeans->context, room * sizeof(uint16)),
                          MemoryContextAlloc(kmeans->context, room * sizeof(uint16))};
}

static uint8 *centroid_in(const skgraph_kmeans *kmeans, const cluster_list *list, int place) {
    return list->centroids + place * kmeans->stride;
}

static void copy_place(const skgraph_kmeans *kmeans, cluster_list *to, int place,
                       const cluster_list *from, int source) {
    to->clusters[place] = from->clusters[source];
    to->prices[place] = from->prices[source];
    memmove(centroid_in(kmeans, to, place), centroid_in(kmeans, from, source), kmeans->stride);
}

static void measure(const skgraph_kmeans *kmeans, cluster_list *list, const uint8 *point) {
    int count = (int)TYPEALIGN(RBIR_L1_MANY_COUNT, list->count);

    RBIR_KERNEL(rbir_l1_to_many)
    (point, list->centroids, (int)kmeans->stride, count, list->distances);
}

static void find_centroid(skgraph_kmeans *kmeans, int place) {
    const cluster *of = kmeans->all.clusters[place];

    skgraph_find_centroid(of->members, of->count, kmeans->layout->sketch_bytes,
                          centroid_in(kmeans, &kmeans->all, place));
}

skgraph_kmeans *skgraph_begin_kmeans(const skgraph_layout *layout, int clusters) {
    MemoryContext context =
        AllocSetContextCreate(CurrentMemoryContext, "skgraph k-means", ALLOCSET_DEFAULT_SIZES);
    skgraph_kmeans *kmeans = MemoryContextAlloc(context, sizeof(skgraph_kmeans));

    kmeans->context = context;
    kmeans->layout = layout;
    kmeans->stride = TYPEALIGN(RBIR_L1_MANY_BYTES, layout->sketch_bytes);
    kmeans->room = layout->is_packed ? layout->capacity * CROWDED_PERCENT / 100 : layout->capacity;
    kmeans->places =
        MemoryContextAlloc(context, (size_t)clusters * kmeans->room * sizeof(skgraph_member));
    kmeans->all = make_cluster_list(kmeans, clusters);
    kmeans->neighbors = make_cluster_list(kmeans, NEIGHBORS);
    return kmeans;
}

void skgraph_add_to_kmeans(skgraph_kmeans *kmeans, const skgraph_member *members, int count) {
    cluster *added = MemoryContextAlloc(kmeans->context, sizeof(cluster));

    added->members = kmeans->places + (size_t)kmeans->all.count * kmeans->room;
    added->count = count;
    memcpy(added->members, members, count * sizeof(skgraph_member));
    kmeans->all.clusters[kmeans->all.count] = added;
    find_centroid(kmeans, kmeans->all.count++);
}

static bool has_room(const skgraph_kmeans *kmeans, const cluster *in) {
    return in->count < kmeans->limit;
}

/* A histogram of the L1 distances tells how far the nearest clusters with room reach. */
static void choose_neighbors(skgraph_kmeans *kmeans, int own) {
    cluster_list *all = &kmeans->all, *neighbors = &kmeans->neighbors;
    int counts[L1_BUCKETS] = {0};
    int last = 0, from_last = NEIGHBORS - 1;

    measure(kmeans, all, centroid_in(kmeans, all, own));
    for (int i = 0; i < all->count; i++)
        counts[all->distances[i] / BUCKET_WIDTH] += i != own && has_room(kmeans, all->clusters[i]);
    for (; last < L1_BUCKETS - 1 && counts[last] < from_last; last++)
        from_last -= counts[last];

    copy_place(kmeans, neighbors, 0, all, own);
    neighbors->count = 1;
    for (int i = 0; i < all->count; i++) {
        int bucket = all->distances[i] / BUCKET_WIDTH;

        if (bucket <= last && i != own && has_room(kmeans, all->clusters[i]) &&
            (bucket < last || from_last-- > 0))
            copy_place(kmeans, neighbors, neighbors->count++, all, i);
    }
}

/* Gives the place of the row's best other cluster, or 0. The row's side is what it gains there. */
static int find_other_cluster(skgraph_kmeans *kmeans, skgraph_member *member) {
    cluster_list *neighbors = &kmeans->neighbors;
    uint8 sketch[RBIR_MAX_SKETCH_BYTES + RBIR_L1_MANY_BYTES] = {0};
    int best = 0;

    memcpy(sketch, member->sketch, kmeans->layout->sketch_bytes);
    measure(kmeans, neighbors, sketch);
    if (neighbors->count > 1)
        best = 1 + RBIR_KERNEL(rbir_place_of_least)(neighbors->distances + 1, neighbors->prices + 1,
                                                    neighbors->count - 1);
    member->side = neighbors->distances[0] + neighbors->prices[0] - neighbors->distances[best] -
                   neighbors->prices[best];
    return best;
}

static void move_row(skgraph_kmeans *kmeans, int row, int place) {
    cluster_list *neighbors = &kmeans->neighbors;
    cluster *from = neighbors->clusters[0], *to = neighbors->clusters[place];

    to->members[to->count++] = from->members[row];
    from->members[row] = from->members[--from->count];
    if (!has_room(kmeans, to))
        copy_place(kmeans, neighbors, place, neighbors, --neighbors->count);
}

static void adjust_price(skgraph_kmeans *kmeans, int own) {
    const skgraph_layout *layout = kmeans->layout;
    int excess = kmeans->all.clusters[own]->count - layout->capacity;
    int rise = excess * kmeans->usual_distance / layout->capacity / PRICE_PART;

    kmeans->all.prices[own] = (uint16)rbir_clamp(kmeans->all.prices[own] + rise, 0, GREATEST_PRICE);
}

/* Those that lose least go. All rows fit in the pages, so some other cluster has room. */
static void shed_rows(skgraph_kmeans *kmeans, int own) {
    cluster *from = kmeans->all.clusters[own];

    skgraph_cut(from->members, from->count, kmeans->limit);
    while (from->count > kmeans->limit) {
        if (kmeans->neighbors.count == 1)
            choose_neighbors(kmeans, own);
        move_row(kmeans, from->count - 1,
                 find_other_cluster(kmeans, &from->members[from->count - 1]));
    }
}

static void reassign_rows(skgraph_kmeans *kmeans, int own) {
    cluster *from = kmeans->all.clusters[own];

    find_centroid(kmeans, own);
    adjust_price(kmeans, own);
    choose_neighbors(kmeans, own);
    for (int row = from->count - 1; row >= 0 && from->count > 1; row--) {
        int place = find_other_cluster(kmeans, &from->members[row]);

        if (from->members[row].side > 0)
            move_row(kmeans, row, place);
    }
    if (from->count > kmeans->limit)
        shed_rows(kmeans, own);
    find_centroid(kmeans, own);
}

static int find_usual_distance(const skgraph_kmeans *kmeans) {
    const cluster_list *all = &kmeans->all;
    int64 sum = 0;

    for (int i = 0; i < all->count; i++)
        sum += RBIR_KERNEL(rbir_l1)(all->clusters[i]->members[0].sketch,
                                    centroid_in(kmeans, all, i), kmeans->layout->sketch_bytes);
    return (int)(sum / Max(1, all->count));
}

/* A search fetches the signatures of like rows, and each page of them costs more than its rows. */
static void put_like_rows_together(const skgraph_layout *layout, skgraph_member *members,
                                   int count) {
    if (count <= layout->built_slots || layout->is_sliced)
        return;
    skgraph_bisect(members, count, layout->sketch_bytes);
    skgraph_cut(members, count, count / 2);
    put_like_rows_together(layout, members, count / 2);
    put_like_rows_together(layout, members + count / 2, count - count / 2);
}

void skgraph_finish_kmeans(skgraph_kmeans *kmeans, skgraph_group_callback take, void *state) {
    const cluster_list *all = &kmeans->all;

    kmeans->usual_distance = find_usual_distance(kmeans);
    for (int round = 1; round <= ROUNDS; round++) {
        kmeans->limit = round < ROUNDS ? kmeans->room : kmeans->layout->capacity;
        for (int i = 0; i < all->count; i++) {
            CHECK_FOR_INTERRUPTS();
            reassign_rows(kmeans, i);
        }
    }
    for (int i = 0; i < all->count; i++) {
        CHECK_FOR_INTERRUPTS();
        put_like_rows_together(kmeans->layout, all->clusters[i]->members, all->clusters[i]->count);
        take(state, kmeans->layout, all->clusters[i]->members, all->clusters[i]->count);
    }
    MemoryContextDelete(kmeans->context);
}
