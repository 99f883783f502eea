"""Checking a native store against its receipts, by SQL alone, so that it works on a damaged one."""
