"""What the user was asked to permit, how they answered, and which allow rules would spare them that."""
