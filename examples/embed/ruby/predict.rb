# frozen_string_literal: true

# Loads a line that a C program trained, and prints its values at 0, 1 and 10.
#
#     ruby predict.rb line.safetensors
require_relative 'rawops'

abort 'usage: predict.rb FILE.safetensors' unless ARGV.size == 1

w, b = RawOps.load(ARGV.first).fetch_values('w', 'b').map { RawOps::Variable.new(_1) }
puts "predictions: #{(w * [0, 1, 10] + b).value.map { _1.round(2) }.join(' ')}"
