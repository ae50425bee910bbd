/* Finds the postings of a query's words in one run. */
#include "skregions/search/lookup.h"

#include "miscadmin.h"

#include "index/recent.h"
#include "skregions/storage/list.h"
#include "skregions/storage/posting.h"
#include "skregions/storage/reader.h"

/*
 * A visit waits for memory twice: for the page's header, and then for the postings that the header
 * points to. Each is asked for this many visits early, and the page is pinned in between.
 */
#define HEADERS_AHEAD 12
#define PINNED_AHEAD 5
#define CACHE_LINE 64
/* The CPU fetches the rest of a longer stretch by itself. */
#define MOST_PREFETCHED_BYTES 1024
/* The links of so many words are sought in step, so that their cache misses overlap. */
#define WORDS_AT_ONCE 16

/* A page, and the first of the query's words that it may hold. */
typedef struct visit {
    skregions_place place;
    uint32 last_word;
    int word;
    Buffer buffer;
} visit;

/* For each word, the first of these links whose pages may hold it. There is at least one link. */
static void find_links(const skregions_directory_page *page, skregions_slots slots,
                       const uint32 *words, int word_count, uint32 *found) {
    for (int i = 0; i < word_count; i++)
        found[i] = slots.first;
    for (uint32 count = slots.end - slots.first; count > 1; count -= count / 2)
        for (int i = 0; i < word_count; i++)
            found[i] += (page->links[found[i] + count / 2 - 1].last_word < words[i]) * (count / 2);
    for (int i = 0; i < word_count; i++)
        found[i] += page->links[found[i]].last_word < words[i];
}

/* Lists the links that lead to the query's words from this one on. A link's last word may go on. */
static int plan_visits(const skregions_index *index, const skregions_run *run,
                       const skregions_directory_page *page, const skregions_query *query, int word,
                       visit *visits) {
    skregions_slots slots = skregions_posting_slots(index, run, page);
    uint32 found[WORDS_AT_ONCE];
    int count = 0, first_found = word, end_found = word;

    while (word < query->word_count && slots.first < slots.end) {
        uint32 last_word;

        if (word >= end_found) {
            first_found = word;
            end_found = Min(word + WORDS_AT_ONCE, query->word_count);
            find_links(page, slots, query->words + word, end_found - word, found);
        }
        slots.first = Max(slots.first, found[word - first_found]);
        if (slots.first == slots.end)
            break;
        last_word = page->links[slots.first].last_word;
        visits[count++] = (visit){skregions_follow_link(index, run, page, slots.first++), last_word,
                                  word, InvalidBuffer};
        while (word < query->word_count && query->words[word] < last_word)
            word++;
    }
    return count;
}

/* Where to start looking for a key. Safe on a page that holds anything. */
static uint32 find_stretch(const skregions_posting_page *page, uint64 key) {
    uint32 fences = (page->header.count + SKREGIONS_FENCE_STRIDE - 1) / SKREGIONS_FENCE_STRIDE;
    uint32 below = 0;

    for (uint32 i = 1; i < SKREGIONS_FENCES; i++)
        below += i < fences && page->fences[i] < key;
    return below * SKREGIONS_FENCE_STRIDE;
}

/* Only a hint, so the page need not be locked. */
static void prefetch_postings(Buffer buffer, uint32 word) {
    const skregions_posting_page *page = rbir_page(buffer);
    uint64 offset = word - Min(word, page->first_word);
    uint32 first = find_stretch(page, offset << page->row_bits % 32);
    uint32 end = find_stretch(page, (offset + 1) << page->row_bits % 32) + SKREGIONS_FENCE_STRIDE;
    size_t bytes = Min((end - first) * sizeof(rbir_posting), MOST_PREFETCHED_BYTES);

    for (size_t at = 0; at <= bytes; at += CACHE_LINE)
        __builtin_prefetch((const char *)&page->postings[first] + at);
}

static void search_word(const skregions_index *index, const skregions_part *part,
                        const skregions_posting_page *page, int word, skregions_pairs *pairs) {
    const skregions_query *query = pairs->query;
    /* Only the whole run numbers its rows as the pairs do. */
    bool is_whole = part->run.target == SKREGIONS_NO_RUN;
    uint64 key = skregions_first_key(page, query->words[word]);
    rbir_posting_search search = {key + (is_whole ? pairs->first_row : 0),
                                  key + (is_whole ? pairs->end_row : part->run.rows) - 1,
                                  &query->entries[query->starts[word]],
                                  query->starts[word + 1] - query->starts[word]};
    uint32 start =
        Max(find_stretch(page, search.first_key), skregions_first_posting(&part->run, page));
    uint16 places[SKREGIONS_POSTINGS];
    int count = RBIR_KERNEL(rbir_find_agreeing)(page->postings + start, page->header.count - start,
                                                &search, places);

    for (int i = 0; i < count; i++) {
        const rbir_posting *posting = &page->postings[start + places[i]];
        uint32 row = skregions_renumber(index, part, skregions_row_of(page, posting->key));

        if (row != SKREGIONS_DROPPED)
            skregions_try_entry(pairs, word, row, posting->pose, posting->signature);
    }
}

/* The keys of words between the page's first and last fit in 32 bits. */
static void search_page(const skregions_index *index, const skregions_part *part, const visit *at,
                        skregions_pairs *pairs) {
    const skregions_posting_page *page = rbir_page(at->buffer);
    const skregions_query *query = pairs->query;

    for (int word = at->word; word < query->word_count && query->words[word] <= at->last_word;
         word++)
        if (query->words[word] >= page->first_word)
            search_word(index, part, page, word, pairs);
}

static bool search_pages(skregions_index *index, const skregions_part *part, visit *visits,
                         int count, skregions_pairs *pairs) {
    int fetched = 0, pinned = 0;

    for (int i = 0; i < count; i++) {
        CHECK_FOR_INTERRUPTS();
        for (; fetched < Min(i + HEADERS_AHEAD + 1, count); fetched++)
            rbir_prefetch_block(index->relation, visits[fetched].place.block, CACHE_LINE,
                                CACHE_LINE);
        for (; pinned < Min(i + PINNED_AHEAD + 1, count); pinned++) {
            visits[pinned].buffer = skregions_pin_recent(index, visits[pinned].place.block);
            prefetch_postings(visits[pinned].buffer, pairs->query->words[visits[pinned].word]);
        }
        if (!skregions_lock_pinned(index, visits[i].buffer, visits[i].place)) {
            while (++i < pinned)
                ReleaseBuffer(visits[i].buffer);
            return false;
        }
        search_page(index, part, &visits[i], pairs);
        UnlockReleaseBuffer(visits[i].buffer);
    }
    return true;
}

/* Returns the number of visits below the page, or -1 if it is merged away. */
static int descend(skregions_index *index, const skregions_run *run, const visit *from,
                   const skregions_query *query, visit *visits) {
    Buffer buffer = skregions_pin_recent(index, from->place.block);
    int count;

    if (!skregions_lock_pinned(index, buffer, from->place))
        return -1;
    count = plan_visits(index, run, rbir_page(buffer), query, from->word, visits);
    UnlockReleaseBuffer(buffer);
    return count;
}

bool skregions_look_up_part(skregions_index *index, const skregions_part *part,
                            skregions_pairs *pairs) {
    const skregions_run *run = &part->run;
    visit root = {.place = skregions_root_place(run)};
    visit *directories = palloc(3 * SKREGIONS_LINKS * sizeof(visit));
    visit *leaves = directories + SKREGIONS_LINKS;
    int count = descend(index, run, &root, pairs->query, directories), planned = 0;

    /* The leaves of many directories are searched together, which keeps the prefetching going. */
    for (int i = 0; i < count; i++) {
        int added;

        if (i + 1 < count)
            rbir_prefetch_block(index->relation, directories[i + 1].place.block, 0, BLCKSZ);
        added = descend(index, run, &directories[i], pairs->query, leaves + planned);
        if (added < 0)
            return false;
        planned += added;
        if (planned < (int)SKREGIONS_LINKS && i + 1 < count)
            continue;
        if (!search_pages(index, part, leaves, planned, pairs))
            return false;
        planned = 0;
    }
    pfree(directories);
    return count >= 0;
}

typedef struct list_search {
    skregions_pairs *pairs;
    ItemPointerData *tids;
} list_search;

static void search_fragment(void *state, const skregions_fragment *fragment,
                            const rbir_regionset *entries) {
    const list_search *search = state;
    const skregions_query *query = search->pairs->query;

    search->tids[fragment->row] = fragment->tid;
    for (int i = 0; i < entries->count; i++) {
        uint32 word = rbir_regionset_word(entries, i);
        int place =
            unlikely(skregions_may_have_word(query, word)) ? skregions_find_word(query, word) : -1;

        if (place >= 0) {
            rbir_region_entry entry = rbir_regionset_entry(entries, i);

            skregions_try_entry(search->pairs, place, fragment->row, entry.pose, entry.signature);
        }
    }
}

bool skregions_look_up_list(skregions_index *index, const skregions_run *list,
                            skregions_pairs *pairs, ItemPointerData *tids) {
    return skregions_read_list(index, list, search_fragment, &(list_search){pairs, tids});
}
