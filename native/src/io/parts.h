/*
 * Partitioned tensors, as both of TensorFlow's formats store them. The record of the whole lists
 * boxes, and each of those has a record under a key that is made of the name and the box.
 */
#ifndef RO_IO_PARTS_H
#define RO_IO_PARTS_H

#include "core/proto.h"
#include "io/checkpoint.h"

/* The field that lists them in a record's `boxes`, as it does in a bundle's entry. */
enum { RO_BOXES_FIELD = 7 };

void ro_whole_box(ro_box *box, int32_t rank);

/* Fails unless a box lies inside the whole. Gives the box's own shape. */
ro_status ro_measure_box(const ro_box *box, ro_shape whole, ro_dims *dims);

/* A box as a TensorSliceProto. */
ro_status ro_parse_box(ro_message message, ro_box *box);
void ro_put_box_field(ro_writer *writer, int32_t number, const ro_box *box);

/* Replaces what `key` holds. */
void ro_part_key(ro_writer *key, ro_bytes name, const ro_box *box);

/* Gives the next part of a partitioned record. `boxes` starts as `{ro_written(&whole->boxes)}`. */
bool ro_next_part(const ro_checkpoint *checkpoint, const ro_record *whole, ro_message *boxes,
                  ro_box *box, const ro_record **part);

/* Reads a box, or with NULL the whole, from just the parts that it meets. */
ro_status ro_assemble(const ro_checkpoint *checkpoint, const ro_record *whole, const ro_box *box,
                      int32_t threads, ro_tensor **tensor);

/* Puts items in the order of their keys. Fails if two of one name are not parts of one tensor. */
ro_status ro_sort_items(const ro_saving *saving);

/* The end of the run of sorted items that have the name of this one. */
const ro_item *ro_end_of_name(const ro_saving *saving, const ro_item *item);

#endif
