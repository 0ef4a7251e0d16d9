"""Times other people's hooks as the agent's child processes. It only observes, and needs Linux."""
