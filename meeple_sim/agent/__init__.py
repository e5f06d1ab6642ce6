"""What any agent is: its contract, its spec, its ban, and the seat in which it decides."""
