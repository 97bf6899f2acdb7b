# frozen_string_literal: true

require_relative 'rawops/version'
require_relative 'rawops/errors'
require_relative 'rawops/native'
require_relative 'rawops/dtype'
require_relative 'rawops/packing'
require_relative 'rawops/subscripts'
require_relative 'rawops/operators'
require_relative 'rawops/tensor'
require_relative 'rawops/execution_context'
require_relative 'rawops/graph'
require_relative 'rawops/operation'
require_relative 'rawops/session'
require_relative 'rawops/op'
require_relative 'rawops/raw_ops'
require_relative 'rawops/indexed_slices'
require_relative 'rawops/resource'
require_relative 'rawops/variable'
require_relative 'rawops/keyed_variable'
require_relative 'rawops/tape'
require_relative 'rawops/transaction'
require_relative 'rawops/store'
require_relative 'rawops/checkpoint'
require_relative 'rawops/model'

# TensorFlow's variables, raw ops, graphs, gradients and SavedModels, on a small C library.
module Rawops
  private_constant :Native, :Dtype, :Packing, :Subscripts, :Op, :Resource
end
