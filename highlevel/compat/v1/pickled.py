"""What pickles name that has no other public path. Programs have no use for these names."""

from ._scopes import _Reuse
from ._templates import Template
