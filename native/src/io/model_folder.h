/* The layout of a SavedModel's folder. */
#ifndef RO_IO_MODEL_FOLDER_H
#define RO_IO_MODEL_FOLDER_H

#include "io/folder.h"

#define RO_MODEL_FILE "saved_model.pb"
#define RO_MODEL_TEXT_FILE "saved_model.pbtxt"
#define RO_MODEL_VARIABLES "variables/variables"
#define RO_MODEL_ASSETS "assets"

/* Whether a folder has one of those two files. `file`, of RO_PATH_BYTES, gets its path. */
bool ro_holds_model(const char *folder, char *file);

/* The file of the model that a path means, as ro_model_find describes it. */
ro_status ro_find_model_file(const char *path, char *file);

/*
 * Between these two, saves to the folder wait, for some seconds, before they move any file. The
 * first finishes a save that is due. It gives what the second takes, even if it fails.
 */
ro_status ro_hold_model_folder(const char *folder, int *hold);
void ro_release_model_folder(int hold);

#endif
