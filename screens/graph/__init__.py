"""The Graph screen: the tree around a memory, and the review queue."""
