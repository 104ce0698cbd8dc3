"""What runs the engine: the live loop, its services, and replay."""
