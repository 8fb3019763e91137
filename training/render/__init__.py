"""Draws molecules, schemes and pages while keeping the position of everything drawn."""
