# frozen_string_literal: true

require_relative 'helper'

# The Ruby blocks of a page run as one program, and a line that ends in `# => value` must give that.
class ManualTest < RawopsTest
  CHECK = 'def check(found, wanted) = found == wanted || abort({ found:, wanted: }.inspect)'

  def run_page(name)
    FileUtils.cp_r(LINE, path('line'))
    code = source(name).scan(/^```ruby\n(.*?)^```/m).join
    code = code.gsub(/^(.*) # => (.*)$/, 'check((\1), \2)')

    assert_match 'check(', code
    assert_empty ruby("#{CHECK}\n#{code}")
  end

  def test_the_readme = run_page('bindings/ruby/README.md')
  def test_the_guide = run_page('docs/guides/ruby.md')

  def test_the_version_is_that_of_the_project
    assert_match %(version = "#{VERSION}"), source('pyproject.toml')
  end
end
