/* Mutexes that a thread holds across many ops. */
#ifndef RO_STATE_MUTEX_H
#define RO_STATE_MUTEX_H

#include "state/resource.h"
#include "state/wait.h"

extern const ro_resource_kind ro_mutex_kind;

/* Waits for a mutex. The result is a variant that holds it, and that lets go when it is dropped. */
ro_tensor *ro_mutex_hold(const ro_tensor *handle, ro_wait *wait);

/* Lets go sooner than that. */
ro_status ro_mutex_let_go(const ro_tensor *held);

#endif
