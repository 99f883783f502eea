"""From a question to an answer: ranking behind the masks, and what is withheld."""
