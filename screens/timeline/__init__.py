"""The Timeline: what was believed at any cut."""
