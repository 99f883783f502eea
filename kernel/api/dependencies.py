"""Store's methods that infer and review dependencies."""

from mnemoscope.kernel.api.base import StoreBase


class DependencyMethods(StoreBase):
    pass
