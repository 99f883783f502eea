"""The one write path, and reading back what it wrote."""
