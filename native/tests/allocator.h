/* An allocator for ro_set_allocator that keeps count, and fails the requests that it is told to. */
#ifndef RO_TESTS_ALLOCATOR_H
#define RO_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stdint.h>

#pragma GCC visibility push(default) /* The Python tests load it as a library. */

void *counted_allocate(void *user, uint64_t bytes);
void counted_release(void *user, void *block);

int64_t live_blocks(void);

/* The most bytes held at once since the last call, beyond those that were held then. */
int64_t take_peak_bytes(void);

/* Counting from 1, this request is to fail. If the failure `lasts`, so do all after it. */
void fail_request(int64_t request, bool lasts);

/* Both give whether any request did fail. */
bool has_failed(void);
bool stop_failing(void);

#pragma GCC visibility pop

#endif
