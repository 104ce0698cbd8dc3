"""The built-in meshes' shape and speed."""
