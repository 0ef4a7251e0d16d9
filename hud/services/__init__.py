"""What both front ends do. They parse and draw; these decide."""
