"""Stand-ins for `tensorflow.compat.v1` and `.v2`: a program changes only its import line."""
