"""Lays a review out as rows, and colours them."""
