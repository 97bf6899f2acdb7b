/* Ops whose work the host does. See ro_set_host_kernel. */
#ifndef RO_OPS_HOST_H
#define RO_OPS_HOST_H

#include "ops/run.h"

/* A kernel. What the host gives must have the shapes of any outputs that the rule declared. */
ro_status ro_run_by_host(ro_run *run);

#endif
