"""What rests on what: the graph, inference, review and the premise guard."""
