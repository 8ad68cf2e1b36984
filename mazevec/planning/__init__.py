"""What is decided above the engines: which one runs, and which work can be shared or spared."""
