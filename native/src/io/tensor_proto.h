/* TensorFlow's messages for shapes and tensors: TensorShapeProto and TensorProto. */
#ifndef RO_IO_TENSOR_PROTO_H
#define RO_IO_TENSOR_PROTO_H

#include "core/proto.h"
#include "core/tensor.h"

/* The shape is checked. Its rank or its dimensions may be unknown. */
ro_status ro_parse_shape(ro_message message, ro_dims *dims);

ro_status ro_parse_tensor(ro_message message, ro_tensor **tensor);

/* Only the list of elements in a TensorProto. Parsing counts how many of the tensor's it filled. */
ro_status ro_parse_elements(ro_message message, ro_tensor *tensor, int64_t *count);
void ro_put_elements(ro_writer *writer, const ro_tensor *tensor);

void ro_put_shape_field(ro_writer *writer, int32_t number, ro_shape shape);
void ro_put_tensor_field(ro_writer *writer, int32_t number, const ro_tensor *tensor);

/* The name of any of TensorFlow's DataType numbers, those that we lack included. */
const char *ro_data_type_name(uint64_t data_type);

#endif
