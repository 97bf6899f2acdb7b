/*
 * The functions that the library exports. It includes nothing, so that a test can put it after
 * TensorFlow's headers, where the compiler proves that the two agree.
 */
#ifndef RO_TF_FUNCTIONS_H
#define RO_TF_FUNCTIONS_H

/* Statuses. */
const char *TF_Version(void);
TF_Status *TF_NewStatus(void);
void TF_DeleteStatus(TF_Status *status);
void TF_SetStatus(TF_Status *status, TF_Code code, const char *message);
TF_Code TF_GetCode(const TF_Status *status);
const char *TF_Message(const TF_Status *status);

/* Buffers. */
TF_Buffer *TF_NewBuffer(void);
TF_Buffer *TF_NewBufferFromString(const void *data, size_t length);
void TF_DeleteBuffer(TF_Buffer *buffer);
TF_Buffer TF_GetBuffer(TF_Buffer *buffer);

/* Strings. */
void TF_StringInit(TF_TString *string);
void TF_StringDealloc(TF_TString *string);
void TF_StringCopy(TF_TString *string, const char *text, size_t bytes);
size_t TF_StringGetSize(const TF_TString *string);
const char *TF_StringGetDataPointer(const TF_TString *string);
size_t TF_StringEncodedSize(size_t bytes);
size_t TF_StringEncode(const char *text, size_t bytes, char *encoded, size_t room,
                       TF_Status *status);
size_t TF_StringDecode(const char *encoded, size_t available, const char **text, size_t *bytes,
                       TF_Status *status);

/* Tensors. */
size_t TF_DataTypeSize(TF_DataType dtype);
void TF_DeleteTensor(TF_Tensor *tensor);
TF_Tensor *TF_AllocateTensor(TF_DataType dtype, const int64_t *dims, int rank, size_t bytes);
TF_Tensor *TF_NewTensor(TF_DataType dtype, const int64_t *dims, int rank, void *data, size_t bytes,
                        void (*deallocator)(void *data, size_t bytes, void *argument),
                        void *argument);
TF_DataType TF_TensorType(const TF_Tensor *tensor);
int TF_NumDims(const TF_Tensor *tensor);
int64_t TF_Dim(const TF_Tensor *tensor, int index);
int64_t TF_TensorElementCount(const TF_Tensor *tensor);
size_t TF_TensorByteSize(const TF_Tensor *tensor);
void *TF_TensorData(const TF_Tensor *tensor);
void TF_TensorBitcastFrom(const TF_Tensor *from, TF_DataType dtype, TF_Tensor *to,
                          const int64_t *dims, int rank, TF_Status *status);

/* Devices. */
void TF_DeleteDeviceList(TF_DeviceList *list);
int TF_DeviceListCount(const TF_DeviceList *list);
const char *TF_DeviceListName(const TF_DeviceList *list, int index, TF_Status *status);
const char *TF_DeviceListType(const TF_DeviceList *list, int index, TF_Status *status);
int64_t TF_DeviceListMemoryBytes(const TF_DeviceList *list, int index, TF_Status *status);
uint64_t TF_DeviceListIncarnation(const TF_DeviceList *list, int index, TF_Status *status);

/* Eager contexts. */
TFE_ContextOptions *TFE_NewContextOptions(void);
void TFE_DeleteContextOptions(TFE_ContextOptions *options);
void TFE_ContextOptionsSetConfig(TFE_ContextOptions *options, const void *proto, size_t bytes,
                                 TF_Status *status);
TFE_Context *TFE_NewContext(const TFE_ContextOptions *options, TF_Status *status);
void TFE_DeleteContext(TFE_Context *context);
TF_DeviceList *TFE_ContextListDevices(TFE_Context *context, TF_Status *status);
void TFE_ContextClearCaches(TFE_Context *context);
void TFE_ContextAddFunction(TFE_Context *context, TF_Function *function, TF_Status *status);
void TFE_ContextAddFunctionDef(TFE_Context *context, const char *proto, size_t bytes,
                               TF_Status *status);
void TFE_ContextRemoveFunction(TFE_Context *context, const char *name, TF_Status *status);
unsigned char TFE_ContextHasFunction(TFE_Context *context, const char *name);
void TFE_ContextOptionsSetAsync(TFE_ContextOptions *options, unsigned char enable);
TFE_ContextDevicePlacementPolicy TFE_ContextGetDevicePlacementPolicy(TFE_Context *context);
void TFE_ContextEnableRunMetadata(TFE_Context *context);
void TFE_ContextDisableRunMetadata(TFE_Context *context);
void TFE_ContextStartStep(TFE_Context *context);
void TFE_ContextEndStep(TFE_Context *context);

/* Tensor handles. */
TFE_TensorHandle *TFE_NewTensorHandle(const TF_Tensor *tensor, TF_Status *status);
void TFE_DeleteTensorHandle(TFE_TensorHandle *handle);
TF_Tensor *TFE_TensorHandleResolve(TFE_TensorHandle *handle, TF_Status *status);
TFE_TensorHandle *TFE_TensorHandleCopySharingTensor(TFE_TensorHandle *handle, TF_Status *status);
TFE_TensorHandle *TFE_TensorHandleCopyToDevice(TFE_TensorHandle *handle, TFE_Context *context,
                                               const char *device, TF_Status *status);
TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle *handle);
int TFE_TensorHandleNumDims(TFE_TensorHandle *handle, TF_Status *status);
int64_t TFE_TensorHandleNumElements(TFE_TensorHandle *handle, TF_Status *status);
int64_t TFE_TensorHandleDim(TFE_TensorHandle *handle, int index, TF_Status *status);
const char *TFE_TensorHandleDeviceName(TFE_TensorHandle *handle, TF_Status *status);
const char *TFE_TensorHandleBackingDeviceName(TFE_TensorHandle *handle, TF_Status *status);

/* Eager ops. */
TFE_Op *TFE_NewOp(TFE_Context *context, const char *type, TF_Status *status);
void TFE_DeleteOp(TFE_Op *op);
const char *TFE_OpGetName(const TFE_Op *op, TF_Status *status);
TFE_Context *TFE_OpGetContext(const TFE_Op *op, TF_Status *status);
void TFE_OpSetDevice(TFE_Op *op, const char *device, TF_Status *status);
const char *TFE_OpGetDevice(const TFE_Op *op, TF_Status *status);
void TFE_OpAddInput(TFE_Op *op, TFE_TensorHandle *input, TF_Status *status);
void TFE_OpAddInputList(TFE_Op *op, TFE_TensorHandle **inputs, int count, TF_Status *status);
void TFE_Execute(TFE_Op *op, TFE_TensorHandle **outputs, int *count, TF_Status *status);
TF_AttrType TFE_OpGetAttrType(TFE_Op *op, const char *attr, unsigned char *is_list,
                              TF_Status *status);
void TFE_OpSetAttrInt(TFE_Op *op, const char *attr, int64_t value);
void TFE_OpSetAttrFloat(TFE_Op *op, const char *attr, float value);
void TFE_OpSetAttrBool(TFE_Op *op, const char *attr, unsigned char value);
void TFE_OpSetAttrType(TFE_Op *op, const char *attr, TF_DataType value);
void TFE_OpSetAttrString(TFE_Op *op, const char *attr, const void *text, size_t length);
void TFE_OpSetAttrShape(TFE_Op *op, const char *attr, const int64_t *dims, int rank,
                        TF_Status *status);
void TFE_OpSetAttrTensor(TFE_Op *op, const char *attr, TF_Tensor *tensor, TF_Status *status);
void TFE_OpSetAttrFunctionName(TFE_Op *op, const char *attr, const char *name, size_t length);
void TFE_OpSetAttrFunction(TFE_Op *op, const char *attr, const TFE_Op *function);
void TFE_OpSetAttrIntList(TFE_Op *op, const char *attr, const int64_t *values, int count);
void TFE_OpSetAttrFloatList(TFE_Op *op, const char *attr, const float *values, int count);
void TFE_OpSetAttrBoolList(TFE_Op *op, const char *attr, const unsigned char *values, int count);
void TFE_OpSetAttrTypeList(TFE_Op *op, const char *attr, const TF_DataType *values, int count);
void TFE_OpSetAttrStringList(TFE_Op *op, const char *attr, const void *const *texts,
                             const size_t *lengths, int count);
void TFE_OpSetAttrShapeList(TFE_Op *op, const char *attr, const int64_t **dims, const int *ranks,
                            int count, TF_Status *status);
void TFE_OpSetAttrFunctionList(TFE_Op *op, const char *attr, const TFE_Op **functions, int count);

/* Graphs. */
TF_Graph *TF_NewGraph(void);
void TF_DeleteGraph(TF_Graph *graph);
TF_Operation *TF_GraphOperationByName(TF_Graph *graph, const char *name);
TF_Operation *TF_GraphNextOperation(TF_Graph *graph, size_t *position);
int TF_GraphGetTensorNumDims(TF_Graph *graph, TF_Output output, TF_Status *status);
void TF_GraphGetTensorShape(TF_Graph *graph, TF_Output output, int64_t *dims, int rank,
                            TF_Status *status);
void TF_GraphSetTensorShape(TF_Graph *graph, TF_Output output, const int64_t *dims, int rank,
                            TF_Status *status);
unsigned char TF_TryEvaluateConstant(TF_Graph *graph, TF_Output output, TF_Tensor **result,
                                     TF_Status *status);
void TF_GraphCopyFunction(TF_Graph *graph, const TF_Function *function, const TF_Function *gradient,
                          TF_Status *status);
int TF_GraphNumFunctions(TF_Graph *graph);
int TF_GraphGetFunctions(TF_Graph *graph, TF_Function **functions, int room, TF_Status *status);

/* Describing operations. */
TF_OperationDescription *TF_NewOperation(TF_Graph *graph, const char *type, const char *name);
void TF_SetDevice(TF_OperationDescription *description, const char *device);
void TF_AddInput(TF_OperationDescription *description, TF_Output input);
void TF_AddInputList(TF_OperationDescription *description, const TF_Output *inputs, int count);
void TF_AddControlInput(TF_OperationDescription *description, TF_Operation *input);
TF_Operation *TF_FinishOperation(TF_OperationDescription *description, TF_Status *status);
void TF_SetAttrInt(TF_OperationDescription *description, const char *attr, int64_t value);
void TF_SetAttrFloat(TF_OperationDescription *description, const char *attr, float value);
void TF_SetAttrBool(TF_OperationDescription *description, const char *attr, unsigned char value);
void TF_SetAttrType(TF_OperationDescription *description, const char *attr, TF_DataType value);
void TF_SetAttrString(TF_OperationDescription *description, const char *attr, const void *text,
                      size_t length);
void TF_SetAttrShape(TF_OperationDescription *description, const char *attr, const int64_t *dims,
                     int rank);
void TF_SetAttrTensor(TF_OperationDescription *description, const char *attr, TF_Tensor *tensor,
                      TF_Status *status);
void TF_SetAttrFuncName(TF_OperationDescription *description, const char *attr, const char *name,
                        size_t length);
void TF_SetAttrIntList(TF_OperationDescription *description, const char *attr,
                       const int64_t *values, int count);
void TF_SetAttrFloatList(TF_OperationDescription *description, const char *attr,
                         const float *values, int count);
void TF_SetAttrBoolList(TF_OperationDescription *description, const char *attr,
                        const unsigned char *values, int count);
void TF_SetAttrTypeList(TF_OperationDescription *description, const char *attr,
                        const TF_DataType *values, int count);
void TF_SetAttrStringList(TF_OperationDescription *description, const char *attr,
                          const void *const *texts, const size_t *lengths, int count);
void TF_SetAttrShapeList(TF_OperationDescription *description, const char *attr,
                         const int64_t *const *dims, const int *ranks, int count);
void TF_SetAttrTensorList(TF_OperationDescription *description, const char *attr,
                          TF_Tensor *const *tensors, int count, TF_Status *status);
void TF_SetAttrPlaceholder(TF_OperationDescription *description, const char *attr,
                           const char *placeholder);
void TF_SetAttrValueProto(TF_OperationDescription *description, const char *attr, const void *proto,
                          size_t bytes, TF_Status *status);
void TF_SetAttrTensorShapeProto(TF_OperationDescription *description, const char *attr,
                                const void *proto, size_t bytes, TF_Status *status);
void TF_SetAttrTensorShapeProtoList(TF_OperationDescription *description, const char *attr,
                                    const void *const *protos, const size_t *lengths, int count,
                                    TF_Status *status);

/* Operations. */
const char *TF_OperationName(TF_Operation *operation);
const char *TF_OperationOpType(TF_Operation *operation);
const char *TF_OperationDevice(TF_Operation *operation);
int TF_OperationNumInputs(TF_Operation *operation);
int TF_OperationNumOutputs(TF_Operation *operation);
TF_DataType TF_OperationInputType(TF_Input input);
TF_DataType TF_OperationOutputType(TF_Output output);
TF_Output TF_OperationInput(TF_Input input);
void TF_OperationAllInputs(TF_Operation *operation, TF_Output *inputs, int room);
int TF_OperationInputListLength(TF_Operation *operation, const char *name, TF_Status *status);
int TF_OperationOutputListLength(TF_Operation *operation, const char *name, TF_Status *status);
int TF_OperationOutputConsumers(TF_Output output, TF_Input *consumers, int room);
int TF_OperationOutputNumConsumers(TF_Output output);
int TF_OperationGetControlInputs(TF_Operation *operation, TF_Operation **inputs, int room);
int TF_OperationNumControlInputs(TF_Operation *operation);
int TF_OperationGetControlOutputs(TF_Operation *operation, TF_Operation **outputs, int room);
int TF_OperationNumControlOutputs(TF_Operation *operation);

/* The attrs of operations. */
TF_AttrMetadata TF_OperationGetAttrMetadata(TF_Operation *operation, const char *attr,
                                            TF_Status *status);
void TF_OperationGetAttrInt(TF_Operation *operation, const char *attr, int64_t *value,
                            TF_Status *status);
void TF_OperationGetAttrIntList(TF_Operation *operation, const char *attr, int64_t *values,
                                int room, TF_Status *status);
void TF_OperationGetAttrFloat(TF_Operation *operation, const char *attr, float *value,
                              TF_Status *status);
void TF_OperationGetAttrFloatList(TF_Operation *operation, const char *attr, float *values,
                                  int room, TF_Status *status);
void TF_OperationGetAttrBool(TF_Operation *operation, const char *attr, unsigned char *value,
                             TF_Status *status);
void TF_OperationGetAttrBoolList(TF_Operation *operation, const char *attr, unsigned char *values,
                                 int room, TF_Status *status);
void TF_OperationGetAttrType(TF_Operation *operation, const char *attr, TF_DataType *value,
                             TF_Status *status);
void TF_OperationGetAttrTypeList(TF_Operation *operation, const char *attr, TF_DataType *values,
                                 int room, TF_Status *status);
void TF_OperationGetAttrTensor(TF_Operation *operation, const char *attr, TF_Tensor **value,
                               TF_Status *status);
void TF_OperationGetAttrTensorList(TF_Operation *operation, const char *attr, TF_Tensor **values,
                                   int room, TF_Status *status);
void TF_OperationGetAttrString(TF_Operation *operation, const char *attr, void *value, size_t room,
                               TF_Status *status);
void TF_OperationGetAttrStringList(TF_Operation *operation, const char *attr, void **texts,
                                   size_t *lengths, int room, void *storage, size_t storage_bytes,
                                   TF_Status *status);
void TF_OperationGetAttrShape(TF_Operation *operation, const char *attr, int64_t *dims, int room,
                              TF_Status *status);
void TF_OperationGetAttrShapeList(TF_Operation *operation, const char *attr, int64_t **dims,
                                  int *ranks, int room, int64_t *storage, int storage_room,
                                  TF_Status *status);
void TF_OperationGetAttrValueProto(TF_Operation *operation, const char *attr, TF_Buffer *result,
                                   TF_Status *status);
void TF_OperationGetAttrTensorShapeProto(TF_Operation *operation, const char *attr,
                                         TF_Buffer *result, TF_Status *status);
void TF_OperationGetAttrTensorShapeProtoList(TF_Operation *operation, const char *attr,
                                             TF_Buffer **results, int room, TF_Status *status);

/* Functions. */
void TF_DeleteFunction(TF_Function *function);
const char *TF_FunctionName(TF_Function *function);
void TF_FunctionSetAttrValueProto(TF_Function *function, const char *attr, const void *proto,
                                  size_t bytes, TF_Status *status);
void TF_FunctionGetAttrValueProto(TF_Function *function, const char *attr, TF_Buffer *result,
                                  TF_Status *status);
void TF_FunctionToFunctionDef(TF_Function *function, TF_Buffer *result, TF_Status *status);
TF_Function *TF_FunctionImportFunctionDef(const void *proto, size_t bytes, TF_Status *status);
TF_Function *TF_GraphToFunction(const TF_Graph *graph, const char *name, unsigned char append_hash,
                                int num_operations, const TF_Operation *const *operations,
                                int num_inputs, const TF_Output *inputs, int num_outputs,
                                const TF_Output *outputs, const char *const *output_names,
                                const TF_FunctionOptions *options, const char *description,
                                TF_Status *status);

/* Loops. */
TF_WhileParams TF_NewWhile(TF_Graph *graph, TF_Output *inputs, int count, TF_Status *status);
void TF_AbortWhile(const TF_WhileParams *loop);
void TF_FinishWhile(const TF_WhileParams *loop, TF_Status *status, TF_Output *outputs);

/* Gradients. */
void TF_AddGradientsWithPrefix(TF_Graph *graph, const char *prefix, TF_Output *targets,
                               int num_targets, TF_Output *sources, int num_sources,
                               TF_Output *seeds, TF_Status *status, TF_Output *results);
void TF_AddGradients(TF_Graph *graph, TF_Output *targets, int num_targets, TF_Output *sources,
                     int num_sources, TF_Output *seeds, TF_Status *status, TF_Output *results);

/* Sessions. */
TF_SessionOptions *TF_NewSessionOptions(void);
void TF_DeleteSessionOptions(TF_SessionOptions *options);
void TF_SetTarget(TF_SessionOptions *options, const char *target);
void TF_SetConfig(TF_SessionOptions *options, const void *proto, size_t bytes, TF_Status *status);
TF_Session *TF_NewSession(TF_Graph *graph, const TF_SessionOptions *options, TF_Status *status);
TF_Session *TF_LoadSessionFromSavedModel(const TF_SessionOptions *options,
                                         const TF_Buffer *run_options, const char *folder,
                                         const char *const *tags, int num_tags, TF_Graph *graph,
                                         TF_Buffer *meta_graph, TF_Status *status);
void TF_CloseSession(TF_Session *session, TF_Status *status);
void TF_DeleteSession(TF_Session *session, TF_Status *status);
TF_DeviceList *TF_SessionListDevices(TF_Session *session, TF_Status *status);
void TF_SessionRun(TF_Session *session, const TF_Buffer *options, const TF_Output *feeds,
                   TF_Tensor *const *values, int num_feeds, const TF_Output *fetches,
                   TF_Tensor **results, int num_fetches, const TF_Operation *const *targets,
                   int num_targets, TF_Buffer *metadata, TF_Status *status);

/* Export. */
void TF_GraphToGraphDef(TF_Graph *graph, TF_Buffer *result, TF_Status *status);
void TF_GraphVersions(TF_Graph *graph, TF_Buffer *result, TF_Status *status);
void TF_OperationToNodeDef(TF_Operation *operation, TF_Buffer *result, TF_Status *status);

/* Options for import. */
TF_ImportGraphDefOptions *TF_NewImportGraphDefOptions(void);
void TF_DeleteImportGraphDefOptions(TF_ImportGraphDefOptions *options);
void TF_ImportGraphDefOptionsSetPrefix(TF_ImportGraphDefOptions *options, const char *prefix);
void TF_ImportGraphDefOptionsSetDefaultDevice(TF_ImportGraphDefOptions *options,
                                              const char *device);
void TF_ImportGraphDefOptionsSetUniquifyNames(TF_ImportGraphDefOptions *options,
                                              unsigned char enable);
void TF_ImportGraphDefOptionsSetUniquifyPrefix(TF_ImportGraphDefOptions *options,
                                               unsigned char enable);
void TF_ImportGraphDefOptionsAddControlDependency(TF_ImportGraphDefOptions *options,
                                                  TF_Operation *operation);
void TF_ImportGraphDefOptionsAddInputMapping(TF_ImportGraphDefOptions *options, const char *name,
                                             int index, TF_Output replacement);
void TF_ImportGraphDefOptionsRemapControlDependency(TF_ImportGraphDefOptions *options,
                                                    const char *name, TF_Operation *replacement);
void TF_ImportGraphDefOptionsAddReturnOutput(TF_ImportGraphDefOptions *options, const char *name,
                                             int index);
void TF_ImportGraphDefOptionsAddReturnOperation(TF_ImportGraphDefOptions *options,
                                                const char *name);
int TF_ImportGraphDefOptionsNumReturnOutputs(const TF_ImportGraphDefOptions *options);
int TF_ImportGraphDefOptionsNumReturnOperations(const TF_ImportGraphDefOptions *options);

/* Import. */
TF_ImportGraphDefResults *TF_GraphImportGraphDefWithResults(TF_Graph *graph,
                                                            const TF_Buffer *buffer,
                                                            const TF_ImportGraphDefOptions *options,
                                                            TF_Status *status);
void TF_GraphImportGraphDef(TF_Graph *graph, const TF_Buffer *buffer,
                            const TF_ImportGraphDefOptions *options, TF_Status *status);
void TF_GraphImportGraphDefWithReturnOutputs(TF_Graph *graph, const TF_Buffer *buffer,
                                             const TF_ImportGraphDefOptions *options,
                                             TF_Output *outputs, int count, TF_Status *status);
void TF_ImportGraphDefResultsReturnOutputs(TF_ImportGraphDefResults *results, int *count,
                                           TF_Output **outputs);
void TF_ImportGraphDefResultsReturnOperations(TF_ImportGraphDefResults *results, int *count,
                                              TF_Operation ***operations);
void TF_ImportGraphDefResultsMissingUnusedInputMappings(TF_ImportGraphDefResults *results,
                                                        int *count, const char ***names,
                                                        int **indices);
void TF_DeleteImportGraphDefResults(TF_ImportGraphDefResults *results);

/* The registry. */
TF_Buffer *TF_GetAllOpList(void);
void TF_GraphGetOpDef(TF_Graph *graph, const char *name, TF_Buffer *result, TF_Status *status);
TF_ApiDefMap *TF_NewApiDefMap(TF_Buffer *op_list, TF_Status *status);
void TF_DeleteApiDefMap(TF_ApiDefMap *map);
void TF_ApiDefMapPut(TF_ApiDefMap *map, const char *text, size_t length, TF_Status *status);
TF_Buffer *TF_ApiDefMapGet(TF_ApiDefMap *map, const char *name, size_t length, TF_Status *status);
TF_Library *TF_LoadLibrary(const char *path, TF_Status *status);
TF_Buffer TF_GetOpList(TF_Library *library);
void TF_DeleteLibraryHandle(TF_Library *library);
TF_OpDefinitionBuilder *TF_NewOpDefinitionBuilder(const char *name);
void TF_DeleteOpDefinitionBuilder(TF_OpDefinitionBuilder *builder);
void TF_OpDefinitionBuilderAddInput(TF_OpDefinitionBuilder *builder, const char *spec);
void TF_OpDefinitionBuilderAddOutput(TF_OpDefinitionBuilder *builder, const char *spec);
void TF_OpDefinitionBuilderAddAttr(TF_OpDefinitionBuilder *builder, const char *spec);
void TF_RegisterOpDefinition(TF_OpDefinitionBuilder *builder, TF_Status *status);
void TF_OpDefinitionBuilderSetIsAggregate(TF_OpDefinitionBuilder *builder, bool is_aggregate);
void TF_OpDefinitionBuilderSetIsCommutative(TF_OpDefinitionBuilder *builder, bool is_commutative);
void TF_OpDefinitionBuilderSetShapeInferenceFunction(
    TF_OpDefinitionBuilder *builder,
    void (*function)(TF_ShapeInferenceContext *context, TF_Status *status));
void TF_ShapeInferenceContextSetUnknownShape(TF_ShapeInferenceContext *context, TF_Status *status);

/* Out of scope. */
void TF_SessionPRunSetup(TF_Session *session, const TF_Output *feeds, int num_feeds,
                         const TF_Output *fetches, int num_fetches,
                         const TF_Operation *const *targets, int num_targets, const char **handle,
                         TF_Status *status);
void TF_SessionPRun(TF_Session *session, const char *handle, const TF_Output *feeds,
                    TF_Tensor *const *values, int num_feeds, const TF_Output *fetches,
                    TF_Tensor **results, int num_fetches, const TF_Operation *const *targets,
                    int num_targets, TF_Status *status);
void TF_DeletePRunHandle(const char *handle);
TF_Library *TF_LoadPluggableDeviceLibrary(const char *path, TF_Status *status);
void TF_DeletePluggableDeviceLibraryHandle(TF_Library *library);
TF_Buffer *TF_GetAllRegisteredKernels(TF_Status *status);
TF_Buffer *TF_GetRegisteredKernelsForOp(const char *name, TF_Status *status);

#endif
