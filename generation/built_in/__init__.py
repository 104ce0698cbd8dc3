"""The built-in back end, which inflates a silhouette."""
