"""Store's methods that audit a store without a question."""

from mnemoscope.kernel.api.base import StoreBase


class AuditMethods(StoreBase):
    pass
