"""Frozen records that the other layers pass along."""
