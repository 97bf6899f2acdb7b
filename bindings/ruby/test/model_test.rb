# frozen_string_literal: true

require 'pathname'
require_relative 'helper'

class ModelTest < RawopsTest
  def setup
    super
    @model = Model.load(Pathname(LINE))
  end

  def test_calling
    assert_equal [9], @model.call('serving_default', x: [4.0])['y'].to_a
    assert_equal [9], @model.call(x: Variable.new([4.0]))['y'].to_a
    assert_equal [1, -1], @model.call(:count, { 'words' => %w[green é] })['ids'].to_a
  end

  def test_listing
    assert_equal %w[count serving_default spectrum train], @model.signatures.keys
    assert_equal [:float32, [nil]], @model.signatures['train'].inputs['x'].to_a
    assert_equal %w[b w], @model.trainable_variables.map(&:name)
    assert_same @model.variables['w'], @model.variable('weights/0')
  end

  def test_training_by_a_signature
    assert_equal 4, @model.call('train', x: [1], y: [5], rate: 0.25)['loss'].value
    @model.save(path('trained'))

    assert_equal [5], Model.load(path('trained')).call(x: [1])['y'].to_a
  end

  def test_training_by_a_tape
    tape = Tape.new
    loss = tape.record { ((@model.call(x: [1])['y'] - 5)**2).mean }
    weights = @model.trainable_variables
    weights.zip(tape.gradient(loss, weights)) { |weight, gradient| weight.assign_sub(gradient / 4) }
    @model.save(path('trained'))

    assert_equal [5], Model.load(path('trained')).call(x: [1])['y'].to_a
  end

  def test_a_model_of_tensorflow_one
    model = Model.load(OLD_MODEL, tags: :serve)

    assert_empty model.call('step', x: [1, 1])
    assert_equal [3, 4], model.variables['w'].value
    assert_equal ['w'], Model.load(OLD_MODEL, tags: %w[train cpu]).call.keys
  end

  def test_a_model_in_a_store
    Store.open(path('store')) do |store|
      store.attach(@model.variables.slice('w', 'b'))[:w].assign(10)

      assert_equal [11], @model.call(x: [1])['y'].to_a
    end
  end

  def test_failures_name_their_cause
    assert_refused(NotFoundError, 'né') { Model.load(path('né')) }
    assert_refused(NotFoundError, "no signature 'fit'") { @model.call('fit') }
    assert_refused(NotFoundError, "no variable 'u'") { @model.variable('u') }
    assert_refused(InvalidArgumentError, "no input 'z'") { @model.call(z: [1]) }
    assert_refused(InvalidArgumentError, "without the input 'x'") { @model.call }
    assert_refused(Error, 'RFFT') { @model.call('spectrum', x: [1]) }
    assert_refused(Error, 'RFFT') { Tape.new.record { @model.call('spectrum', x: [1]) } }
  end
end
