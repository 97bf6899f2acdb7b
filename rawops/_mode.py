"""Whether ops may take the fast eager path."""

# How many things in the process need ops to take the general path. While it is 0, a fast path
# need not look at the state of its thread.
detours = 0
