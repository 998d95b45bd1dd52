"""Networks and expression with a known answer."""
