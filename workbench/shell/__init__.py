"""What surrounds the panes: header, key bar, help, palette and the store picker."""
