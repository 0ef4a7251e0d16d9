"""Hooks as the clients' settings describe them. It is handed a client's rules, and never looks one up."""
