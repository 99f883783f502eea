"""Store's methods that verify, promote, quarantine, publish and erase."""

from mnemoscope.kernel.api.base import StoreBase


class TrustMethods(StoreBase):
    pass
