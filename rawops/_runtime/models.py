"""SavedModels: loading, calling and writing them in the C library."""

from .._graphs.model import Model, ModelDraft, find_model, inline
