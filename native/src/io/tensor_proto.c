#include "io/tensor_proto.h"

enum { SHAPE_DIM = 2, SHAPE_UNKNOWN_RANK = 3, DIM_SIZE = 1 };
enum { TENSOR_DTYPE = 1, TENSOR_SHAPE = 2, TENSOR_CONTENT = 4, TENSOR_STRINGS = 8 };

const char *ro_data_type_name(uint64_t data_type) {
    static const char *const lacked[] = {
        [8] = "complex64",
        [11] = "qint8",
        [12] = "quint8",
        [13] = "qint32",
        [15] = "qint16",
        [16] = "quint16",
        [18] = "complex128",
        [24] = "float8_e5m2",
        [25] = "float8_e4m3fn",
        [26] = "float8_e4m3fnuz",
        [27] = "float8_e4m3b11fnuz",
        [28] = "float8_e5m2fnuz",
        [29] = "int4",
        [30] = "uint4",
        [31] = "int2",
        [32] = "uint2",
    };

    if (ro_dtype_in((int64_t)data_type, RO_ALL_DTYPES))
        return ro_dtype_name((ro_dtype)data_type);
    return data_type < RO_COUNT(lacked) && lacked[data_type] ? lacked[data_type] : "unknown";
}

/* ---- Shapes --------------------------------------------------------------------------------- */

static ro_status parse_dim(ro_message message, ro_dims *dims) {
    ro_field size;

    RO_TRY(ro_last_field(message, DIM_SIZE, &size));
    return ro_dims_push(dims, (int64_t)size.value);
}

ro_status ro_parse_shape(ro_message message, ro_dims *dims) {
    dims->rank = 0;

    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == SHAPE_DIM)
            RO_TRY(parse_dim(field.body, dims));
        else if (field.number == SHAPE_UNKNOWN_RANK && field.value)
            dims->rank = RO_UNKNOWN;
    }
    RO_TRY(message.status);
    return ro_shape_check(ro_shape_of(dims));
}

void ro_put_shape_field(ro_writer *writer, int32_t number, ro_shape shape) {
    int32_t begun = ro_begin_field(writer, number);

    if (shape.rank == RO_UNKNOWN)
        ro_put_int_field(writer, SHAPE_UNKNOWN_RANK, true);
    for (int32_t axis = 0; axis < shape.rank; axis++) {
        int32_t dim = ro_begin_field(writer, SHAPE_DIM);
        ro_put_int_field(writer, DIM_SIZE, shape.dims[axis]);
        ro_end_field(writer, dim);
    }
    ro_end_field(writer, begun);
}

/* ---- Tensors -------------------------------------------------------------------------------- */

/* The repeated field that lists the elements of a dtype. An element is a number's low bytes. */
static int32_t list_field(ro_dtype dtype) {
    switch (dtype) {
    case RO_FLOAT32: return 5;
    case RO_FLOAT64: return 6;
    case RO_INT64: return 10;
    case RO_BOOL: return 11;
    case RO_FLOAT16:
    case RO_BFLOAT16: return 13;
    case RO_UINT32: return 16;
    case RO_UINT64: return 17;
    default: return 7;
    }
}

static ro_wire list_wire(ro_dtype dtype) {
    if (dtype == RO_FLOAT32)
        return RO_WIRE_FIXED32;
    return dtype == RO_FLOAT64 ? RO_WIRE_FIXED64 : RO_WIRE_VARINT;
}

static ro_status fill_numbers(ro_tensor *tensor, ro_message message, int64_t *count) {
    int64_t item_bytes = ro_sizeof(tensor->dtype);
    ro_wire wire = list_wire(tensor->dtype);
    char *data = tensor->data;
    uint64_t value;

    for (ro_field field; ro_next_field_of(&message, list_field(tensor->dtype), &field);) {
        int64_t packed = ro_min(field.body.bytes.size / item_bytes, tensor->size - *count);
        ro_bytes floats;

        if (wire != RO_WIRE_VARINT && ro_take(&field.body.bytes, packed * item_bytes, &floats)) {
            memcpy(data + *count * item_bytes, floats.data, floats.size);
            *count += packed;
        }
        while (*count < tensor->size && ro_next_number(&message, &field, wire, &value))
            memcpy(data + (*count)++ * item_bytes, &value, item_bytes);
    }
    return message.status;
}

static ro_status fill_strings(ro_tensor *tensor, ro_message message, int64_t *count) {
    ro_string **strings = tensor->data;

    for (ro_field field;
         *count < tensor->size && ro_next_field_of(&message, TENSOR_STRINGS, &field);) {
        strings[*count] = ro_string_new((const char *)field.body.bytes.data, field.body.bytes.size);
        if (!strings[(*count)++])
            return ro_failure();
    }
    return message.status;
}

ro_status ro_parse_elements(ro_message message, ro_tensor *tensor, int64_t *count) {
    *count = 0;
    return (tensor->dtype == RO_STRING ? fill_strings : fill_numbers)(tensor, message, count);
}

/* A list that is too short repeats its last item, and an empty one stands for zeros. */
static void pad(ro_tensor *tensor, int64_t count) {
    int64_t item_bytes = ro_sizeof(tensor->dtype);
    char *data = tensor->data;
    ro_string **strings = tensor->data;

    if (count == 0)
        memset(data, 0, ro_tensor_bytes(tensor));
    for (int64_t i = count; count > 0 && i < tensor->size; i++) {
        if (tensor->dtype == RO_STRING)
            strings[i] = ro_ref(strings[count - 1]);
        else
            memcpy(data + i * item_bytes, data + (count - 1) * item_bytes, item_bytes);
    }
}

ro_status ro_parse_tensor(ro_message message, ro_tensor **tensor) {
    ro_message whole = message;
    ro_bytes content = {0};
    ro_dims dims = {0};
    uint64_t data_type = 0;

    for (ro_field field; ro_next_field(&message, &field);) {
        if (field.number == TENSOR_DTYPE)
            data_type = field.value;
        else if (field.number == TENSOR_SHAPE)
            RO_TRY(ro_parse_shape(field.body, &dims));
        else if (field.number == TENSOR_CONTENT)
            content = field.body.bytes;
    }
    RO_TRY(message.status);

    if (!ro_dtype_in((int64_t)data_type, RO_DATA))
        return ro_fail(RO_UNIMPLEMENTED, "a constant of dtype %s is not supported",
                       ro_data_type_name(data_type));

    ro_dtype dtype = (ro_dtype)data_type;
    if (content.size > 0) {
        *tensor = ro_tensor_from_data(dtype, dims.dims, dims.rank, content.data, content.size);
        return *tensor ? RO_OK : ro_failure();
    }

    ro_tensor *result = ro_tensor_alloc(dtype, ro_shape_of(&dims));
    if (!result)
        return ro_failure();

    int64_t count;
    ro_status status = ro_parse_elements(whole, result, &count);
    if (status) {
        ro_unref(result);
        return status;
    }

    pad(result, count);
    ro_normalize_bools(result);
    *tensor = result;
    return RO_OK;
}

static void put_numbers(ro_writer *writer, const ro_tensor *tensor) {
    int32_t begun = ro_begin_field(writer, list_field(tensor->dtype));
    int64_t item_bytes = ro_sizeof(tensor->dtype);
    bool are_fixed = list_wire(tensor->dtype) != RO_WIRE_VARINT;

    if (are_fixed)
        ro_put(writer, tensor->data, ro_tensor_bytes(tensor));
    for (int64_t i = 0; !are_fixed && i < tensor->size; i++) {
        uint64_t value = 0;
        memcpy(&value, (const char *)tensor->data + i * item_bytes, item_bytes);
        ro_put_varint(writer, ro_dtype_in(tensor->dtype, RO_SIGNED) ? (uint64_t)ro_int_at(tensor, i)
                                                                    : value);
    }
    ro_end_field(writer, begun);
}

void ro_put_elements(ro_writer *writer, const ro_tensor *tensor) {
    if (tensor->dtype != RO_STRING) {
        put_numbers(writer, tensor);
        return;
    }

    for (int64_t i = 0, size; i < tensor->size; i++) {
        const char *text = ro_tensor_string(tensor, i, &size);
        ro_put_bytes_field(writer, TENSOR_STRINGS, (ro_bytes){(const uint8_t *)text, size});
    }
}

void ro_put_tensor_field(ro_writer *writer, int32_t number, const ro_tensor *tensor) {
    int32_t begun = ro_begin_field(writer, number);
    ro_put_int_field(writer, TENSOR_DTYPE, tensor->dtype);
    ro_put_shape_field(writer, TENSOR_SHAPE, tensor->shape);

    if (ro_dtype_in(tensor->dtype, RO_PLAIN)) {
        ro_bytes content = {tensor->data, ro_tensor_bytes(tensor)};
        ro_put_bytes_field(writer, TENSOR_CONTENT, content);
    } else if (tensor->dtype == RO_STRING) {
        ro_put_elements(writer, tensor);
    } else if (writer->status == RO_OK) {
        writer->status = ro_invalid("a %s tensor cannot be stored", ro_dtype_name(tensor->dtype));
    }
    ro_end_field(writer, begun);
}
