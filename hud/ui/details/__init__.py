"""What Enter shows: a sheet for each kind of row. Sheets are made off the UI thread."""
