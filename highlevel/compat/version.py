"""The version of TensorFlow that `compat` stands in for."""

VERSION = "2.22.1"
GIT_VERSION = COMPILER_VERSION = "unknown"
