"""Store's methods that consolidate, undo and mirror."""

from mnemoscope.kernel.api.base import StoreBase


class DreamMethods(StoreBase):
    pass
