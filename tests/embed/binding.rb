# frozen_string_literal: true

# Tests the Ruby binding of examples/embed.
require_relative '../../examples/embed/ruby/rawops'
include RawOps

def expect(wanted, found)
  raise "expected #{wanted.inspect}, but got #{found.inspect}" unless wanted == found
end

def failure
  yield
  raise 'it did not fail'
rescue Error, ArgumentError => e
  e
end

def resident_megabytes = File.read('/proc/self/status')[/VmRSS:\s*(\d+)/, 1].to_i / 1024

v = Variable.new([1.0, 2.0])
expect [2.5, 3.5], v.assign_add([2, 2]).assign_sub([0.5, 0.5]).value
v.value = [4, 8]
expect [-15, -63], (1 - v**2).value
expect [-1, -3], (-v / 2 + 1).value

late = Variable.new(dtype: :int64)
expect false, late.initialized?
expect 9, failure { late.value }.code
late.value = 2**40
expect [true, 2**40], [late.initialized?, late.value]

expect [[5.0]], Ops.mat_mul([[1.0, 2.0]], [[1, 2.0]], transpose_b: true).value
expect [4, 8, 1], Ops.concat_v2([v, [1]], 0).value
expect [[7, 9], [0, 1, 0]], Ops.unique([7, 9, 7]).map(&:value)
expect [false, true], Ops.greater(v, 5).value
expect [], Tensor.from([]).value

expect 3, failure { v.assign_add([1, 2, 3]) }.code
expect ArgumentError, failure { late.assign_add(0.5) }.class
expect [4, 8], v.value

# Without the collector's help, these would hold 400 MB.
before = resident_megabytes
100.times do |i|
  Ops.fill([1 << 20], 1.0)
  GC.start if (i % 10).zero?
end
expect true, resident_megabytes - before < 150

GC.stress = true
expect [9, 17], (v * 2 + 1).value
GC.stress = false
