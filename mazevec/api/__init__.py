"""The public functions: arguments in, a plan, arrays out."""
