"""The typed, versioned messages between the server and its clients."""
