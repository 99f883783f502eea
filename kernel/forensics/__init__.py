"""Why, bisect, diff, audit and cases."""
