/* Makes pictures of entries, and compares them. */
#include "cli/duplicates/pictures.h"

#include "cli/base/parallel.h"
#include "cli/duplicates/ranking.h"
#include "compare/same.h"

typedef struct candidate {
    cli_entry *entry;
    const cli_mosaic *mosaic;
} candidate;

static gint64 second_of(const cli_entry *entry) {
    return cli_second_of(entry->row.file.modified);
}

/* Brings the names of one file near each other. */
static int compare_by_bytes_and_file(const void *a, const void *b) {
    const cli_entry *first = ((const candidate *)a)->entry, *second = ((const candidate *)b)->entry;
    gint64 keys[][2] = {{second_of(first), second_of(second)},
                        {first->row.file.device, second->row.file.device},
                        {first->row.file.inode, second->row.file.inode}};
    int order = memcmp(first->row.sha256, second->row.sha256, CLI_SHA256_BYTES);

    for (size_t i = 0; i < G_N_ELEMENTS(keys) && order == 0; i++)
        order = (keys[i][0] > keys[i][1]) - (keys[i][0] < keys[i][1]);
    return order != 0 ? order : cli_compare_entries(first, second);
}

static int compare_entries(const void *a, const void *b) {
    return cli_compare_entries(*(cli_entry *const *)a, *(cli_entry *const *)b);
}

static int compare_larger_first(const void *a, const void *b) {
    const cli_entry *first = cli_best_entry(*(cli_picture *const *)a);
    const cli_entry *second = cli_best_entry(*(cli_picture *const *)b);
    gint64 more = (gint64)first->row.width * first->row.height -
                  (gint64)second->row.width * second->row.height;

    return more != 0 ? (more < 0) - (more > 0) : cli_compare_entries(first, second);
}

/*
 * A file that was moved or edited since it was loaded must not pass for a spare of the only one
 * there is. If none of the files is here, they are another machine's, and the rows stand.
 */
static GArray *current_candidates(const cli_library *library, const GArray *set, size_t *stale) {
    GArray *candidates = g_array_new(false, false, sizeof(candidate));
    bool is_any_here = false;

    for (guint i = 0; i < set->len; i++) {
        const cli_entry *entry = cli_entry_of(library, g_array_index(set, cli_mosaic, i).id);

        is_any_here |= entry && entry->is_here;
    }
    for (guint i = 0; i < set->len; i++) {
        const cli_mosaic *mosaic = &g_array_index(set, cli_mosaic, i);
        candidate one = {cli_entry_of(library, mosaic->id), mosaic};

        if (!one.entry || one.entry->is_unreadable)
            continue;
        if (one.entry->row.has_sha256 && (!is_any_here || one.entry->presence == CLI_FILE_SAME))
            g_array_append_val(candidates, one);
        else
            ++*stale;
    }
    return candidates;
}

/* Of the entries on its own device, which start at on_device, only the last can be its file. */
static bool has_name_of(const cli_picture *picture, const cli_entry *entry, guint on_device) {
    const GPtrArray *entries = picture->entries;

    if (on_device < entries->len &&
        cli_are_names_of_one_file(entries->pdata[entries->len - 1], entry))
        return true;
    for (guint i = on_device; i-- > 0 && second_of(entries->pdata[i]) == second_of(entry);)
        if (cli_are_names_of_one_file(entries->pdata[i], entry))
            return true;
    return false;
}

static void free_picture(void *pointer) {
    cli_picture *picture = pointer;

    for (guint i = 0; i < picture->verdicts->len; i++)
        free(g_array_index(picture->verdicts, cli_verdict, i).map.peaks);
    g_ptr_array_unref(picture->entries);
    g_array_unref(picture->verdicts);
    g_free(picture);
}

GPtrArray *cli_pictures_of(const cli_library *library, const GArray *set, size_t *stale) {
    GPtrArray *pictures = g_ptr_array_new_with_free_func(free_picture);
    g_autoptr(GArray) candidates = current_candidates(library, set, stale);
    cli_picture *picture = NULL;
    guint on_device = 0;

    g_array_sort(candidates, compare_by_bytes_and_file);
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *next = &g_array_index(candidates, candidate, i);

        if (!picture || !cli_have_equal_bytes(cli_best_entry(picture), next->entry)) {
            picture = g_new(cli_picture, 1);
            *picture = (cli_picture){.entries = g_ptr_array_new(),
                                     .mosaic = next->mosaic,
                                     .verdicts = g_array_new(false, false, sizeof(cli_verdict)),
                                     .root = picture};
            g_ptr_array_add(pictures, picture);
        }
        if (picture->entries->len == 0 || second_of(next[-1].entry) != second_of(next->entry) ||
            next[-1].entry->row.file.device != next->entry->row.file.device)
            on_device = picture->entries->len;
        if (!has_name_of(picture, next->entry, on_device))
            g_ptr_array_add(picture->entries, next->entry);
    }
    for (guint i = 0; i < pictures->len; i++)
        g_ptr_array_sort(((cli_picture *)pictures->pdata[i])->entries, compare_entries);
    g_ptr_array_sort(pictures, compare_larger_first);
    return pictures;
}

/* A RAW file holds more than any rendering of it shows. */
bool cli_is_comparable(const cli_picture *picture) {
    const cli_entry *entry = cli_best_entry(picture);

    return !g_str_equal(entry->row.format, "raw") &&
           (entry->presence == CLI_FILE_SAME || entry->is_stored);
}

static cli_verdict compare_files(cli_library *library, cli_pair pair, rbir_misfit_map *map) {
    g_auto(cli_image_file) a = {0};
    g_auto(cli_image_file) b = {0};

    /* Of some formats, only the first frame can be seen. */
    if (!cli_open_entry(library, cli_best_entry(pair.a), &a) ||
        !cli_open_entry(library, cli_best_entry(pair.b), &b) || a.frames > 1 || b.frames > 1)
        return (cli_verdict){.other = pair.b};

    rbir_reading readings[] = {cli_reading_of(&a), cli_reading_of(&b)};
    rbir_comparison comparison = {
        .readings = {&readings[0], &readings[1]}, .wants_detail = !map, .map = map};

    if (rbir_compare_images(&comparison) != RBIR_OK)
        cli_report_unreadable(library,
                              cli_best_entry(comparison.failed == readings ? pair.a : pair.b),
                              comparison.failed->message);
    return (cli_verdict){.other = pair.b,
                         .is_same = comparison.is_same,
                         .is_exact = comparison.is_exact,
                         .detail = comparison.detail};
}

static cli_verdict reversed(cli_verdict verdict, cli_picture *owner) {
    return (cli_verdict){.other = owner,
                         .is_same = verdict.is_same,
                         .is_exact = verdict.is_exact,
                         .detail = -verdict.detail};
}

static void record(cli_picture *picture, cli_verdict verdict) {
    cli_verdict reverse = reversed(verdict, picture);

    g_array_append_val(picture->verdicts, verdict);
    g_array_append_val(verdict.other->verdicts, reverse);
}

const cli_verdict *cli_known_verdict(const cli_picture *picture, const cli_picture *other) {
    for (guint i = 0; i < picture->verdicts->len; i++)
        if (g_array_index(picture->verdicts, cli_verdict, i).other == other)
            return &g_array_index(picture->verdicts, cli_verdict, i);
    return NULL;
}

cli_verdict cli_verdict_on(cli_library *library, cli_picture *picture, cli_picture *other) {
    const cli_verdict *reverse = cli_known_verdict(other, picture);

    if (reverse)
        return reversed(*reverse, other);

    cli_verdict verdict = compare_files(library, (cli_pair){picture, other}, NULL);

    record(picture, verdict);
    return verdict;
}

/* Maps are large and seldom needed, so one is made only when it is first asked for. */
static const cli_verdict *mapped_verdict(cli_library *library, cli_picture *copy,
                                         cli_picture *source) {
    cli_verdict *verdict = (cli_verdict *)cli_known_verdict(copy, source);

    if (!verdict->is_mapped)
        compare_files(library, (cli_pair){copy, source}, &verdict->map);
    verdict->is_mapped = true;
    return verdict;
}

int cli_likelier_source(cli_library *library, cli_picture *copy, cli_picture *first,
                        cli_picture *second) {
    const cli_verdict *a = mapped_verdict(library, copy, first);
    const cli_verdict *b = mapped_verdict(library, copy, second);

    if (a->map.count > 0 && b->map.count > 0)
        return rbir_better_misfit_map(&a->map, &b->map);
    return a->is_exact - b->is_exact;
}

cli_picture *cli_root_of(cli_picture *picture) {
    while (picture->root != picture) {
        picture->root = picture->root->root;
        picture = picture->root;
    }
    return picture;
}

static void join(cli_pair pair) {
    cli_picture *a = cli_root_of(pair.a), *b = cli_root_of(pair.b);

    if (compare_larger_first(&a, &b) < 0)
        b->root = a;
    else
        a->root = b;
}

typedef struct comparing {
    cli_library *library;
    const cli_pair *pairs;
    cli_verdict *verdicts;
} comparing;

static void compare_pair(size_t number, void *context) {
    const comparing *self = context;

    self->verdicts[number] = compare_files(self->library, self->pairs[number], NULL);
}

void cli_compare_pairs(cli_library *library, const GArray *pairs, const char *label) {
    comparing self = {library, (const cli_pair *)pairs->data, g_new(cli_verdict, pairs->len)};

    cli_run_parallel(label, pairs->len, compare_pair, &self);
    for (guint i = 0; i < pairs->len; i++) {
        record(self.pairs[i].a, self.verdicts[i]);
        if (self.verdicts[i].is_same)
            join(self.pairs[i]);
    }
    g_free(self.verdicts);
}
