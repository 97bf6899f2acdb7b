-- Variables from LuaJIT, whose FFI reads the header itself.
--
--     luajit variables.lua PREFIX/include/rawops.h PREFIX/lib/librawops.so.0
local ffi = require("ffi")

assert(#arg == 2, "usage: variables.lua HEADER LIBRARY")
local header = assert(io.open(arg[1])):read("*a")
ffi.cdef((header:gsub("\n#ifdef .-\n#endif", ""):gsub("\n#[^\n]*", "")))
local ro = ffi.load(arg[2])

local function check(failed)
  if failed then error(ffi.string(ro.ro_error_message()), 0) end
end

-- Lua's collector releases the handle.
local function own(handle)
  check(handle == nil)
  return ffi.gc(handle, ro.ro_release)
end

local context = own(ro.ro_context_new())

local function vector(numbers)
  local dims, data = ffi.new("int64_t[1]", #numbers), ffi.new("double[?]", #numbers, numbers)
  return own(ro.ro_tensor_from_data(ro.RO_FLOAT64, dims, 1, data, ffi.sizeof(data)))
end

local function operator(op_name)
  local call = own(ro.ro_call_new(op_name))
  return function(x, y) return own(ro.ro_operate(context, call, x, y)) end
end

local function to_text(tensor)
  if ro.ro_tensor_dtype(tensor) == ro.RO_RESOURCE then tensor = own(ro.ro_variable_read(tensor)) end

  local numbers, number = {}, ffi.new("double[1]")
  for i = 1, tonumber(ro.ro_tensor_size(tensor)) do
    check(ro.ro_tensor_get_float(tensor, i - 1, number) ~= ro.RO_OK)
    numbers[i] = number[0]
  end
  return table.concat(numbers, " ")
end

local methods = {}

function methods.assign_add(variable, numbers)
  check(ro.ro_variable_assign_add(context, variable, vector(numbers)) ~= ro.RO_OK)
end

ffi.metatype("ro_tensor", {
  __index = methods,
  __add = operator("AddV2"),
  __mul = operator("Mul"),
  __tostring = to_text,
})

local function variable(numbers)
  local handle = own(ro.ro_variable_new(context, ro.RO_FLOAT64, nil))
  check(ro.ro_variable_assign(context, handle, vector(numbers), 1) ~= ro.RO_OK)
  return handle
end

local v = variable({ 1, 2, 3 })
v:assign_add({ 1, 1, 1 })
print("v * v + v: " .. tostring(v * v + v))
print("refused: " .. select(2, pcall(v.assign_add, v, { 1, 1 })))
