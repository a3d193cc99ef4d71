"""What the code in a note does with files, worked out without running it."""
