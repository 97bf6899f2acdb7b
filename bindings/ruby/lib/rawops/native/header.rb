# frozen_string_literal: true

module Rawops
  module Native
    # The declarations of rawops.h, in the terms of the ffi gem.
    module Header
      PATH = File.expand_path('../../../../../native/include/rawops.h', __dir__)
      CODE = File.read(PATH, encoding: 'UTF-8').gsub(%r{/\*.*?\*/|^#[^\n]*|^typedef[^;]*;}m, '')

      # `result` is a type of C, and `parameters` are those of ffi.
      Function = Struct.new(:result, :name, :parameters)

      class << self
        def constants_by_name = CODE.scan(/\bRO_(\w+) = (-?\d+)/).to_h.transform_values(&:to_i)

        def functions
          CODE.scan(/^(\w[\w *]*?) ?\b(ro_\w+)\(([^;]*)\);/).map do |result, name, parameters|
            types = parameters.split(/,\s*/).map { type_of(_1) }
            Function.new(result, name.to_sym, types - [:void])
          end
        end

        def type_of(declaration)
          case declaration
          when /\Aconst char \*(?!text\z)\w*\z/ then :string # A `text` comes with its length.
          when /\*|\Aro_\w+_fn / then :pointer
          when /\Aro_/ then :int32
          else declaration[/\w+/].delete_suffix('_t').to_sym
          end
        end
      end
    end
  end
end
