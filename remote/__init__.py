"""The link to a cluster worker: its service, the lab's client, and their messages."""
