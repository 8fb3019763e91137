"""Readers other than the bundled one."""
