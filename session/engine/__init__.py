"""The session as a pure state machine: events go in, views and requests come out."""
