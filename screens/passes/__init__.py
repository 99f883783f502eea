"""The Passes screen."""
