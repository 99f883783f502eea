"""Store's methods that explain a wrong answer."""

from mnemoscope.kernel.api.base import StoreBase


class InvestigationMethods(StoreBase):
    pass
