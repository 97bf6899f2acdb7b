# frozen_string_literal: true

module Rawops
  # A folder whose variables all processes share, in any language. A process that is killed leaves
  # each update and each transaction whole or absent.
  #
  #   Store.open('state') { |store| store.variable('runs', 0).assign_add(1) }
  class Store
    include Enumerable

    attr_reader :path, :to_ptr

    # With a block, it closes the store afterwards and gives the block's result.
    def self.open(path, **options)
      store = new(path, **options)
      return store unless block_given?

      begin
        yield store
      ensure
        store.close
      end
    end

    # Makes the folder if it is absent. A wait for another process fails after `timeout` seconds.
    def initialize(path, read_only: false, timeout: nil)
      @path = File.path(path)
      @to_ptr = Native.ro_store_open(@path, read_only ? Native::STORE_READ_ONLY : 0,
                                     Native.seconds(timeout))
    end

    def names = Tensor.wrap(Native.ro_store_names(self)).to_a
    def key?(name) = names.include?(name.to_s)
    alias include? key?
    alias member? key?

    def inspect = "#<#{self.class} #{path}>"

    # The Variable or KeyedVariable of a name. If there is none, it is made with `initial_value`.
    def variable(name, initial_value = nil, dtype: nil, trainable: true)
      initial = Tensor.convert_now(initial_value, dtype) unless initial_value.nil?
      check_dtype(name, initial, dtype)

      handle = Native.ro_store_variable(self, name.to_s, initial)
      kind = Native.ro_variable_dtype(handle) == Native::NO_DTYPE ? KeyedVariable : Variable
      kind.wrap(handle, name: name.to_s, trainable:).tap { check_dtype(name, _1, dtype) }
    end

    # The same, but nil if there is none.
    def [](name)
      variable(name)
    rescue NotFoundError
      nil
    end

    # Yields each name with its variable.
    def each
      return enum_for(:each) unless block_given?

      tap { names.each { yield [_1, variable(_1)] } }
    end

    # Moves a hash of variables in, all or none. Each takes the value that the store has under its
    # name, if there is one.
    def attach(variables)
      Native.ro_store_attach(self, Native::Pointers.to_strings(variables.keys),
                             Native::Pointers.new(variables.values), nil, variables.size)
      self
    end

    # Removes a variable for every process.
    def delete(name) = tap { Native.ro_store_remove(self, name.to_s) }

    # Once this returns, a power cut loses nothing that was done before it.
    def sync = tap { Native.ro_store_sync(self) }

    # Raises DataLossError if a file is damaged.
    def verify = tap { Native.ro_store_verify(self) }

    # Syncs and closes it. Its variables then raise errors.
    def close = Native.ro_store_close(self)

    private

    def check_dtype(name, value, dtype)
      return unless value && dtype && value.dtype != dtype

      raise InvalidArgumentError, "the value of '#{name}' is #{value.dtype}, not #{dtype}"
    end
  end
end
