"""The functions of `keras.ops` that follow NumPy.

Keras documents them. It composes the rest, such as `hypot` and `nanmean`, from these.
"""

from .elementwise import *
from .indexing import *
from .making import *
from .matrices import *
from .ordering import *
from .products import *
from .reducing import *
from .shapes import *
