"""Datasets: lazy pipelines that Python runs, also on behalf of a graph."""
