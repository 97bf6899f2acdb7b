/* A model's signatures, each with its inputs and outputs in the order of their keys. */
#include <stdio.h>
#include <stdlib.h>

#include "core/memory.h"
#include "graphdef/model/model.h"

enum { SIGNATURE_INPUT = 1, SIGNATURE_OUTPUT = 2, SIGNATURE_DEFAULT = 4 };
enum { TENSOR_NAME = 1, TENSOR_DTYPE = 2, TENSOR_SHAPE = 3, TENSOR_SPARSE = 4, TENSOR_PARTS = 5 };
enum { SPARSE_VALUES = 1, SPARSE_INDICES = 2, SPARSE_SHAPE = 3, PARTS_COMPONENT = 2 };

/* A reference to a variable has the dtype of its value plus this. */
enum { REFERENCE = 100 };

static const char *const part_names[] = {[RO_INPUTS] = "input", [RO_OUTPUTS] = "output"};

/* Ports and signatures both start with the text that they are sorted by. */
static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static ro_status sort_by_name(void *items, int32_t count, size_t bytes) {
    if (count > 1)
        qsort(items, count, bytes, compare_names);

    for (const char *item = items; count > 1; count--, item += bytes) {
        if (compare_names(item, item + bytes) == 0)
            return ro_corrupt("the name '%s' comes twice", *(const char *const *)item);
    }
    return RO_OK;
}

static void *find_by_name(const char *name, void *items, int32_t count, size_t bytes) {
    return count > 0 ? bsearch(&name, items, count, bytes, compare_names) : NULL;
}

void ro_offer_names(const void *items, int32_t count, size_t bytes) {
    ro_error_append(". It has%s", count ? "" : " none");

    for (int32_t i = 0; i < count; i++) {
        const char *const *name = (const void *)((const char *)items + i * bytes);
        ro_error_append("%s '%s'", i ? "," : "", *name);
    }
}

/* ---- Reading -------------------------------------------------------------------------------- */

static ro_status add_port(ro_model *model, ro_ports *ports, ro_bytes key, const char *suffix,
                          ro_bytes name, uint64_t dtype, ro_message shape) {
    ro_port port = {
        .key = ro_model_keep(model, key, suffix),
        .name = ro_model_keep(model, name, ""),
        .dtype = (ro_dtype)(dtype % REFERENCE),
        .shape = shape,
    };
    if (!port.key || !port.name)
        return ro_failure();

    RO_TRY(ro_parse_shape(shape, &(ro_dims){0}));
    RO_TRY(ro_reserve(&ports->items, &ports->capacity, ports->count + 1LL, sizeof port));
    ports->items[ports->count++] = port;
    return RO_OK;
}

static ro_message unknown_shape(void) {
    return (ro_message){.bytes = ro_bytes_of("\x18\x01")};
}

static ro_status add_dense(ro_model *model, ro_ports *ports, ro_bytes key, const char *suffix,
                           ro_message info) {
    ro_field shape = ro_field_of(info, TENSOR_SHAPE);

    return add_port(model, ports, key, suffix, ro_field_of(info, TENSOR_NAME).body.bytes,
                    ro_field_of(info, TENSOR_DTYPE).value,
                    shape.number ? shape.body : unknown_shape());
}

static ro_status add_sparse(ro_model *model, ro_ports *ports, ro_bytes key, ro_message info) {
    static const char *const suffixes[] = {[SPARSE_VALUES] = ".values",
                                           [SPARSE_INDICES] = ".indices",
                                           [SPARSE_SHAPE] = ".dense_shape"};
    ro_message names = ro_field_of(info, TENSOR_SPARSE).body;

    for (int32_t part = SPARSE_VALUES; part <= SPARSE_SHAPE; part++) {
        uint64_t dtype = part == SPARSE_VALUES ? ro_field_of(info, TENSOR_DTYPE).value : RO_INT64;
        RO_TRY(add_port(model, ports, key, suffixes[part], ro_field_of(names, part).body.bytes,
                        dtype, unknown_shape()));
    }
    return RO_OK;
}

/* Each part has a copy of the key, so their number is limited. */
static ro_status add_composite(ro_model *model, ro_ports *ports, ro_bytes key, ro_message parts) {
    int32_t count = 0;

    for (ro_field part; ro_next_field_of(&parts, PARTS_COMPONENT, &part);) {
        char suffix[16];
        if (count == RO_MAX_NESTING)
            return ro_invalid("an input or output has at most %d parts", RO_MAX_NESTING);

        snprintf(suffix, sizeof suffix, ".%d", count++);
        RO_TRY(add_dense(model, ports, key, suffix, part.body));
    }
    return parts.status;
}

static ro_status add_ports(ro_model *model, ro_signature *signature, int32_t part, ro_message def) {
    int32_t number = part == RO_INPUTS ? SIGNATURE_INPUT : SIGNATURE_OUTPUT;
    ro_ports *ports = &signature->ports[part];

    for (ro_field key, info, name; ro_next_entry(&def, number, &key, &info);) {
        RO_TRY(ro_last_field(info.body, TENSOR_NAME, &name));

        ro_field parts = ro_field_of(info.body, TENSOR_PARTS);
        bool is_op = part == RO_OUTPUTS && !ro_field_of(info.body, TENSOR_DTYPE).value &&
                     !memchr(name.body.bytes.data, ':', name.body.bytes.size);
        if (ro_field_of(info.body, TENSOR_SPARSE).number)
            RO_TRY(add_sparse(model, ports, key.body.bytes, info.body));
        else if (parts.number)
            RO_TRY(add_composite(model, ports, key.body.bytes, parts.body));
        else
            RO_TRY(add_dense(model, is_op ? &signature->targets : ports, key.body.bytes, "",
                             info.body));
    }
    RO_TRY(def.status);
    return sort_by_name(ports->items, ports->count, sizeof(ro_port));
}

static ro_status add_defaults(ro_model *model, const ro_ports *inputs, ro_message def) {
    for (ro_field key, value; ro_next_entry(&def, SIGNATURE_DEFAULT, &key, &value);) {
        const char *name = ro_model_keep(model, key.body.bytes, "");
        if (!name)
            return ro_failure();

        ro_port *port = find_by_name(name, inputs->items, inputs->count, sizeof(ro_port));
        if (port && !port->fallback && ro_parse_tensor(value.body, &port->fallback) &&
            ro_error_code() != RO_UNIMPLEMENTED)
            return ro_failure();
    }
    return def.status;
}

static ro_status add_signature(ro_model *model, ro_bytes name, ro_message def) {
    RO_TRY(ro_reserve(&model->signatures, &model->signature_capacity, model->num_signatures + 1LL,
                      sizeof(ro_signature)));

    ro_signature *signature = &model->signatures[model->num_signatures++];
    *signature = (ro_signature){.name = ro_model_keep(model, name, "")};
    if (!signature->name)
        return ro_failure();

    RO_TRY(add_ports(model, signature, RO_INPUTS, def));
    RO_TRY(add_ports(model, signature, RO_OUTPUTS, def));
    return add_defaults(model, &signature->ports[RO_INPUTS], def);
}

ro_status ro_read_signatures(ro_model *model) {
    ro_message meta_graph = model->meta_graph;

    for (ro_field name, def, key, op; ro_next_entry(&meta_graph, META_SIGNATURE, &name, &def);) {
        if (ro_bytes_equal(name.body.bytes, "__saved_model_init_op")) {
            if (ro_next_entry(&def.body, SIGNATURE_OUTPUT, &key, &op))
                model->init_op = ro_field_of(op.body, TENSOR_NAME).body.bytes;
            RO_TRY(def.body.status);
        } else if (add_signature(model, name.body.bytes, def.body)) {
            return ro_error_prepend("the signature '%.*s': ", RO_BYTES_ARGS(name.body.bytes));
        }
    }
    RO_TRY(meta_graph.status);
    return sort_by_name(model->signatures, model->num_signatures, sizeof(ro_signature));
}

void ro_clear_signatures(ro_model *model) {
    for (int32_t i = 0; i < model->num_signatures; i++) {
        ro_signature *signature = &model->signatures[i];

        for (int32_t place = 0; place < signature->ports[RO_INPUTS].count; place++)
            ro_unref(signature->ports[RO_INPUTS].items[place].fallback);
        ro_free(signature->ports[RO_INPUTS].items);
        ro_free(signature->ports[RO_OUTPUTS].items);
        ro_free(signature->targets.items);
        ro_unref(signature->plan);
    }
    ro_free(model->signatures);
}

/* ---- Finding -------------------------------------------------------------------------------- */

ro_signature *ro_find_signature(const ro_model *model, const char *name) {
    if (ro_expect(model, &ro_model_class, "model"))
        return NULL;
    if (!name && model->num_signatures == 1)
        return model->signatures;

    name = name ? name : "serving_default";
    ro_signature *found =
        find_by_name(name, model->signatures, model->num_signatures, sizeof(ro_signature));
    if (found)
        return found;

    ro_error_format(RO_NOT_FOUND, "the model has no signature '%s'", name);
    ro_offer_names(model->signatures, model->num_signatures, sizeof(ro_signature));
    return NULL;
}

int32_t ro_find_port(const ro_signature *signature, int32_t part, const char *key) {
    const ro_ports *ports = &signature->ports[part];
    const ro_port *found =
        key ? find_by_name(key, ports->items, ports->count, sizeof(ro_port)) : NULL;
    if (found)
        return (int32_t)(found - ports->items);

    ro_error_format(RO_INVALID_ARGUMENT, "it has no %s '%s'", part_names[part],
                    key ? key : "(NULL)");
    ro_offer_names(ports->items, ports->count, sizeof(ro_port));
    return -1;
}

/* ---- Listing -------------------------------------------------------------------------------- */

int32_t ro_model_num_signatures(const ro_model *model) {
    return ro_expect(model, &ro_model_class, "model") ? -1 : model->num_signatures;
}

const char *ro_model_signature_name(const ro_model *model, int32_t index) {
    if (ro_expect(model, &ro_model_class, "model"))
        return NULL;
    if (index >= 0 && index < model->num_signatures)
        return model->signatures[index].name;

    ro_error_format(RO_OUT_OF_RANGE, "the model has no signature number %d", index);
    return NULL;
}

static const ro_ports *ports_at(const ro_model *model, const char *name, int32_t part) {
    const ro_signature *signature = ro_find_signature(model, name);

    if (signature && part != RO_INPUTS && part != RO_OUTPUTS) {
        ro_error_format(RO_INVALID_ARGUMENT, "part must be RO_INPUTS or RO_OUTPUTS");
        return NULL;
    }
    return signature ? &signature->ports[part] : NULL;
}

static const ro_port *port_at(const ro_model *model, const char *name, int32_t part,
                              int32_t index) {
    const ro_ports *ports = ports_at(model, name, part);

    if (ports && (index < 0 || index >= ports->count)) {
        ro_error_format(RO_OUT_OF_RANGE, "the signature has no %s number %d", part_names[part],
                        index);
        return NULL;
    }
    return ports ? &ports->items[index] : NULL;
}

int32_t ro_signature_count(const ro_model *model, const char *signature, int32_t part) {
    const ro_ports *ports = ports_at(model, signature, part);
    return ports ? ports->count : -1;
}

const char *ro_signature_key(const ro_model *model, const char *signature, int32_t part,
                             int32_t index) {
    const ro_port *port = port_at(model, signature, part, index);
    return port ? port->key : NULL;
}

const char *ro_signature_tensor_name(const ro_model *model, const char *signature, int32_t part,
                                     int32_t index) {
    const ro_port *port = port_at(model, signature, part, index);
    return port ? port->name : NULL;
}

ro_dtype ro_signature_dtype(const ro_model *model, const char *signature, int32_t part,
                            int32_t index) {
    const ro_port *port = port_at(model, signature, part, index);
    if (!port)
        return RO_NO_DTYPE;

    ro_dtype dtype = !port->dtype && port->tensor ? port->tensor->dtype : port->dtype;
    if (ro_dtype_in(dtype, RO_ALL_DTYPES))
        return dtype;

    ro_error_format(RO_UNIMPLEMENTED, "the dtype %s of '%s' is not supported",
                    ro_data_type_name(dtype), port->key);
    return RO_NO_DTYPE;
}

ro_status ro_signature_shape(const ro_model *model, const char *signature, int32_t part,
                             int32_t index, int64_t *dims, int32_t *rank) {
    const ro_port *port = port_at(model, signature, part, index);
    ro_dims shape;

    RO_TRY(port ? ro_parse_shape(port->shape, &shape) : ro_failure());
    if (!dims || !rank)
        return ro_invalid("dims and rank must not be NULL");

    memcpy(dims, shape.dims, ro_max(shape.rank, 0) * sizeof *dims);
    *rank = shape.rank;
    return RO_OK;
}
