/* Compares files by their place, EXIF, age and name. */
#include "cli/duplicates/ranking.h"

#include <errno.h>

#include "cli/base/path.h"

/* A copy on a FAT disk has its time rounded down to this, and is not older for that. */
#define TIME_STEP (2 * G_USEC_PER_SEC)

static GPtrArray *preferred;

void cli_prefer_folder(const char *folder) {
    char *real = realpath(folder, NULL);

    if (!real || !g_file_test(real, G_FILE_TEST_IS_DIR))
        cli_fail_path(CLI_FAILED, folder, g_strerror(real ? ENOTDIR : errno));
    if (!preferred)
        preferred = g_ptr_array_new();
    g_ptr_array_add(preferred, real);
}

static guint preference_of(const cli_entry *entry) {
    guint place = 0;

    while (preferred && place < preferred->len &&
           !cli_is_within(entry->row.file.path, preferred->pdata[place]))
        place++;
    return place;
}

static const char *name_of(const cli_entry *entry) {
    const char *slash = strrchr(entry->row.file.path, '/');

    return slash ? slash + 1 : entry->row.file.path;
}

/* As file managers and browsers name a second file. In other languages, it is at least longer. */
static bool is_named_like_copy(const char *name) {
    static GRegex *pattern;

    if (g_once_init_enter(&pattern))
        g_once_init_leave(&pattern, g_regex_new("\\(\\d{1,3}\\)|(?<![a-z])copy(?![a-z])",
                                                G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL));
    return g_regex_match(pattern, name, 0, NULL);
}

/* Without its ending, so that .jpg is no plainer than .heic. */
static size_t stem_length(const char *name) {
    const char *dot = strrchr(name, '.');

    return dot ? (size_t)(dot - name) : strlen(name);
}

static int lower_first(gint64 a, gint64 b) {
    return (a > b) - (a < b);
}

int cli_compare_provenance(const cli_entry *a, const cli_entry *b) {
    int order = a->is_in_trash - b->is_in_trash;

    /* EXIF without a date may be no more than an orientation. */
    if (order == 0)
        order = lower_first(b->row.has_exif + (b->row.taken != 0),
                            a->row.has_exif + (a->row.taken != 0));
    return order;
}

static int compare_origins(const cli_entry *a, const cli_entry *b) {
    int order = cli_compare_provenance(a, b);

    if (order == 0)
        order = lower_first(preference_of(a), preference_of(b));
    if (order == 0)
        order = lower_first(a->row.file.modified / TIME_STEP, b->row.file.modified / TIME_STEP);
    return order;
}

static int compare_names(const cli_entry *a, const cli_entry *b) {
    int order = is_named_like_copy(name_of(a)) - is_named_like_copy(name_of(b));

    if (order == 0)
        order = lower_first((gint64)stem_length(name_of(a)), (gint64)stem_length(name_of(b)));
    if (order == 0)
        order = lower_first(a->row.file.modified, b->row.file.modified);
    if (order == 0)
        order = strcmp(a->row.file.path, b->row.file.path);
    return order != 0 ? order : lower_first(a->row.id, b->row.id);
}

int cli_compare_entries(const cli_entry *a, const cli_entry *b) {
    int order = compare_origins(a, b);

    return order != 0 ? order : compare_names(a, b);
}

int cli_compare_versions(const cli_entry *a, const cli_entry *b) {
    int order = compare_origins(a, b);

    if (order == 0)
        order =
            lower_first((gint64)b->row.width * b->row.height, (gint64)a->row.width * a->row.height);
    return order != 0 ? order : compare_names(a, b);
}
