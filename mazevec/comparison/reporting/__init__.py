"""Tables and charts from the rows of a comparison, fresh or stored."""
