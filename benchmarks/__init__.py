"""Times rawops beside its peers. `make bench` runs it, and `rows/` has the workloads."""
