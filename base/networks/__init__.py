"""What the large models share: finding their weights, choosing a device, and running quickly on the CPU."""
