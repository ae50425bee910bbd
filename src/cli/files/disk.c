/* Asks the kernel, and the links that udev keeps. */
#include "cli/files/disk.h"

#include <linux/magic.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>

#define LINKS_BY_UUID "/dev/disk/by-uuid"
#define ZFS_MAGIC 0x2fc12fc1

typedef struct disk {
    dev_t device;
    gint64 identity;
} disk;

static void *list_disks(G_GNUC_UNUSED void *argument) {
    GArray *disks = g_array_new(false, false, sizeof(disk));
    g_autoptr(GDir) links = g_dir_open(LINKS_BY_UUID, 0, NULL);

    for (const char *uuid; links && (uuid = g_dir_read_name(links));) {
        g_autofree char *link = g_build_filename(LINKS_BY_UUID, uuid, NULL);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, uuid, -1);
        struct stat status;

        /* Negative, as no device number is. */
        digest[15] = '\0';
        if (stat(link, &status) == 0)
            g_array_append_vals(disks,
                                &(disk){status.st_rdev, -1 - g_ascii_strtoll(digest, NULL, 16)}, 1);
    }
    return disks;
}

gint64 cli_identity_of_device(dev_t device) {
    static GOnce once = G_ONCE_INIT;
    const GArray *disks = g_once(&once, list_disks, NULL);

    for (guint i = 0; i < disks->len; i++)
        if (g_array_index(disks, disk, i).device == device)
            return g_array_index(disks, disk, i).identity;
    return (gint64)device;
}

/* Btrfs and ZFS give each volume a number of no block device. */
cli_mount cli_mount_of(const char *path, const struct stat *status) {
    struct statfs system;

    if (major(status->st_dev) != 0)
        return CLI_DISK;
    if (statfs(path, &system) != 0 || system.f_type == FUSE_SUPER_MAGIC)
        return CLI_FUSE_MOUNT;
    return system.f_type == BTRFS_SUPER_MAGIC || system.f_type == ZFS_MAGIC ? CLI_DISK
                                                                            : CLI_OTHER_MOUNT;
}
