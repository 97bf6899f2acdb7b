# Uses a variable eagerly, and trains one in a graph, through the library that ARGV[0] names.
require "ffi"

module TF
  extend FFI::Library
  ffi_lib ARGV.fetch(0)

  class Output < FFI::Struct
    layout :operation, :pointer, :index, :int
  end

  P = :pointer
  {
    TF_NewStatus: [[], P], TF_GetCode: [[P], :int], TF_Message: [[P], :string],
    TF_AllocateTensor: [[:int, P, :int, :size_t], P], TF_TensorData: [[P], P],
    TFE_NewContextOptions: [[], P], TFE_NewContext: [[P, P], P],
    TFE_NewTensorHandle: [[P, P], P], TFE_TensorHandleResolve: [[P, P], P],
    TFE_NewOp: [[P, :string, P], P], TFE_OpAddInput: [[P, P, P], :void],
    TFE_OpSetAttrType: [[P, :string, :int], :void],
    TFE_OpSetAttrShape: [[P, :string, P, :int, P], :void], TFE_Execute: [[P, P, P, P], :void],
    TF_NewGraph: [[], P], TF_NewOperation: [[P, :string, :string], P],
    TF_AddInput: [[P, Output.by_value], :void], TF_SetAttrType: [[P, :string, :int], :void],
    TF_SetAttrShape: [[P, :string, P, :int], :void], TF_SetAttrTensor: [[P, :string, P, P], :void],
    TF_FinishOperation: [[P, P], P], TF_AddGradients: [[P, P, :int, P, :int, P, P, P], :void],
    TF_NewSessionOptions: [[], P], TF_NewSession: [[P, P, P], P],
    TF_SessionRun: [[P, P, P, P, :int, P, P, :int, P, :int, P, P], :void]
  }.each { |name, (arguments, result)| attach_function name, arguments, result }
end

FLOAT = 1
STATUS = TF.TF_NewStatus
CONTEXT = TF.TFE_NewContext(TF.TFE_NewContextOptions, STATUS)
GRAPH = TF.TF_NewGraph

def checked(result)
  raise TF.TF_Message(STATUS) unless TF.TF_GetCode(STATUS).zero?

  result
end

def scalar(number)
  TF.TF_AllocateTensor(FLOAT, nil, 0, 4).tap { |tensor| TF.TF_TensorData(tensor).write_float(number) }
end

def handle(number) = checked(TF.TFE_NewTensorHandle(scalar(number), STATUS))
def number(tensor) = TF.TF_TensorData(tensor).read_float.round(4)

def execute(type, *inputs)
  op = checked(TF.TFE_NewOp(CONTEXT, type, STATUS))
  inputs.each { |input| checked(TF.TFE_OpAddInput(op, input, STATUS)) }
  TF.TFE_OpSetAttrType(op, "dtype", FLOAT)
  yield op if block_given?

  output = FFI::MemoryPointer.new(:pointer)
  checked(TF.TFE_Execute(op, output, FFI::MemoryPointer.new(:int).write_int(1), STATUS))
  output.read_pointer
end

def node(type, name, *inputs)
  description = TF.TF_NewOperation(GRAPH, type, name)
  inputs.each { |input| TF.TF_AddInput(description, input) }
  TF.TF_SetAttrType(description, "dtype", FLOAT) if type.match?(/Const|VarHandle|Read/)
  yield description if block_given?
  TF::Output.new.tap { |it| it[:operation] = checked(TF.TF_FinishOperation(description, STATUS)) }
end

def constant(name, value)
  node("Const", name) { |it| TF.TF_SetAttrTensor(it, "value", scalar(value), STATUS) }
end

def run(session, fetch: nil, target: nil)
  result = FFI::MemoryPointer.new(:pointer)
  targets = target && FFI::MemoryPointer.new(:pointer).write_pointer(target[:operation])
  checked(TF.TF_SessionRun(session, nil, nil, nil, 0, fetch, result, fetch ? 1 : 0,
                           targets, target ? 1 : 0, nil, STATUS))
  result.read_pointer
end

v = execute("VarHandleOp") { |op| TF.TFE_OpSetAttrShape(op, "shape", nil, 0, STATUS) }
execute("AssignVariableOp", v, handle(1.5))
execute("AssignAddVariableOp", v, handle(4))
execute("AssignSubVariableOp", v, handle(0.25))
puts "eager #{number(TF.TFE_TensorHandleResolve(execute("ReadVariableOp", v), STATUS))}"

w = node("VarHandleOp", "w") { |it| TF.TF_SetAttrShape(it, "shape", nil, 0) }
value = node("ReadVariableOp", "value", w)
loss = node("SquaredDifference", "loss", value, constant("goal", 3))
gradient = TF::Output.new
checked(TF.TF_AddGradients(GRAPH, loss, 1, w, 1, nil, STATUS, gradient))
step = node("ResourceApplyGradientDescent", "step", w, constant("rate", 0.25), gradient)

session = checked(TF.TF_NewSession(GRAPH, TF.TF_NewSessionOptions, STATUS))
run(session, target: node("AssignVariableOp", "start", w, constant("zero", 0)))
30.times { run(session, target: step) }
puts "trained #{number(run(session, fetch: value))}"
