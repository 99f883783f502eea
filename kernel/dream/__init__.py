"""Consolidation passes, their gate and their undo, and the Markdown mirror."""
