/* Reads the files of some groups on all threads. */
#include "cli/duplicates/previews.h"

#include "cli/base/parallel.h"
#include "cli/output/page.h"

#define PREVIEW_SIDE 640

/* Once the page has its fill of previews, for the formats that browsers do not show. */
#define SMALL_PREVIEW_SIDE 200

typedef struct task {
    const GArray *group;
    GArray *previews;
    guint place;
} task;

typedef struct making {
    cli_library *library;
    GArray *tasks;
    bool embeds;
} making;

static cli_preview *preview_at(const task *self, guint place) {
    return &g_array_index(self->previews, cli_preview, place);
}

static bool is_shown_by_browsers(const cli_entry *entry) {
    static const char *const formats[] = {"jpeg", "png", "webp", "gif", "avif", "bmp", NULL};

    return entry->presence == CLI_FILE_SAME && g_strv_contains(formats, entry->row.format);
}

static bool needs_marks(const cli_member *member) {
    return member->kind == CLI_EDITED && !member->spare_of;
}

/* Edits come last. */
static bool is_needed_for_marks(const task *self) {
    return self->place == 0 ? cli_member_at(self->group, self->group->len - 1)->kind == CLI_EDITED
                            : needs_marks(cli_member_at(self->group, self->place));
}

static void make_jpeg(size_t number, void *context) {
    const making *self = context;
    const task *own = &g_array_index(self->tasks, task, number);
    const cli_member *member = cli_member_at(own->group, own->place);
    const cli_entry *entry = member->entry;
    int side = self->embeds || is_needed_for_marks(own) ? PREVIEW_SIDE : SMALL_PREVIEW_SIDE;
    GBytes **jpeg = &preview_at(own, own->place)->jpeg;

    if (member->kind == CLI_IDENTICAL ||
        (side == SMALL_PREVIEW_SIDE && is_shown_by_browsers(entry)))
        return;
    *jpeg = cli_preview_of(&entry->row, side);
    if (!*jpeg) {
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->library->lock);

        *jpeg = cli_stored_preview_of(self->library->connection, &entry->row, side);
    }
}

static void make_marks(size_t number, void *context) {
    const task *own = &g_array_index(((const making *)context)->tasks, task, number);
    const cli_member *member = cli_member_at(own->group, own->place);
    cli_preview *preview = preview_at(own, own->place);

    if (!needs_marks(member))
        return;
    preview->marks = g_new(cli_marks, 1);
    cli_find_marks((GBytes *[]){preview_at(own, 0)->jpeg, preview->jpeg},
                   &cli_member_at(own->group, 0)->entry->row, member, preview->marks);
}

static void settle_jpeg(const making *self, const task *own) {
    const cli_member *member = cli_member_at(own->group, own->place);
    GBytes **jpeg = &preview_at(own, own->place)->jpeg, *first = preview_at(own, 0)->jpeg;

    if (!self->embeds && is_shown_by_browsers(member->entry))
        g_clear_pointer(jpeg, g_bytes_unref);
    else if (member->kind == CLI_IDENTICAL && first)
        *jpeg = g_bytes_ref(first);
}

static void clear_preview(void *preview) {
    g_bytes_unref(((cli_preview *)preview)->jpeg);
    g_free(((cli_preview *)preview)->marks);
}

GPtrArray *cli_make_previews(cli_library *library, GArray *const *groups, size_t count,
                             bool embeds) {
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(task));
    making self = {library, tasks, embeds};

    for (size_t i = 0; i < count; i++) {
        GArray *previews = g_array_new(false, true, sizeof(cli_preview));

        g_array_set_clear_func(previews, clear_preview);
        g_ptr_array_add(all, g_array_set_size(previews, groups[i]->len));
        for (guint place = 0; place < groups[i]->len; place++)
            g_array_append_vals(tasks, &(task){groups[i], previews, place}, 1);
    }
    cli_run_parallel(NULL, tasks->len, make_jpeg, &self);
    cli_run_parallel(NULL, tasks->len, make_marks, &self);
    for (guint i = 0; i < tasks->len; i++)
        settle_jpeg(&self, &g_array_index(tasks, task, i));
    return all;
}
