"""Loading a SavedModel into a session."""

from highlevel._models.loading import contains_saved_model as maybe_saved_model_directory

from .._meta_graphs import load
