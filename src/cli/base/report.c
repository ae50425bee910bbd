/* Messages and the progress bar, which share stderr. */
#include "cli/base/report.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BAR_CELLS 20
#define REDRAW_MICROSECONDS 100000
#define ERASE_LINE "\r\033[K"

static GMutex lock;
static struct {
    const char *task; /* NULL while no bar shows */
    size_t done, total;
    gint64 started, drawn;
} progress;

static void draw_bar(gint64 now) {
    char cells[BAR_CELLS + 1] = "";
    char left[40] = "";
    char line[160];
    struct winsize window = {0};

    for (size_t cell = 0; cell < BAR_CELLS; cell++)
        cells[cell] = (cell + 1) * progress.total <= progress.done * BAR_CELLS ? '#' : '-';
    if (progress.done > 0) {
        long seconds = (long)((double)(now - progress.started) / G_USEC_PER_SEC *
                              (double)(progress.total - progress.done) / (double)progress.done);

        snprintf(left, sizeof left, ", %ld:%02ld left", seconds / 60, seconds % 60);
    }
    snprintf(line, sizeof line, "%s [%s] %zu/%zu%s", progress.task, cells, progress.done,
             progress.total, left);
    /* A line that wraps could not be erased. */
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, ERASE_LINE "%.*s", window.ws_col - 1, line);
    progress.drawn = now;
}

static G_GNUC_PRINTF(1, 0) void print_message(const char *format, va_list arguments) {
    g_autofree char *message = g_strchomp(g_strdup_vprintf(format, arguments));

    fprintf(stderr, "%srbir: %s\n", progress.task ? ERASE_LINE : "", message);
}

void cli_note(const char *format, ...) {
    va_list arguments;

    g_mutex_lock(&lock);
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    if (progress.task)
        draw_bar(g_get_monotonic_time());
    g_mutex_unlock(&lock);
}

void cli_fail(cli_status status, const char *format, ...) {
    va_list arguments;

    /* Never unlocked, so that other threads do not repeat the message. */
    g_mutex_lock(&lock);
    va_start(arguments, format);
    print_message(format, arguments);
    va_end(arguments);
    if (status == CLI_USAGE)
        fputs("Try \"rbir --help\" for more information.\n", stderr);
    /* exit() would take the libraries down under the threads that still use them. */
    _exit((int)status);
}

void cli_start_progress(const char *task, size_t total) {
    if (total == 0 || !isatty(STDERR_FILENO))
        return;
    progress.task = task;
    progress.done = 0;
    progress.total = total;
    progress.started = g_get_monotonic_time();
    draw_bar(progress.started);
}

void cli_advance_progress(void) {
    if (!progress.task)
        return;

    gint64 now = g_get_monotonic_time();

    g_mutex_lock(&lock);
    if (++progress.done == progress.total || now - progress.drawn >= REDRAW_MICROSECONDS)
        draw_bar(now);
    g_mutex_unlock(&lock);
}

void cli_end_progress(void) {
    if (progress.task)
        fputs(ERASE_LINE, stderr);
    progress.task = NULL;
}
