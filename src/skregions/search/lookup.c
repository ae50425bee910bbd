/* Finds the postings of a query's words in one run. */
#include "skregions/search/lookup.h"

#include "miscadmin.h"

#include "index/recent.h"
#include "skregions/storage/list.h"
#include "skregions/storage/posting.h"
#include "skregions/storage/reader.h"

/* Pages are pinned this far ahead, so that memory delivers them while others are searched. */
#define PINNED_AHEAD 4
#define CACHE_LINE 64

/* A posting page, and the first of the query's words that it may hold. */
typedef struct visit {
    skregions_place place;
    uint32 last_word;
    int word;
    Buffer buffer;
} visit;

/* The first of these links whose pages may hold the word. */
static uint32 find_link(const skregions_directory_page *page, skregions_slots slots, uint32 word) {
    uint32 from = slots.first, count = slots.end - slots.first;

    while (count > 1) {
        uint32 half = count / 2;

        from += page->links[from + half - 1].last_word < word ? half : 0;
        count -= half;
    }
    return from + (count == 1 && page->links[from].last_word < word);
}

/* Lists the links that lead to the query's words from this one on. A link's last word may go on. */
static int plan_visits(const skregions_index *index, const skregions_run *run,
                       const skregions_directory_page *page, const skregions_query *query, int word,
                       visit *visits) {
    skregions_slots slots = skregions_posting_slots(index, run, page);
    int count = 0;

    for (; word < query->word_count; slots.first++) {
        uint32 last_word;

        slots.first = find_link(page, slots, query->words[word]);
        if (slots.first == slots.end)
            break;
        last_word = page->links[slots.first].last_word;
        visits[count++] = (visit){skregions_follow_link(index, run, page, slots.first), last_word,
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

static void prefetch_header(Buffer buffer) {
    __builtin_prefetch(rbir_page(buffer));
    __builtin_prefetch((const char *)rbir_page(buffer) + CACHE_LINE);
}

/* Only a hint, so the page need not be locked. */
static void prefetch_postings(Buffer buffer, uint32 word) {
    const skregions_posting_page *page = rbir_page(buffer);
    uint32 offset = word - Min(word, page->first_word);
    const char *start =
        (const char *)&page->postings[find_stretch(page, (uint64)offset << page->row_bits % 32)];

    for (size_t at = 0; at <= SKREGIONS_FENCE_STRIDE * sizeof page->postings[0]; at += CACHE_LINE)
        __builtin_prefetch(start + at);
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
    int pinned = 0;

    for (int i = 0; i < count; i++) {
        CHECK_FOR_INTERRUPTS();
        for (; pinned < Min(i + PINNED_AHEAD + 1, count); pinned++) {
            if (pinned + PINNED_AHEAD < count)
                rbir_prefetch_block(index->relation, visits[pinned + PINNED_AHEAD].place.block,
                                    CACHE_LINE, CACHE_LINE);
            visits[pinned].buffer = skregions_pin_recent(index, visits[pinned].place.block);
            prefetch_header(visits[pinned].buffer);
        }
        if (i + PINNED_AHEAD / 2 < count) {
            const visit *soon = &visits[i + PINNED_AHEAD / 2];

            prefetch_postings(soon->buffer, pairs->query->words[soon->word]);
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
    Buffer buffer = skregions_lock_to_read(index, from->place);
    int count;

    if (!BufferIsValid(buffer))
        return -1;
    count = plan_visits(index, run, rbir_page(buffer), query, from->word, visits);
    UnlockReleaseBuffer(buffer);
    return count;
}

bool skregions_look_up_part(skregions_index *index, const skregions_part *part,
                            skregions_pairs *pairs) {
    const skregions_run *run = &part->run;
    visit root = {.place = skregions_root_place(run)};
    visit *directories = palloc(2 * SKREGIONS_LINKS * sizeof(visit));
    visit *leaves = directories + SKREGIONS_LINKS;
    int count = descend(index, run, &root, pairs->query, directories);

    for (int i = 0; i < count; i++) {
        int leaf_count = descend(index, run, &directories[i], pairs->query, leaves);

        if (leaf_count < 0 || !search_pages(index, part, leaves, leaf_count, pairs))
            return false;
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
