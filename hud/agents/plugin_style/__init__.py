"""The dialect of clients that have no command hooks, and load a JavaScript plugin: see hooks/common.js."""
