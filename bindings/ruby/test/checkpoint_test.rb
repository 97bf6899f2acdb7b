# frozen_string_literal: true

require_relative 'helper'

class CheckpointTest < RawopsTest
  def test_both_formats
    %i[safetensors tensorflow].each do |format|
      w = Variable.new([1.0, 2.0])
      Checkpoint.save(path(format.name), { w:, 'né' => 3 }, format:)
      Checkpoint.restore(path(format.name), w: w.assign([0, 0]))

      assert_equal [1, 2], w.value
      assert_equal({ 'né' => 3, 'w' => [1, 2] },
                   Checkpoint.load(path(format.name)).transform_values(&:value))
    end
  end

  def test_bad_files_and_names
    File.write(path('text'), 'not a checkpoint')

    assert_raises(NotFoundError) { Checkpoint.load(path('absent')) }
    assert_raises(DataLossError) { Checkpoint.load(path('text')) }
    assert_raises(ArgumentError) { Checkpoint.save(path('new'), { "a\0b" => 1 }) }
  end
end
