"""The messages of models that TensorFlow 1 names."""

from rawops._runtime import messages

MetaGraphDef, TensorInfo, SaverDef = messages.MetaGraphDef, messages.TensorInfo, messages.SaverDef
