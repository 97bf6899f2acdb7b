# frozen_string_literal: true

module Rawops
  VERSION = '0.1.0'
end
