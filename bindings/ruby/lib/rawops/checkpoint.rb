# frozen_string_literal: true

module Rawops
  # Tensors by name, in a safetensors file or in TensorFlow's checkpoint format.
  module Checkpoint
    FORMATS = { safetensors: Native::SAFETENSORS, tensorflow: Native::TENSOR_BUNDLE }.freeze
    private_constant :FORMATS

    class << self
      # Saves a hash of variables and values, as of one moment. A crash leaves the old file or the
      # new one. With `format: :tensorflow`, the path is the prefix of the files.
      def save(path, values, format: :safetensors)
        number = FORMATS.fetch(format) do
          raise ArgumentError, "the format is one of #{FORMATS.keys}, not #{format.inspect}"
        end
        tensors = values.values.map { _1.is_a?(Resource) ? _1 : Tensor.convert(_1) }

        Native.ro_save(EAGER, File.path(path), number, Native::Pointers.to_strings(values.keys),
                       Native::Pointers.new(tensors), values.size)
      end

      # A hash of all the tensors.
      def load(path)
        opening(path) do |file|
          Array.new(Native.ro_checkpoint_count(file)) { Native.ro_checkpoint_name(file, _1) }
               .to_h { [_1, Tensor.wrap(Native.ro_checkpoint_read(EAGER, file, _1))] }
        end
      end

      # Assigns a hash of variables the tensors of their names, all or none.
      def restore(path, variables)
        opening(path) do |file|
          Native.ro_checkpoint_restore(EAGER, file, Native::Pointers.to_strings(variables.keys),
                                       Native::Pointers.new(variables.values), variables.size, 1)
        end
      end

      private

      def opening(path)
        file = Native.ro_checkpoint_open(File.path(path))
        yield file
      ensure
        file&.free
      end
    end
  end
end
