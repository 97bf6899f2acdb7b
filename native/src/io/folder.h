/* Making folders, what is in them, and whole trees of files. */
#ifndef RO_IO_FOLDER_H
#define RO_IO_FOLDER_H

#include "io/file.h"

/* Makes the folders that a file needs, and syncs them. */
ro_status ro_make_folders_for(const char *path);

/* Names, each with its NUL, in a writer: `for (name = NULL; (name = ro_next_name(&all, name));)` */
const char *ro_next_name(const ro_writer *names, const char *name);

/* Appends the names in a folder. */
ro_status ro_list_folder(const char *folder, ro_writer *names);

/* Appends the path from `root` of each file that is `path` there or lies below it. */
ro_status ro_list_tree(const char *root, const char *path, ro_writer *paths);

/* The same for all of `root`, but a link counts as a file, whatever it names. */
ro_status ro_list_own_tree(const char *root, ro_writer *paths);

/* Removes as much as it can. It removes a link, and not what that names. */
void ro_remove_tree(const char *path);

/* Makes the folders that `to` needs. */
ro_status ro_copy_file(const char *from, const char *to);

/* Puts a file or a folder on the disk. */
ro_status ro_sync_path(const char *path);

#endif
