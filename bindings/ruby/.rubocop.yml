AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false

Layout/LineLength:
  Max: 100

# A test tells one story, however many lines that takes.
Metrics:
  Exclude:
    - test/**/*

Metrics/AbcSize:
  Max: 25

Metrics/ClassLength:
  Max: 120

Metrics/CyclomaticComplexity:
  Max: 9

Metrics/MethodLength:
  Max: 15

Metrics/ParameterLists:
  CountKeywordArgs: false

# Ruby 3.3.0 cannot pass an anonymous block on from inside another block.
Naming/BlockForwarding:
  Enabled: false

Naming/MethodParameterName:
  MinNameLength: 1

# The gem is not published.
Gemspec/RequireMFA:
  Enabled: false
