"""The decoder's accuracy and speed."""
