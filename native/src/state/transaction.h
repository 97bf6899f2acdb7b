/* What ops need of transactions, beyond the functions in rawops.h. */
#ifndef RO_STATE_TRANSACTION_H
#define RO_STATE_TRANSACTION_H

#include "state/access.h"

/* ro_transaction_begin, for handles that are known to be tensors. */
ro_transaction *ro_transaction_open(ro_tensor *const *handles, int32_t count, bool grows,
                                    ro_wait *wait);

/*
 * Gives a count of the value behind each handle, all from one moment. A tensor that is no handle
 * stands for itself. If a resource has no value, `*empty` is its index; it is -1 otherwise.
 */
ro_status ro_read_together(ro_tensor *const *tensors, int32_t count, ro_tensor **values,
                           int32_t *empty);

/*
 * Gives each resource a value of its own dtype, or changes none. It leaves in `values` what the
 * caller must drop.
 */
ro_status ro_assign_together(ro_tensor *const *handles, ro_tensor **values, int32_t count,
                             bool validate_shape);

#endif
