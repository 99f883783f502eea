"""Safe capture of evidence, and one reader for each format."""
