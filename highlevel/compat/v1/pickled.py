"""What pickles name that has no other public path. Programs have no use for these names."""

from ._scopes import Template, _Reuse
