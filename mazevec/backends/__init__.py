"""The searches. Each folder is a back end, and the modules beside them are what they share."""
