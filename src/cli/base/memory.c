/* sysconf knows nothing of Linux's control groups, so their files are read. */
#include "cli/base/memory.h"

#include <glib.h>
#include <string.h>
#include <unistd.h>

/* Any group above may set the limit. A container may see its own group at the top of the mount. */
static int64_t limit_of(const char *mount, const char *group, const char *name) {
    g_autofree char *folder = g_strconcat(mount, group, "/", NULL);
    int64_t least = INT64_MAX;

    for (char *end; (end = strrchr(folder + strlen(mount), '/'));) {
        *end = '\0';

        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *text = NULL;

        if (g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text))
            least = MIN(least, g_ascii_strtoll(text, NULL, 10));
    }
    return least;
}

static int64_t limit_of_groups(void) {
    g_autofree char *text = NULL;
    int64_t least = INT64_MAX;

    if (!g_file_get_contents("/proc/self/cgroup", &text, NULL, NULL))
        return least;

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        int64_t limit = INT64_MAX;

        if (g_strv_length(fields) < 3)
            continue;
        /* Version 2 names no controller. */
        if (*fields[1] == '\0')
            limit = limit_of("/sys/fs/cgroup", fields[2], "memory.max");
        else if (strcmp(fields[1], "memory") == 0)
            limit = limit_of("/sys/fs/cgroup/memory", fields[2], "memory.limit_in_bytes");
        least = MIN(least, limit);
    }
    return least;
}

int64_t cli_memory_bytes(void) {
    static int64_t bytes;
    static gsize is_known;

    if (g_once_init_enter(&is_known)) {
        int64_t limit = limit_of_groups();

        bytes = MIN(limit, (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
        g_once_init_leave(&is_known, 1);
    }
    return bytes;
}
