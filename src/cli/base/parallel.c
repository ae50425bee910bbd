/* Each thread takes the next task that is left. */
#include "cli/base/parallel.h"

#include <stdatomic.h>

#include "cli/base/memory.h"
#include "cli/base/options.h"

#define WORKSPACE_ALIGNMENT 64

/* What a large photo may take to decode. */
#define BYTES_PER_JOB (512 << 20)

typedef struct tasks {
    atomic_size_t next;
    size_t count;
    void (*run)(size_t number, void *context);
    void *context;
    bool shows_progress;
} tasks;

static int jobs;

int cli_jobs(void) {
    return jobs ? jobs : (int)CLAMP(cli_memory_bytes() / BYTES_PER_JOB, 1, g_get_num_processors());
}

void cli_parse_jobs(const char *text) {
    jobs = cli_parse_integer("--jobs", text, 1, 1000);
}

static void *work(void *argument) {
    tasks *all = argument;

    for (size_t number = all->next++; number < all->count; number = all->next++) {
        all->run(number, all->context);
        if (all->shows_progress)
            cli_advance_progress();
    }
    return NULL;
}

void cli_run_parallel(const char *label, size_t count, void (*run)(size_t number, void *context),
                      void *context) {
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    tasks all = {0, count, run, context, label != NULL};

    if (label)
        cli_start_progress(label, count);
    while (threads->len + 1 < MIN((size_t)cli_jobs(), count)) {
        GThread *thread = g_thread_try_new(NULL, work, &all, NULL);

        if (!thread)
            break;
        g_ptr_array_add(threads, thread);
    }
    work(&all);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    if (label)
        cli_end_progress();
}

void *cli_workspace(size_t bytes) {
    static GPrivate memory = G_PRIVATE_INIT(g_free);
    static _Thread_local size_t capacity;

    if (bytes > capacity) {
        g_private_replace(&memory, g_malloc(bytes + WORKSPACE_ALIGNMENT));
        capacity = bytes;
    }

    char *start = g_private_get(&memory);

    return start + -(uintptr_t)start % WORKSPACE_ALIGNMENT;
}
