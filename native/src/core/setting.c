#include "core/setting.h"

#include <stdlib.h>

ro_status ro_count_setting(const char *name, int64_t *value) {
    const char *text = getenv(name);
    char *end;

    if (!text || !*text)
        return RO_OK;

    int64_t count = strtoll(text, &end, 10);
    if (count < 0 || *end)
        return ro_invalid("%s must be a whole number, 0 or more, but it is '%s'", name, text);
    *value = count;
    return RO_OK;
}
