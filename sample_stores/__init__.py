"""Small synthetic stores that ship with the package."""
