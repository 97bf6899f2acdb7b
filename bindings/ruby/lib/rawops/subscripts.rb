# frozen_string_literal: true

module Rawops
  # What is between the brackets of `x[0, 1..]`, as the arguments of StridedSlice.
  class Subscripts
    # A bound of nil is open.
    Axis = Struct.new(:start, :stop, :step, :dropped)

    def initialize(subscripts)
      @axes = subscripts.map { axis_for(_1) }
    end

    def inputs = %i[start stop step].map { column(_1) }

    def attrs
      { begin_mask: mask { _1.start.nil? }, end_mask: mask { _1.stop.nil? },
        shrink_axis_mask: mask(&:dropped) }
    end

    private

    def column(part) = Tensor.new(@axes.map { _1[part] || 0 }, dtype: :int64)
    def mask = @axes.each_with_index.sum { |axis, place| yield(axis) ? 1 << place : 0 }

    def axis_for(subscript)
      case subscript
      when Integer then Axis.new(subscript, subscript + 1, 1, true)
      when true then Axis.new(nil, nil, 1)
      when Range then span(subscript, 1)
      when Enumerator::ArithmeticSequence then span(subscript, subscript.step)
      else raise TypeError, "a subscript is an integer, a range or true, not #{subscript.inspect}"
      end
    end

    def span(range, step)
      stop = range.end
      stop = one_past(stop, step <=> 0) if stop && !range.exclude_end?
      Axis.new(range.begin, stop, step)
    end

    # No number is past the last element, or before the first.
    def one_past(index, direction)
      index + direction unless index == (direction.positive? ? -1 : 0)
    end
  end
end
