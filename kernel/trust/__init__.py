"""Ancestry, promotion, quarantine and publishing."""
