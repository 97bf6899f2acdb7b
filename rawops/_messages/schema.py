"""The names and numbers that TensorFlow gives the fields of its messages.

A field is `NUMBER NAME TYPE`, then `@GROUP` if it excludes the others of that group. `[T]` is a
list and `{K:V}` a map. A message that TensorFlow nests in another stands alone here.
"""

_MODELS = """
SavedModel: 1 saved_model_schema_version int64, 2 meta_graphs [MetaGraphDef]
MetaGraphDef: 1 meta_info_def MetaInfoDef, 2 graph_def GraphDef, 3 saver_def SaverDef,
    4 collection_def {string:CollectionDef}, 5 signature_def {string:SignatureDef},
    6 asset_file_def [AssetFileDef], 7 object_graph_def SavedObjectGraph
MetaInfoDef: 1 meta_graph_version string, 2 stripped_op_list OpList, 3 any_info Any,
    4 tags [string], 5 tensorflow_version string, 6 tensorflow_git_version string,
    7 stripped_default_attrs bool, 8 function_aliases {string:string}
SaverDef: 1 filename_tensor_name string, 2 save_tensor_name string, 3 restore_op_name string,
    4 max_to_keep int32, 5 sharded bool, 6 keep_checkpoint_every_n_hours float,
    7 version CheckpointFormatVersion
AssetFileDef: 1 tensor_info TensorInfo, 2 filename string
SignatureDef: 1 inputs {string:TensorInfo}, 2 outputs {string:TensorInfo}, 3 method_name string,
    4 defaults {string:TensorProto}
TensorInfo: 1 name string @encoding, 2 dtype DataType, 3 tensor_shape TensorShapeProto,
    4 coo_sparse CooSparse @encoding, 5 composite_tensor CompositeTensor @encoding
CooSparse: 1 values_tensor_name string, 2 indices_tensor_name string,
    3 dense_shape_tensor_name string
CompositeTensor: 1 type_spec TypeSpecProto, 2 components [TensorInfo]
CollectionDef: 1 node_list NodeList @kind, 2 bytes_list BytesList @kind,
    3 int64_list Int64List @kind, 4 float_list FloatList @kind, 5 any_list AnyList @kind
NodeList: 1 value [string]
BytesList: 1 value [bytes]
Int64List: 1 value [int64]
FloatList: 1 value [float]
AnyList: 1 value [Any]
Any: 1 type_url string, 2 value bytes
VariableDef: 1 variable_name string, 2 initializer_name string, 3 snapshot_name string,
    4 save_slice_info_def SaveSliceInfoDef, 5 is_resource bool, 6 initial_value_name string,
    7 trainable bool, 8 synchronization VariableSynchronization, 9 aggregation VariableAggregation
SaveSliceInfoDef: 1 full_name string, 2 full_shape [int64], 3 var_offset [int64],
    4 var_shape [int64]
"""

_OBJECTS = """
SavedObjectGraph: 1 nodes [SavedObject], 2 concrete_functions {string:SavedConcreteFunction}
SavedObject: 1 children [ObjectReference], 3 slot_variables [SlotVariableReference],
    4 user_object SavedUserObject @kind, 5 asset SavedAsset @kind, 6 function SavedFunction @kind,
    7 variable SavedVariable @kind, 8 bare_concrete_function SavedBareConcreteFunction @kind,
    9 constant SavedConstant @kind, 10 resource SavedResource @kind,
    11 saveable_objects {string:SaveableObject}, 12 captured_tensor CapturedTensor @kind,
    13 registered_name string, 14 serialized_user_proto Any, 15 dependencies [ObjectReference],
    16 registered_saver string
ObjectReference: 1 node_id int32, 2 local_name string
SlotVariableReference: 1 original_variable_node_id int32, 2 slot_name string,
    3 slot_variable_node_id int32
SavedUserObject: 1 identifier string, 2 version VersionDef, 3 metadata string
SavedAsset: 1 asset_file_def_index int32
SavedFunction: 1 concrete_functions [string], 2 function_spec FunctionSpec
SavedConcreteFunction: 2 bound_inputs [int32], 3 canonicalized_input_signature StructuredValue,
    4 output_signature StructuredValue
SavedBareConcreteFunction: 1 concrete_function_name string, 2 argument_keywords [string],
    3 allowed_positional_arguments int64, 4 function_spec FunctionSpec
FunctionSpec: 1 fullargspec StructuredValue, 2 is_method bool, 5 input_signature StructuredValue,
    6 jit_compile JitCompile
SavedVariable: 1 dtype DataType, 2 shape TensorShapeProto, 3 trainable bool,
    4 synchronization VariableSynchronization, 5 aggregation VariableAggregation, 6 name string,
    7 device string, 8 experimental_distributed_variable_components [SavedVariable]
SavedConstant: 1 operation string
SavedResource: 1 device string
SaveableObject: 2 save_function int32, 3 restore_function int32
CapturedTensor: 1 name string, 2 concrete_function string
"""

_STRUCTURES = """
StructuredValue: 1 none_value NoneValue @kind, 11 float64_value double @kind,
    12 int64_value sint64 @kind, 13 string_value string @kind, 14 bool_value bool @kind,
    31 tensor_shape_value TensorShapeProto @kind, 32 tensor_dtype_value DataType @kind,
    33 tensor_spec_value TensorSpecProto @kind, 34 type_spec_value TypeSpecProto @kind,
    35 bounded_tensor_spec_value BoundedTensorSpecProto @kind, 51 list_value ListValue @kind,
    52 tuple_value TupleValue @kind, 53 dict_value DictValue @kind,
    54 named_tuple_value NamedTupleValue @kind, 55 tensor_value TensorProto @kind,
    56 numpy_value TensorProto @kind
NoneValue:
ListValue: 1 values [StructuredValue]
TupleValue: 1 values [StructuredValue]
DictValue: 1 fields {string:StructuredValue}
NamedTupleValue: 1 name string, 2 values [PairValue]
PairValue: 1 key string, 2 value StructuredValue
TensorSpecProto: 1 name string, 2 shape TensorShapeProto, 3 dtype DataType
BoundedTensorSpecProto: 1 name string, 2 shape TensorShapeProto, 3 dtype DataType,
    4 minimum TensorProto, 5 maximum TensorProto
TypeSpecProto: 1 type_spec_class TypeSpecClass, 2 type_state StructuredValue,
    3 type_spec_class_name string, 4 num_flat_components int32
"""

_TENSORS = """
TensorProto: 1 dtype DataType, 2 tensor_shape TensorShapeProto, 3 version_number int32,
    4 tensor_content bytes, 5 float_val [float], 6 double_val [double], 7 int_val [int32],
    8 string_val [bytes], 9 scomplex_val [float], 10 int64_val [int64], 11 bool_val [bool],
    12 dcomplex_val [double], 13 half_val [int32], 14 resource_handle_val [ResourceHandleProto],
    15 variant_val [VariantTensorDataProto], 16 uint32_val [uint32], 17 uint64_val [uint64],
    18 float8_val bytes
TensorShapeProto: 2 dim [Dim], 3 unknown_rank bool
Dim: 1 size int64, 2 name string
ResourceHandleProto: 1 device string, 2 container string, 3 name string, 4 hash_code uint64,
    5 maybe_type_name string, 6 dtypes_and_shapes [DtypeAndShape]
DtypeAndShape: 1 dtype DataType, 2 shape TensorShapeProto
VariantTensorDataProto: 1 type_name string, 2 metadata bytes, 3 tensors [TensorProto]
"""

_GRAPHS = """
GraphDef: 1 node [NodeDef], 2 library FunctionDefLibrary, 3 version int32, 4 versions VersionDef,
    5 debug_info GraphDebugInfo
OpList: 1 op [OpDef]
NodeDef: 1 name string, 2 op string, 3 input [string], 4 device string, 5 attr {string:AttrValue},
    6 experimental_debug_info ExperimentalDebugInfo, 7 experimental_type FullTypeDef
FunctionDefLibrary: 1 function [FunctionDef], 2 gradient [GradientDef],
    3 registered_gradients [RegisteredGradient]
VersionDef: 1 producer int32, 2 min_consumer int32, 3 bad_consumers [int32]
GraphDebugInfo: 1 files [string], 2 traces {string:StackTrace},
    4 frames_by_id {fixed64:FileLineCol}, 5 name_to_trace_id {string:fixed64},
    6 traces_by_id {fixed64:StackTrace}
OpDef: 1 name string, 2 input_arg [ArgDef], 3 output_arg [ArgDef], 4 attr [AttrDef],
    5 summary string, 6 description string, 8 deprecation OpDeprecation, 16 is_aggregate bool,
    17 is_stateful bool, 18 is_commutative bool, 19 allows_uninitialized_input bool,
    20 control_output [string], 21 is_distributed_communication bool
AttrValue: 1 list AttrList @value, 2 s bytes @value, 3 i int64 @value, 4 f float @value,
    5 b bool @value, 6 type DataType @value, 7 shape TensorShapeProto @value,
    8 tensor TensorProto @value, 9 placeholder string @value, 10 func NameAttrList @value
ExperimentalDebugInfo: 1 original_node_names [string], 2 original_func_names [string]
FullTypeDef: 1 type_id FullTypeId, 2 args [FullTypeDef], 3 s string @attr, 4 i int64 @attr
FunctionDef: 1 signature OpDef, 3 node_def [NodeDef], 4 ret {string:string},
    5 attr {string:AttrValue}, 6 control_ret {string:string}, 7 arg_attr {uint32:ArgAttrs},
    8 resource_arg_unique_id {uint32:uint32}
GradientDef: 1 function_name string, 2 gradient_func string
RegisteredGradient: 1 gradient_func string, 2 registered_op_type string
StackTrace: 1 file_line_cols [FileLineCol], 2 frame_id [fixed64]
FileLineCol: 1 file_index int32, 2 line int32, 3 col int32, 4 func string, 5 code string
ArgDef: 1 name string, 2 description string, 3 type DataType, 4 type_attr string,
    5 number_attr string, 6 type_list_attr string, 7 handle_data [DtypeAndShape], 16 is_ref bool,
    17 experimental_full_type FullTypeDef
AttrDef: 1 name string, 2 type string, 3 default_value AttrValue, 4 description string,
    5 has_minimum bool, 6 minimum int64, 7 allowed_values AttrValue
OpDeprecation: 1 version int32, 2 explanation string
AttrList: 2 s [bytes], 3 i [int64], 4 f [float], 5 b [bool], 6 type [DataType],
    7 shape [TensorShapeProto], 8 tensor [TensorProto], 9 func [NameAttrList]
NameAttrList: 1 name string, 2 attr {string:AttrValue}
ArgAttrs: 1 attr {string:AttrValue}
"""

_ENUMS = """
VariableSynchronization: VARIABLE_SYNCHRONIZATION_AUTO=0, VARIABLE_SYNCHRONIZATION_NONE=1,
    VARIABLE_SYNCHRONIZATION_ON_WRITE=2, VARIABLE_SYNCHRONIZATION_ON_READ=3
VariableAggregation: VARIABLE_AGGREGATION_NONE=0, VARIABLE_AGGREGATION_SUM=1,
    VARIABLE_AGGREGATION_MEAN=2, VARIABLE_AGGREGATION_ONLY_FIRST_REPLICA=3
CheckpointFormatVersion: LEGACY=0, V1=1, V2=2
DataType: DT_INVALID=0, DT_FLOAT=1, DT_DOUBLE=2, DT_INT32=3, DT_UINT8=4, DT_INT16=5, DT_INT8=6,
    DT_STRING=7, DT_COMPLEX64=8, DT_INT64=9, DT_BOOL=10, DT_QINT8=11, DT_QUINT8=12, DT_QINT32=13,
    DT_BFLOAT16=14, DT_QINT16=15, DT_QUINT16=16, DT_UINT16=17, DT_COMPLEX128=18, DT_HALF=19,
    DT_RESOURCE=20, DT_VARIANT=21, DT_UINT32=22, DT_UINT64=23, DT_FLOAT8_E5M2=24,
    DT_FLOAT8_E4M3FN=25, DT_FLOAT8_E4M3FNUZ=26, DT_FLOAT8_E4M3B11FNUZ=27, DT_FLOAT8_E5M2FNUZ=28,
    DT_INT4=29, DT_UINT4=30, DT_INT2=31, DT_UINT2=32, DT_FLOAT4_E2M1FN=33
FullTypeId: TFT_UNSET=0, TFT_VAR=1, TFT_ANY=2, TFT_PRODUCT=3, TFT_NAMED=4, TFT_FOR_EACH=20,
    TFT_CALLABLE=100, TFT_TENSOR=1000, TFT_ARRAY=1001, TFT_OPTIONAL=1002, TFT_LITERAL=1003,
    TFT_ENCODED=1004, TFT_SHAPE_TENSOR=1005, TFT_BOOL=200, TFT_UINT8=201, TFT_UINT16=202,
    TFT_UINT32=203, TFT_UINT64=204, TFT_INT8=205, TFT_INT16=206, TFT_INT32=207, TFT_INT64=208,
    TFT_HALF=209, TFT_FLOAT=210, TFT_DOUBLE=211, TFT_BFLOAT16=215, TFT_COMPLEX64=212,
    TFT_COMPLEX128=213, TFT_STRING=214, TFT_DATASET=10102, TFT_RAGGED=10103, TFT_ITERATOR=10104,
    TFT_MUTEX_LOCK=10202, TFT_LEGACY_VARIANT=10203
TypeSpecClass: UNKNOWN=0, SPARSE_TENSOR_SPEC=1, INDEXED_SLICES_SPEC=2, RAGGED_TENSOR_SPEC=3,
    TENSOR_ARRAY_SPEC=4, DATA_DATASET_SPEC=5, DATA_ITERATOR_SPEC=6, OPTIONAL_SPEC=7,
    PER_REPLICA_SPEC=8, VARIABLE_SPEC=9, ROW_PARTITION_SPEC=10, REGISTERED_TYPE_SPEC=12,
    EXTENSION_TYPE_SPEC=13
JitCompile: DEFAULT=0, ON=1, OFF=2
"""


def _entries(text: str) -> dict[str, list[str]]:
    lines = (line.partition(":") for line in text.replace("\n ", " ").strip().splitlines())
    return {name: rest.split(",") if rest else [] for name, _, rest in lines}


def _values(items: list[str]) -> dict[str, int]:
    return {name.strip(): int(number) for name, number in (item.split("=") for item in items)}


MESSAGES = _entries("\n".join(map(str.strip, (_MODELS, _OBJECTS, _STRUCTURES, _TENSORS, _GRAPHS))))
ENUMS = {name: _values(items) for name, items in _entries(_ENUMS).items()}
ENUMS["DataType"] |= {f"{name}_REF": 100 + n for name, n in ENUMS["DataType"].items() if n}

# These are declared inside the message that uses them, whose class has their values.
INNER_ENUMS = {"CheckpointFormatVersion", "TypeSpecClass", "JitCompile"}
