"""Postmortems, made from saved cases."""
