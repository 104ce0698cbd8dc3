"""The settings model and its TOML files."""
