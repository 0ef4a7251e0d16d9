"""A session in formats that other programs read, one file each. All of them stream."""
