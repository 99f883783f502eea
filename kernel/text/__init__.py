"""Words, values and times: pure functions of text."""
