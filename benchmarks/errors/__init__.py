"""What an agent loses in a decision, on frozen positions whose choices have been rolled out."""
