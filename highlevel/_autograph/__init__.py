"""Python's control flow as graphs.

`source` finds a function's text, and `jumps` and `rewriting` turn its statements into calls of
`hooks`. On Python's values a hook does what Python would. On a graph's tensors it *stages* the
statement: `branches` and `loops` build one node, and `state` and `values` find what that carries.
`aliases` notices where a program could tell what comes out of a node from the original.
"""
