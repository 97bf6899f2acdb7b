/* Settings that come from the environment. */
#ifndef RO_CORE_SETTING_H
#define RO_CORE_SETTING_H

#include "core/status.h"

/* Reads a whole number, 0 or more. If the variable is unset or empty, `*value` stays as it is. */
ro_status ro_count_setting(const char *name, int64_t *value);

#endif
