"""What a broken link meant, and the edit that says so."""
