"""Textual screens and widgets. They draw and ask; the rules live in the kernel."""
