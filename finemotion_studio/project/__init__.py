"""What the user is working on, and its file. No Qt here."""
