/* Every kind of attr, written to an operation and read back. */
#include "probe.h"

static const char *const specs[] = {
    "i: int",
    "f: float",
    "b: bool",
    "t: type",
    "s: string",
    "shape: shape",
    "tensor: tensor",
    "ints: list(int)",
    "fs: list(float)",
    "bs: list(bool)",
    "ts: list(type)",
    "ss: list(string)",
    "shapes: list(shape)",
    "tensors: list(tensor)",
    "proto: shape",
    "protos: list(shape)",
    "value: int",
    "any: shape = { unknown_rank: true }",
    "none: list(int) = []",
};

static void declare(void) {
    TF_OpDefinitionBuilder *builder = TF_NewOpDefinitionBuilder("EveryAttr");

    for (int i = 0; i < COUNT(specs); i++)
        TF_OpDefinitionBuilderAddAttr(builder, specs[i]);
    TF_OpDefinitionBuilderAddOutput(builder, "y: float");
    TF_OpDefinitionBuilderSetShapeInferenceFunction(builder,
                                                    TF_ShapeInferenceContextSetUnknownShape);
    TF_RegisterOpDefinition(builder, status);
    show_code("declared");
}

static TF_Operation *write_attrs(TF_Graph *graph) {
    static const char shape_proto[] = "\x12\x02\x08\x07";
    TF_OperationDescription *description = TF_NewOperation(graph, "EveryAttr", "every");
    TF_Tensor *tensors[] = {counting(1, DIMS(2)), integer(9)};

    TF_SetAttrInt(description, "i", -5);
    TF_SetAttrFloat(description, "f", 0.25F);
    TF_SetAttrBool(description, "b", 1);
    TF_SetAttrType(description, "t", DOUBLE);
    TF_SetAttrString(description, "s", "text", 4);
    TF_SetAttrShape(description, "shape", DIMS(2, -1));
    TF_SetAttrTensor(description, "tensor", tensors[0], status);
    TF_SetAttrIntList(description, "ints", DIMS(1, -2, 3));
    TF_SetAttrFloatList(description, "fs", (float[]){0.5F, 2}, 2);
    TF_SetAttrBoolList(description, "bs", (unsigned char[]){0, 1}, 2);
    TF_SetAttrTypeList(description, "ts", (TF_DataType[]){INT32, BOOL}, 2);
    TF_SetAttrStringList(description, "ss", (const void *[]){"ab", "cde"}, (size_t[]){2, 3}, 2);
    TF_SetAttrShapeList(description, "shapes",
                        (const int64_t *[]){(int64_t[]){4}, (int64_t[]){5, 6}}, (int[]){1, 2}, 2);
    TF_SetAttrTensorList(description, "tensors", tensors, 2, status);
    TF_SetAttrTensorShapeProto(description, "proto", shape_proto, 4, status);
    TF_SetAttrTensorShapeProtoList(description, "protos", (const void *[]){shape_proto, ""},
                                   (size_t[]){4, 0}, 2, status);
    TF_SetAttrValueProto(description, "value", "\x18\x2a", 2, status);

    TF_DeleteTensor(tensors[0]);
    TF_DeleteTensor(tensors[1]);
    return finish(description).oper;
}

static void describe(TF_Operation *operation) {
    for (int i = 0; i < COUNT(specs); i++) {
        char name[16];
        sscanf(specs[i], "%15[a-z]", name);

        TF_AttrMetadata about = TF_OperationGetAttrMetadata(operation, name, status);
        printf("%s: list %d of %" PRId64 ", type %d, total %" PRId64 "\n", name, about.is_list,
               about.list_size, about.type, about.total_size);

        /* A tensor, or a list of numbers, has several encodings. */
        if (!strstr(specs[i], "tensor") && (!about.is_list || about.total_size >= 0)) {
            TF_Buffer *buffer = TF_NewBuffer();
            TF_OperationGetAttrValueProto(operation, name, buffer, status);
            show_buffer(name, buffer);
        }
    }
}

static void read_numbers(TF_Operation *operation) {
    int64_t ints[4] = {0};
    float floats[3];
    unsigned char bools[3];
    TF_DataType types[3];

    TF_OperationGetAttrInt(operation, "i", ints, status);
    TF_OperationGetAttrIntList(operation, "ints", ints + 1, 2, status);
    TF_OperationGetAttrFloat(operation, "f", floats, status);
    TF_OperationGetAttrFloatList(operation, "fs", floats + 1, 2, status);
    TF_OperationGetAttrBool(operation, "b", bools, status);
    TF_OperationGetAttrBoolList(operation, "bs", bools + 1, 2, status);
    TF_OperationGetAttrType(operation, "t", types, status);
    TF_OperationGetAttrTypeList(operation, "ts", types + 1, 2, status);
    for (int i = 0; i < 3; i++)
        printf("read: %" PRId64 " %g %d %d\n", ints[i], floats[i], bools[i], types[i]);
    printf("past the room: %" PRId64 "\n", ints[3]);

    TF_OperationGetAttrInt(operation, "nothing", ints, status);
    printf("no such attr fails: %d\n", TF_GetCode(status) != 0);
    TF_OperationGetAttrInt(operation, "s", ints, status);
    show_code("another kind");
    TF_OperationGetAttrMetadata(operation, "nothing", status);
    show_code("no such metadata");
}

static void read_others(TF_Operation *operation) {
    char text[8] = "", storage[5];
    void *texts[2];
    size_t lengths[2];

    TF_OperationGetAttrString(operation, "s", text, 3, status);
    TF_OperationGetAttrStringList(operation, "ss", texts, lengths, 2, storage, 5, status);
    printf("strings: %s %.*s\n", text, (int)lengths[1], (char *)texts[1]);
    TF_OperationGetAttrStringList(operation, "ss", texts, lengths, 2, storage, 4, status);
    show_code("small storage");

    int64_t dims[2], room[3], *shapes[2];
    int ranks[2];
    TF_OperationGetAttrShape(operation, "shape", dims, 2, status);
    TF_OperationGetAttrShapeList(operation, "shapes", shapes, ranks, 2, room, 3, status);
    printf("shapes: %" PRId64 " %" PRId64 ", rank %d ends in %" PRId64 "\n", dims[0], dims[1],
           ranks[1], shapes[1][1]);

    TF_Tensor *tensors[3];
    TF_OperationGetAttrTensor(operation, "tensor", tensors, status);
    TF_OperationGetAttrTensorList(operation, "tensors", tensors + 1, 2, status);
    for (int i = 0; i < 3; i++)
        show("tensor", tensors[i]);

    TF_Buffer *protos[3] = {TF_NewBuffer()};
    TF_OperationGetAttrTensorShapeProto(operation, "shape", protos[0], status);
    TF_OperationGetAttrTensorShapeProtoList(operation, "shapes", protos + 1, 2, status);
    for (int i = 0; i < 3; i++)
        show_buffer("shape", protos[i]);
}

void probe_attrs(void) {
    TF_Graph *graph = TF_NewGraph();

    declare();
    TF_Operation *operation = write_attrs(graph);
    show_code("written");
    describe(operation);
    read_numbers(operation);
    read_others(operation);
    TF_DeleteGraph(graph);
}
