"""The C interface, and the conventions of calling it."""
