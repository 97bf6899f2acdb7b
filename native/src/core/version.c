#include "rawops.h"

const char *ro_version(void) {
    return RO_VERSION;
}
