"""What is searched, what is asked and what is found. Input is checked here, and only here."""
