"""Writing a session's graphs as a SavedModel."""

from highlevel._models.builder import SavedModelBuilder
