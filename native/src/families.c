/* The built-in ops. CMake lists every `const ro_op_spec ro_NAME_ops[]` in families.inc. */
#include "ops/op.h"

#define FAMILY(name) extern const ro_op_spec name[];
#include "families.inc"
#undef FAMILY

const ro_op_spec *const ro_builtin_families[] = {
#define FAMILY(name) name,
#include "families.inc"
    NULL,
};
