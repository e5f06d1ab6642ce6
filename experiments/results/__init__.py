"""What a job gives back: runs, their replays, and reports."""
