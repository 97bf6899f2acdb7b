/* The types in TensorFlow's C ABI. */
#ifndef RO_TF_TYPES_H
#define RO_TF_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These are enums there. Codes and dtypes have the numbers that rawops.h gives them. */
typedef int32_t TF_Code;
typedef int32_t TF_DataType;
typedef int32_t TF_AttrType;
typedef int32_t TFE_ContextDevicePlacementPolicy;

typedef struct TF_DeviceList TF_DeviceList;
typedef struct TF_Function TF_Function;
typedef struct TF_FunctionOptions TF_FunctionOptions;
typedef struct TF_Graph TF_Graph;
typedef struct TF_ImportGraphDefOptions TF_ImportGraphDefOptions;
typedef struct TF_ImportGraphDefResults TF_ImportGraphDefResults;
typedef struct TF_Library TF_Library;
typedef struct TF_ApiDefMap TF_ApiDefMap;
typedef struct TF_OpDefinitionBuilder TF_OpDefinitionBuilder;
typedef struct TF_Operation TF_Operation;
typedef struct TF_OperationDescription TF_OperationDescription;
typedef struct TF_Session TF_Session;
typedef struct TF_SessionOptions TF_SessionOptions;
typedef struct TF_ShapeInferenceContext TF_ShapeInferenceContext;
typedef struct TF_Status TF_Status;
typedef struct TF_Tensor TF_Tensor;
typedef struct TFE_Context TFE_Context;
typedef struct TFE_ContextOptions TFE_ContextOptions;
typedef struct TFE_Op TFE_Op;
typedef struct TFE_TensorHandle TFE_TensorHandle;

typedef struct TF_Buffer {
    const void *data;
    size_t length;
    void (*data_deallocator)(void *data, size_t length);
} TF_Buffer;

typedef struct TF_Input {
    TF_Operation *oper;
    int index;
} TF_Input;

typedef struct TF_Output {
    TF_Operation *oper;
    int index;
} TF_Output;

typedef struct TF_AttrMetadata {
    unsigned char is_list;
    int64_t list_size;
    TF_AttrType type;
    int64_t total_size;
} TF_AttrMetadata;

typedef struct TF_WhileParams {
    int ninputs;
    TF_Graph *cond_graph;
    const TF_Output *cond_inputs;
    TF_Output cond_output;
    TF_Graph *body_graph;
    const TF_Output *body_inputs;
    TF_Output *body_outputs;
    const char *name;
} TF_WhileParams;

/* An element of a string tensor. The two lowest bits of each `size` tell which form it has. */
typedef union TF_TString {
    struct {
        uint8_t size;
        char text[23];
    } small;
    struct {
        size_t size, capacity;
        char *text;
    } large;
    struct {
        uint32_t size, offset;
    } relative;
    struct {
        size_t size;
        const char *text;
        void *owner;
    } view;
} TF_TString;

#endif
