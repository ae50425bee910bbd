/* K-means for clusters that hold a page of rows at most: rows move to the nearest one with room. */
#include "skgraph/build/kmeans.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "emd/l1.h"
#include "skgraph/write/bisect.h"

#define ROUNDS 8
/* A row chooses among this many clusters nearest its own. */
#define NEIGHBORS 128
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
    uint16 *distances;
} cluster_list;

struct skgraph_kmeans {
    MemoryContext context;
    const skgraph_layout *layout;
    size_t stride;
    skgraph_member *places; /* a page of them for each cluster */
    cluster_list all;
    cluster_list neighbors; /* the cluster whose turn it is, and then near ones with room */
};

static cluster_list make_cluster_list(const skgraph_kmeans *kmeans, int clusters) {
    size_t room = TYPEALIGN(RBIR_L1_MANY_COUNT, clusters);

    return (cluster_list){0, MemoryContextAlloc(kmeans->context, room * sizeof(cluster *)),
                          MemoryContextAllocZero(kmeans->context, room * kmeans->stride),
                          MemoryContextAlloc(kmeans->context, room * sizeof(uint16))};
}

static uint8 *centroid_in(const skgraph_kmeans *kmeans, const cluster_list *list, int place) {
    return list->centroids + place * kmeans->stride;
}

static void copy_place(const skgraph_kmeans *kmeans, cluster_list *to, int place,
                       const cluster_list *from, int source) {
    to->clusters[place] = from->clusters[source];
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
    kmeans->places =
        MemoryContextAlloc(context, (size_t)clusters * layout->capacity * sizeof(skgraph_member));
    kmeans->all = make_cluster_list(kmeans, clusters);
    kmeans->neighbors = make_cluster_list(kmeans, NEIGHBORS);
    return kmeans;
}

void skgraph_add_to_kmeans(skgraph_kmeans *kmeans, const skgraph_member *members, int count) {
    cluster *added = MemoryContextAlloc(kmeans->context, sizeof(cluster));

    added->members = kmeans->places + (size_t)kmeans->all.count * kmeans->layout->capacity;
    added->count = count;
    memcpy(added->members, members, count * sizeof(skgraph_member));
    kmeans->all.clusters[kmeans->all.count] = added;
    find_centroid(kmeans, kmeans->all.count++);
}

static bool has_room(const skgraph_kmeans *kmeans, const cluster *in) {
    return in->count < kmeans->layout->capacity;
}

/* A histogram of the L1 distances tells how far the nearest clusters reach. */
static void choose_neighbors(skgraph_kmeans *kmeans, int own) {
    cluster_list *all = &kmeans->all, *neighbors = &kmeans->neighbors;
    int counts[L1_BUCKETS] = {0};
    int last = 0, from_last = NEIGHBORS - 1;

    measure(kmeans, all, centroid_in(kmeans, all, own));
    for (int i = 0; i < all->count; i++)
        counts[all->distances[i] / BUCKET_WIDTH]++;
    for (; last < L1_BUCKETS - 1 && counts[last] < from_last; last++)
        from_last -= counts[last];

    copy_place(kmeans, neighbors, 0, all, own);
    neighbors->count = 1;
    for (int i = 0; i < all->count; i++) {
        int bucket = all->distances[i] / BUCKET_WIDTH;

        if ((bucket < last || (bucket == last && from_last-- > 0)) && i != own &&
            has_room(kmeans, all->clusters[i]))
            copy_place(kmeans, neighbors, neighbors->count++, all, i);
    }
}

static void reassign_rows(skgraph_kmeans *kmeans, int own) {
    cluster_list *neighbors = &kmeans->neighbors;
    cluster *from = kmeans->all.clusters[own];
    uint8 sketch[RBIR_MAX_SKETCH_BYTES + RBIR_L1_MANY_BYTES] = {0};

    find_centroid(kmeans, own);
    choose_neighbors(kmeans, own);
    for (int row = from->count - 1; row >= 0 && from->count > 1; row--) {
        cluster *to;
        int nearest;

        memcpy(sketch, from->members[row].sketch, kmeans->layout->sketch_bytes);
        measure(kmeans, neighbors, sketch);
        nearest = RBIR_KERNEL(rbir_place_of_least)(neighbors->distances, neighbors->count);
        if (nearest == 0)
            continue;
        to = neighbors->clusters[nearest];
        to->members[to->count++] = from->members[row];
        from->members[row] = from->members[--from->count];
        if (!has_room(kmeans, to))
            copy_place(kmeans, neighbors, nearest, neighbors, --neighbors->count);
    }
    find_centroid(kmeans, own);
}

/* A search fetches the signatures of like rows, and each page of them costs more than its rows. */
static void put_like_rows_together(const skgraph_layout *layout, skgraph_member *members,
                                   int count) {
    skgraph_poles poles;

    if (count <= layout->built_slots || layout->is_sliced)
        return;
    skgraph_bisect(members, count, layout->sketch_bytes, &poles);
    skgraph_cut(members, count, count / 2);
    put_like_rows_together(layout, members, count / 2);
    put_like_rows_together(layout, members + count / 2, count - count / 2);
}

void skgraph_finish_kmeans(skgraph_kmeans *kmeans, skgraph_group_callback take, void *state) {
    const cluster_list *all = &kmeans->all;

    for (int turn = 0; turn < ROUNDS * all->count; turn++) {
        CHECK_FOR_INTERRUPTS();
        reassign_rows(kmeans, turn % all->count);
    }
    for (int i = 0; i < all->count; i++) {
        CHECK_FOR_INTERRUPTS();
        put_like_rows_together(kmeans->layout, all->clusters[i]->members, all->clusters[i]->count);
        take(state, kmeans->layout, all->clusters[i]->members, all->clusters[i]->count);
    }
    MemoryContextDelete(kmeans->context);
}
