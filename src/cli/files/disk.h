/* The file systems that files lie on. */
#ifndef RBIR_CLI_FILES_DISK_H
#define RBIR_CLI_FILES_DISK_H

#include <glib.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Two sticks get the same device number in turn, so this is made of the UUID where there is one. */
gint64 cli_identity_of_device(dev_t device);

static inline bool cli_is_known_by_uuid(gint64 identity) {
    return identity < 0;
}

typedef enum cli_mount {
    CLI_OTHER_MOUNT, /* a share, an overlay or the like, which may show another mount's files */
    CLI_FUSE_MOUNT,  /* likewise, and may make up times, and be many mounts in one, as gvfs is */
    CLI_DISK,        /* no other disk has its files */
} cli_mount;

cli_mount cli_mount_of(const char *path, const struct stat *status);

#endif
