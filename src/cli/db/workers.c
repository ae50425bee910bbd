/* One thread per connection, each taking the next task that is left. */
#include "cli/db/workers.h"

#include <stdatomic.h>

typedef struct worker {
    const cli_tasks *tasks;
    atomic_size_t *next;
    cli_connection *connection;
    GThread *thread;
} worker;

static void *work(void *argument) {
    const worker *self = argument;
    const cli_tasks *tasks = self->tasks;

    for (size_t number = (*self->next)++; number < tasks->count; number = (*self->next)++) {
        tasks->run(self->connection, number, tasks->context);
        cli_advance_progress();
    }
    if (tasks->finish)
        tasks->finish(self->connection);
    return NULL;
}

void cli_run_tasks(cli_connection *connection, int jobs, cli_tasks tasks) {
    g_autofree worker *workers = g_new0(worker, jobs);
    atomic_size_t next = 0;
    size_t started = 1;

    cli_start_progress(tasks.label, tasks.count);
    for (; started < MIN((size_t)jobs, tasks.count); started++) {
        workers[started] = (worker){&tasks, &next, cli_connect_again(connection), NULL};
        if (!workers[started].connection)
            break;
        workers[started].thread = g_thread_new(NULL, work, &workers[started]);
    }
    work(&(worker){&tasks, &next, connection, NULL});
    for (size_t i = 1; i < started; i++) {
        g_thread_join(workers[i].thread);
        cli_disconnect(workers[i].connection);
    }
    cli_end_progress();
}
