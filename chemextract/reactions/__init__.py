"""Reads reaction schemes: arrows, participants, conditions and substrate scopes."""
