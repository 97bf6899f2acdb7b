# frozen_string_literal: true

# Loads a line that a C program trained, and prints its values at 0, 1 and 10. It needs the gem.
#
#     ruby predict.rb line.safetensors
require 'rawops'

abort 'usage: predict.rb FILE.safetensors' unless ARGV.size == 1

w, b = Rawops::Checkpoint.load(ARGV.first).fetch_values('w', 'b')
puts "predictions: #{(w * [0, 1, 10] + b).to_a.map { _1.round(2) }.join(' ')}"
