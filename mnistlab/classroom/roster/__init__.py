"""The class: who is in it, by which names they go, and when their work is due."""
