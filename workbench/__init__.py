"""The doors: the app shell, the command line, the servers, the demo and reports."""
