/* From the signature strings of a spec to an op. */
#include <string.h>

#include "core/memory.h"
#include "ops/op.h"
#include "ops/scanner.h"

static void free_args(ro_arg_def *args, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        ro_free(args[i].name);
        ro_free(args[i].text);
    }
    ro_free(args);
}

static void destroy_op(void *object) {
    ro_op *op = object;

    for (int32_t i = 0; i < op->num_attrs; i++) {
        ro_attr_def *def = &op->attrs[i];
        if (ro_attr_is_object(def))
            ro_unref(def->default_value.object);
        ro_unref(def->choices);
        ro_free(def->name);
        ro_free(def->text);
    }
    ro_unref(atomic_load(&op->host_rule));
    ro_free(op->attrs);
    free_args(op->inputs, op->num_inputs);
    free_args(op->outputs, op->num_outputs);
    ro_free(op->storage);
    ro_free(op);
}

const ro_class ro_op_class = {.name = "an op", .destroy = destroy_op};

/* ---- Entries -------------------------------------------------------------------------------- */

static ro_status fail_at(ro_scanner *scanner, const char *position, const char *expected) {
    scanner->at = position;
    return ro_scan_fail(scanner, expected);
}

static bool has_arg(const ro_arg_def *args, int32_t count, ro_word name) {
    for (int32_t i = 0; i < count; i++) {
        if (args[i].name && ro_word_is(name, args[i].name))
            return true;
    }
    return false;
}

/* Takes "name:". Inputs and attrs become the arguments of one function, so their names differ. */
static ro_status scan_name(ro_scanner *scanner, const ro_op *op, int32_t part, char **name,
                           char **text) {
    ro_word word = ro_scan_word(scanner);
    if (word.length == 0 || strchr("0123456789_", *word.text))
        return fail_at(scanner, word.text, "a name that starts with a letter");

    bool taken = part == RO_OUTPUTS
                     ? has_arg(op->outputs, op->num_outputs, word)
                     : has_arg(op->inputs, op->num_inputs, word) ||
                           ro_op_attr_index(op, word.text, word.length) != RO_NO_ATTR;
    if (taken)
        return fail_at(scanner, word.text, "a name that the op has not used yet");

    *name = ro_copy_text(word.text, word.length);
    *text = ro_copy_text(scanner->entry, ro_scan_entry_length(scanner));
    return *name && *text ? ro_scan_expect(scanner, ":") : ro_failure();
}

/* ---- Attrs ---------------------------------------------------------------------------------- */

/* The dtypes that a word stands for, or 0. */
static uint32_t named_dtypes(ro_word word) {
    if (ro_word_is(word, "numbertype") || ro_word_is(word, "realnumbertype"))
        return RO_NUMBERS;

    ro_dtype dtype = ro_dtype_find(word.text, word.length);
    return dtype != RO_NO_DTYPE ? 1U << dtype : 0;
}

/* What follows the brace in "{float, int32}" or "{'a', 'b'}". */
static ro_status scan_choices(ro_scanner *scanner, ro_attr_def *def) {
    char first = ro_scan_peek(scanner);
    if (first == '\'' || first == '"') {
        def->kind = RO_ATTR_STRING;
        return ro_scan_list(scanner, RO_ATTR_STRING, "}", &def->choices);
    }

    def->kind = RO_ATTR_TYPE;
    do {
        ro_word word = ro_scan_word(scanner);
        if (!named_dtypes(word))
            return fail_at(scanner, word.text, "a supported dtype, such as float or int32");
        def->dtypes |= named_dtypes(word);
    } while (ro_scan_accept(scanner, ","));
    return ro_scan_expect(scanner, "}");
}

static ro_status scan_kind(ro_scanner *scanner, ro_attr_def *def) {
    if (ro_scan_accept(scanner, "{"))
        return scan_choices(scanner, def);

    ro_word word = ro_scan_word(scanner);
    for (int32_t kind = 0; ro_kind_name(kind); kind++) {
        if (ro_word_is(word, ro_kind_name(kind))) {
            def->kind = kind;
            return RO_OK;
        }
    }

    def->kind = RO_ATTR_TYPE;
    def->dtypes = named_dtypes(word);
    if (def->dtypes == RO_NUMBERS)
        return RO_OK;
    return fail_at(scanner, word.text,
                   "int, float, bool, type, string, shape, tensor, func, list(...) or {...}");
}

static ro_status check_default(const ro_attr_def *def) {
    if (!def->is_list)
        return ro_attr_check_item(def, def->default_value);

    const ro_list *list = def->default_value.list;
    for (int32_t i = 0; i < list->count; i++)
        RO_TRY(ro_attr_check_item(def, list->items[i]));
    return list->count >= def->minimum ? RO_OK : RO_INVALID_ARGUMENT;
}

static ro_status scan_default(ro_scanner *scanner, ro_attr_def *def) {
    const char *start = scanner->at;

    def->has_default = true;
    if (def->is_list) {
        RO_TRY(ro_scan_expect(scanner, "["));
        RO_TRY(ro_scan_list(scanner, def->kind, "]", &def->default_value.list));
    } else {
        RO_TRY(ro_scan_value(scanner, def->kind, &def->default_value));
    }
    return check_default(def) ? fail_at(scanner, start, "a default that the attr allows") : RO_OK;
}

static ro_status scan_attr(ro_scanner *scanner, ro_op *op) {
    ro_attr_def *def = &op->attrs[op->num_attrs++];

    RO_TRY(scan_name(scanner, op, RO_ATTRS, &def->name, &def->text));
    def->name_length = strlen(def->name);

    def->is_list = ro_scan_accept(scanner, "list");
    RO_TRY(def->is_list ? ro_scan_expect(scanner, "(") : RO_OK);
    RO_TRY(scan_kind(scanner, def));
    RO_TRY(def->is_list ? ro_scan_expect(scanner, ")") : RO_OK);

    op->has_functions |= def->kind == RO_ATTR_FUNCTION;

    uint32_t unconstrained = op->spec.flags & RO_OP_OBJECTS ? RO_ALL_DTYPES : RO_PLAIN;
    if (op->spec.flags & (RO_OP_STRINGS | RO_OP_REARRANGES))
        unconstrained |= 1 << RO_STRING;
    def->usable = def->dtypes ? def->dtypes : unconstrained;

    ro_attr minimum = {.i = INT64_MIN};
    if ((def->is_list || def->kind == RO_ATTR_INT) && ro_scan_accept(scanner, ">="))
        RO_TRY(ro_scan_value(scanner, RO_ATTR_INT, &minimum));
    def->minimum = minimum.i;

    return ro_scan_accept(scanner, "=") ? scan_default(scanner, def) : RO_OK;
}

/* ---- Inputs and outputs --------------------------------------------------------------------- */

/* An attr that gives a length is at least 1, unless it says otherwise. */
static ro_status use_as_length(ro_scanner *scanner, ro_word word, ro_op *op, ro_attr_def *def) {
    op->has_lists = true;
    def->minimum = def->minimum == INT64_MIN ? 1 : ro_max(def->minimum, 0);

    if (def->has_default && check_default(def))
        return fail_at(scanner, word.text,
                       "an attr whose default is long enough (\">= 0\" allows 0)");
    return RO_OK;
}

static ro_status scan_arg(ro_scanner *scanner, ro_op *op, int32_t part) {
    ro_arg_def *arg =
        part == RO_INPUTS ? &op->inputs[op->num_inputs++] : &op->outputs[op->num_outputs++];

    RO_TRY(scan_name(scanner, op, part, &arg->name, &arg->text));
    arg->count_attr = arg->type_attr = RO_NO_ATTR;

    ro_word word = ro_scan_word(scanner);
    arg->is_ref =
        word.length == 3 && memcmp(word.text, "Ref", 3) == 0 && ro_scan_accept(scanner, "(");
    if (arg->is_ref) {
        word = ro_scan_word(scanner);
        RO_TRY(ro_scan_expect(scanner, ")"));
    }

    if (ro_scan_accept(scanner, "*")) {
        arg->count_attr = ro_op_attr_index(op, word.text, word.length);
        if (arg->count_attr == RO_NO_ATTR || op->attrs[arg->count_attr].kind != RO_ATTR_INT ||
            op->attrs[arg->count_attr].is_list)
            return fail_at(scanner, word.text, "the name of an int attr");

        RO_TRY(use_as_length(scanner, word, op, &op->attrs[arg->count_attr]));
        word = ro_scan_word(scanner);
    }

    arg->dtype = ro_dtype_find(word.text, word.length);
    if (arg->dtype == RO_RESOURCE)
        op->spec.flags |= RO_OP_STATEFUL;
    if (arg->dtype != RO_NO_DTYPE)
        return RO_OK;

    arg->type_attr = word.length ? ro_op_attr_index(op, word.text, word.length) : RO_NO_ATTR;
    ro_attr_def *type = arg->type_attr == RO_NO_ATTR ? NULL : &op->attrs[arg->type_attr];
    if (!type || type->kind != RO_ATTR_TYPE || (type->is_list && arg->count_attr != RO_NO_ATTR))
        return fail_at(scanner, word.text, "a supported dtype, or the name of a type attr");

    return type->is_list ? use_as_length(scanner, word, op, type) : RO_OK;
}

/* ---- Whole signatures ----------------------------------------------------------------------- */

/* Room for every entry: semicolons within quotes only make it more than enough. */
static void *alloc_entries(const char *text, size_t entry_bytes) {
    int64_t count = 1;

    for (; text && *text; text++)
        count += *text == ';';
    return ro_calloc(count, entry_bytes);
}

static ro_status scan_part(ro_op *op, int32_t part, const char *text) {
    ro_scanner scanner = {.at = text ? text : ""};

    for (int32_t count = 0; ro_scan_peek(&scanner); count++) {
        scanner.entry = scanner.at;
        if (count == (part == RO_ATTRS ? RO_MAX_ATTRS : RO_MAX_ARGS))
            return ro_scan_fail(&scanner, "no more than 32 inputs, 32 outputs and 32 attrs");

        RO_TRY(part == RO_ATTRS ? scan_attr(&scanner, op) : scan_arg(&scanner, op, part));
        if (ro_scan_peek(&scanner) && !ro_scan_accept(&scanner, ";"))
            return ro_scan_fail(&scanner, "the end of the entry");
    }
    return RO_OK;
}

static ro_status scan_signature(ro_op *op) {
    op->attrs = alloc_entries(op->spec.attrs, sizeof *op->attrs);
    op->inputs = alloc_entries(op->spec.inputs, sizeof *op->inputs);
    op->outputs = alloc_entries(op->spec.outputs, sizeof *op->outputs);
    if (!op->attrs || !op->inputs || !op->outputs)
        return ro_failure();

    RO_TRY(scan_part(op, RO_ATTRS, op->spec.attrs));
    RO_TRY(scan_part(op, RO_INPUTS, op->spec.inputs));
    return scan_part(op, RO_OUTPUTS, op->spec.outputs);
}

ro_op *ro_op_parse(const ro_op_spec *spec) {
    ro_op *op = ro_object_new(&ro_op_class, sizeof *op);
    if (!op)
        return NULL;

    op->spec = *spec;
    if (spec->flags & RO_OP_EFFECTS)
        op->spec.flags |= RO_OP_STATEFUL;

    if (scan_signature(op) == RO_OK)
        return op;

    ro_error_prepend("the signature of %s: ", spec->name);
    ro_unref(op);
    return NULL;
}
