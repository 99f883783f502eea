"""The guided demo: one incident, told on the real screens, with each claim measured as it is made."""
