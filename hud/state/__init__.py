"""Events in, session state out. No clock, no I/O and no widget, so a replay ends where the live view did."""
