"""Reads the FIFO, the spool and the tailed files, and hands their events to history."""
