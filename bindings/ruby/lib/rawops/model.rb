# frozen_string_literal: true

require 'set'

module Rawops
  # A SavedModel of TensorFlow, Keras or rawops, with its variables and tables.
  #
  #   model = Model.load('my_model')
  #   model.call('serving_default', x: [4.0])['y'].to_a
  class Model
    # `inputs` and `outputs` are hashes of Specs.
    Signature = Struct.new(:inputs, :outputs)

    # A shape has nil for a dimension that is open, and is nil if the rank is.
    Spec = Struct.new(:dtype, :shape)

    # A hash of Signatures by name, and a hash of Variables by name.
    attr_reader :signatures, :variables

    attr_reader :to_ptr

    # `tags` picks among several graphs. By default it is the only one, or else "serve".
    def self.load(path, tags: nil)
      new(Native.ro_model_load(File.path(path), tags && Array(tags).join(',')))
    end
    private_class_method :new

    def initialize(handle)
      @to_ptr = handle
      @signatures = list_signatures.freeze
      @variables = list_variables.freeze
      @variables.each_value(&:shape) # Each read tells the collector of its size.
    end

    def inspect = "#<#{self.class} #{Native.ro_model_folder(self)} #{signatures.keys}>"

    def trainable_variables = variables.values.select(&:trainable?)

    # A variable by its name, its key in the checkpoint, or a path such as "layers/0/kernel".
    def variable(name)
      id = Native.ro_resource_id(Native.ro_model_variable(self, name.to_s))
      (@by_id ||= variables.values.to_h { [Native.ro_resource_id(_1), _1] }).fetch(id)
    end

    # Runs a signature now, and gives a hash of tensors. The default is the only signature, or else
    # "serving_default". A Tape records the call, and watches the trainable variables.
    def call(signature = nil, inputs = {}, **keywords)
      name = signature_name(signature)
      inputs = convert(inputs.merge(keywords), signatures[name].inputs)
      trainable_variables.each { Tape.notice(_1) } if Tape.recording.any?

      keys = signatures[name].outputs.keys
      keys.zip(run(name, inputs, keys.size)).to_h
    end

    # Saves it with the values that it has now. A crash leaves the old model or the new one.
    def save(path) = tap { Native.ro_model_save(self, File.path(path)) }

    private

    def list_signatures
      Native.ro_model_num_signatures(self).times.to_h do |index|
        name = Native.ro_model_signature_name(self, index)
        [name, Signature.new(specs(name, Native::INPUTS), specs(name, Native::OUTPUTS)).freeze]
      end
    end

    def specs(signature, part)
      Native.ro_signature_count(self, signature, part).times.to_h do |index|
        port = [self, signature, part, index]
        dtype = Dtype::NAMES[Native.ro_signature_dtype(*port)]
        shape = Native.shape { |*room| Native.ro_signature_shape(*port, *room) }
        [Native.ro_signature_key(*port), Spec.new(dtype, shape).freeze]
      end.freeze
    end

    def list_variables
      trainable = Tensor.wrap(Native.ro_model_trainable_names(self)).to_a.to_set

      Native.ro_model_num_variables(self).times.to_h do |index|
        name = Native.ro_model_variable_name(self, index)
        handle = Native.ro_model_variable(self, name)
        [name, Variable.wrap(handle, name:, trainable: trainable.include?(name))]
      end
    end

    def signature_name(name)
      name = name&.to_s || (signatures.one? ? signatures.keys.first : 'serving_default')
      name.tap { Native.count(Native.ro_signature_count(self, name, Native::INPUTS)) }
    end

    def convert(inputs, specs)
      inputs.to_h { |key, value| [key, Tensor.convert_now(value, specs[key.to_s]&.dtype)] }
    end

    def run(name, inputs, count)
      Tensor.collect(count) do |outputs|
        Native.ro_model_call(self, name, Native::Pointers.to_strings(inputs.keys),
                             Native::Pointers.new(inputs.values), inputs.size, nil, outputs, count)
      end
    end
  end
end
