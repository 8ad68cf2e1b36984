"""Tables and charts from the rows of a comparison, new or stored."""
