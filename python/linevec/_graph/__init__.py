"""Ids, columns and `Graph`."""
